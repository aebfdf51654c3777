"""The rounds of a folder: plan the next queries, let a person edit them, and run them."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from citewell.errors import ServiceError
from citewell.evidence.report import StepRecord
from citewell.evidence.text import sha256
from citewell.loop.findings import Findings, Note, Query, Result
from citewell.loop.local.excerpts import Excerpts
from citewell.loop.model.quotebook import picked
from citewell.recipes.folder import pages, planning
from citewell.recipes.folder.bench import Bench
from citewell.recipes.folder.material import Judge
from citewell.recipes.folder.outline import Part
from citewell.recipes.folder.planning import Coverage
from citewell.recipes.folder.query_file import parse_queries, render_queries
from citewell.recipes.folder.quoting import best_sentences
from citewell.recipes.folder.workspace import QUERIES, RESULTS
from citewell.recipes.folder.writing import unrepeated

_OWN_REASON = "Asked for by the user."
_NOTES_JUDGED = 3


@dataclass(frozen=True)
class Planned:
    """`edited` queries are a person's, still waiting in the file, which was left as it is."""

    queries: list[Query]
    coverages: list[Coverage]
    path: Path
    edited: bool


@dataclass(frozen=True)
class Searched:
    run: int
    repeated: int
    failed: int
    new_sources: int
    path: Path


async def plan_round(bench: Bench, count: int, parts: Sequence[Part]) -> Planned:
    state, workspace = bench.state, bench.workspace
    coverages = await asyncio.to_thread(planning.measure, parts, await bench.material())
    if workspace.is_edited(QUERIES) and (waiting := waiting_queries(bench)):
        return Planned(waiting, coverages, workspace.root / QUERIES, edited=True)
    if workspace.is_edited(QUERIES):
        _decline_offered(bench, but=())
    findings = state.findings
    tried = [*(query.text for query in findings.queries), *findings.steering.declined]
    listed = planning.from_guideline(coverages, tried)
    proposed = await _from_model(bench, coverages, count) if bench.has_model and listed else []
    queries = planning.untried([*findings.missed, *proposed, *listed], tried)[:count]
    state.offered, state.planned_for = tuple(queries), tuple(part.fingerprint for part in parts)
    path = workspace.write_afresh(QUERIES, render_queries(queries, state.run))
    state.consumed = ""
    bench.save()
    return Planned(queries, coverages, path, edited=False)


def waiting_queries(bench: Bench) -> list[Query]:
    """What next_queries.md holds that has not been run."""
    text = bench.workspace.read(QUERIES) or ""
    if sha256(text) == bench.state.consumed:
        return []
    return planning.untried(parse_queries(text), (q.text for q in bench.state.findings.queries))


def skip_round(bench: Bench) -> None:
    """A person has deleted every query."""
    _decline_offered(bench, but=())
    bench.state.planned_for = ()


async def run_round(bench: Bench, asked: Sequence[Query]) -> Searched:
    state, path = bench.state, bench.workspace.root / RESULTS
    queries = _as_offered(planning.untried(asked, (q.text for q in state.findings.queries)), bench)
    if not queries:
        return Searched(0, len(asked), 0, 0, path)
    # Noted now, so that an edit made while the round runs is still seen as new.
    consumed = sha256(bench.workspace.read(QUERIES) or "")
    loop = await bench.loop("quick")
    bench.events.emit("round", f"Round {state.findings.rounds + 1}")
    found = await loop.gatherer.gather_round(queries, state.findings)
    if not found.results:
        raise ServiceError(f"No search could be made. {bench.events.notices[-1]}")
    findings, results, new = _numbered(bench, found.results)
    judge = await bench.judge()
    notes = await loop.select_quotes(_for_model(findings, bench), results)
    notes = tuple(picked(notes)) if bench.has_model else await _answering(notes, judge)
    log = await asyncio.to_thread(_log, bench, findings, results, notes, new, judge)
    done = {result.query for result in results}
    failed = [query for query in queries if query not in done]
    missed = planning.untried([*failed, *findings.missed], (q.text for q in findings.queries))
    state.findings = replace(findings.with_notes(notes), missed=tuple(missed))
    _close_round(bench, queries)
    state.consumed, state.unlogged = consumed, log
    bench.save()
    append_results(bench)
    return Searched(len(done), len(asked) - len(queries), len(failed), len(new), path)


def append_results(bench: Bench) -> None:
    """The text waits in the state first, so that an interruption neither loses nor repeats it."""
    if log := bench.state.unlogged:
        text = bench.workspace.read(RESULTS) or pages.results_heading(bench.state.run)
        if log not in text:
            bench.workspace.put(RESULTS, f"{text.rstrip()}\n\n{log}")
        bench.state.unlogged = ""
        bench.save()


async def _from_model(bench: Bench, coverages: Sequence[Coverage], count: int) -> list[Query]:
    """One plan may hold fewer queries than a round, so the planner can be asked again."""
    loop, known = await bench.loop("standard"), _for_model(bench.state.findings, bench)
    queries: list[Query] = []
    while len(queries) < count:
        unwanted = [*known.steering.declined, *(query.text for query in queries)]
        wishes = planning.guidance(coverages, count, unwanted, bench.guideline.markdown)
        plan = await loop.next_queries(replace(known, guidance=wishes))
        new = planning.untried(plan.queries, [known.question, *unwanted])
        if not new:
            break
        queries += new
    return planning.spread(planning.placed(queries, bench.guideline.outline))


def _for_model(findings: Findings, bench: Bench) -> Findings:
    """Web evidence alone, so that nothing of the user's files can end up in a query."""
    found = {source_id for search in findings.searches for source_id in search.sources}
    return replace(
        findings,
        question=bench.title,
        sources=tuple(source for source in findings.sources if source.id in found),
        steps=(StepRecord("model", remark=bench.model),),
    )


def _as_offered(queries: Sequence[Query], bench: Bench) -> list[Query]:
    """One that is given by its text alone gets back the reason and section it was offered with."""
    offered = {query.text: query for query in bench.state.offered}
    whole = [
        offered[query.text]
        if query.text in offered and not query.topic
        else replace(query, reason=query.reason or _OWN_REASON)
        for query in queries
    ]
    return planning.placed(whole, bench.guideline.outline)


def _numbered(bench: Bench, results: list[Result]) -> tuple[Findings, list[Result], list[str]]:
    """The findings with this round's searches, its results with ids, and the ids that are new."""
    state = bench.state
    known = {source.uri for source in state.findings.sources}
    sources = {passage.source.uri: passage.source for r in results for passage in r.passages}
    for uri, source in sources.items():
        if uri not in known:
            state.enter(source)
    findings, results = state.findings.with_results(results)
    found = dict.fromkeys(passage.source.id for r in results for passage in r.passages)
    earlier = state.found
    return findings, results, [source_id for source_id in found if source_id not in earlier]


async def _answering(notes: Sequence[Note], judge: Judge) -> tuple[Note, ...]:
    groups: dict[tuple[str, str], list[Note]] = {}
    for note in sorted(notes, key=lambda note: -note.score):
        groups.setdefault((note.query.text, note.passage.source.id), []).append(note)
    kept: list[Note] = []
    for (query, _), group in groups.items():
        passages = [note.passage for note in group[:_NOTES_JUDGED]]
        answering = await asyncio.to_thread(judge.answering, planning.gist(query), passages)
        kept += [note for note in group if note.passage in answering]
    return tuple(kept)


def _log(
    bench: Bench,
    findings: Findings,
    results: Sequence[Result],
    notes: Sequence[Note],
    new: Sequence[str],
    judge: Judge,
) -> str:
    excerpts = Excerpts(judge.relevance, bench.journal.reading)
    found = {r.query.text: [*dict.fromkeys(p.source.id for p in r.passages)] for r in results}
    entries = []
    for source in (source for source in findings.sources if source.id in new):
        claims = [
            claim
            for note in notes
            if note.passage.source.id == source.id
            for claim in best_sentences(
                planning.gist(note.query.text), note.passage, excerpts, judge
            )
        ]
        quotes = tuple(claim.quotes[0] for claim in unrepeated(claims, []))
        entries.append(pages.Entry(source, (*(q for q in found if source.id in found[q]),), quotes))
    others = {query: ids for query, ids in found.items() if not set(ids) & set(new)}
    return pages.round_log(findings.rounds, entries, others)


def _close_round(bench: Bench, queries: Sequence[Query]) -> None:
    state = bench.state
    _decline_offered(bench, but=[query.text for query in queries])
    for fingerprint in state.planned_for:
        state.rounds[fingerprint] = state.rounds.get(fingerprint, 0) + 1
    state.planned_for = ()


def _decline_offered(bench: Bench, but: Sequence[str]) -> None:
    """What was offered and not taken up is not offered again."""
    state = bench.state
    declined = [query.text for query in planning.untried(state.offered, but)]
    missed = planning.untried(state.findings.missed, declined)
    state.findings = replace(state.findings, missed=tuple(missed)).steered(
        declined=(*state.findings.steering.declined, *declined)
    )
    state.offered = ()
