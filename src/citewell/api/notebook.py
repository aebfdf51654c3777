"""Research that someone else leads: they search and read, and Citewell keeps and checks.

A notebook is a run whose report lists what was read. A draft may cite nothing else.
"""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewell.api.attempts import attempt
from citewell.api.request import checked_question, checked_sources
from citewell.api.sources import open_sources, ranked, search_and_read, search_each
from citewell.checks.checker import Checker
from citewell.checks.conflicts import find_conflicts
from citewell.errors import InputError
from citewell.evidence.claims import Check, Claim
from citewell.evidence.report import FINDINGS, Metrics, Report, Search, Section, Status
from citewell.evidence.sources import Reading, Source
from citewell.loop.findings import Query
from citewell.loop.journal import Journal
from citewell.parts import Parts
from citewell.ranking.overlap import best_by_words
from citewell.ranking.passages import Passage, split_passages
from citewell.recipes.audit.draft import Citation, Statement
from citewell.recipes.audit.manuscript import read_manuscript
from citewell.web.addresses import page_key
from citewell.web.providers import choose_providers

KIND = "notebook"

_CANDIDATES = 20
_PER_PAGE = 4
_NUMBER = re.compile(r"\W*S?(\d+)\W*", re.IGNORECASE)
_FAILED = ("contradicted", "unsupported")


@dataclass(frozen=True)
class Found:
    """Passages, best first, and the readings that they are from."""

    search: Search
    passages: list[Passage]
    readings: list[Reading]


async def find(
    text: str, sources: Sequence[str], providers: Sequence[str] | None, top: int, parts: Parts
) -> Found:
    """`providers` is None to stay off the web, and empty for the usual ones."""
    query = Query(checked_question(text, parts.settings.max_question_characters), "")
    engines = [] if providers is None else choose_providers(providers, parts.settings.environment)
    async with parts.web(engines) as web:
        searchers, corpus = await open_sources(checked_sources(sources), _CANDIDATES, web, parts)
        results, readings = await search_each(query, searchers)
        places = [result.provider for result in results]
        passages = [passage for result in results for passage in result.passages]
        if engines:
            outcome, pages = await search_and_read(query.text, web)
            places.append(outcome.provider)
            readings |= {page.source.uri: page for page in pages}
            passages += await asyncio.to_thread(_best_of_each, query.text, pages)
    best = [passage for _, passage in await ranked(query.text, passages, corpus, parts)][:top]
    shown = [readings[uri] for uri in dict.fromkeys(passage.source.uri for passage in best)]
    return Found(Search(0, query.text, "", ",".join(places)), best, shown)


def note(
    run_id: str | None, readings: Sequence[Reading], search: Search | None, parts: Parts
) -> tuple[str, list[Source]]:
    """Blocking. Adds to a notebook, or starts one. Returns its id and the numbered sources."""
    runs = parts.store.runs
    # One transaction, so that calls made side by side take turns.
    with parts.store.database.transaction():
        title = search.query if search else readings[0].source.title
        run = runs.lock(run_id) if run_id else runs.create(KIND, title, "{}", origin=parts.origin)
        report = require_notebook(runs.report(run.id))
        known = {(source.uri, source.snapshot_id): source for source in report.sources}
        numbered = [
            known.setdefault((s.uri, s.snapshot_id), replace(s, id=f"S{len(known) + 1}"))
            for s in (reading.source for reading in readings)
        ]
        searches = report.searches
        if search:
            searches += (replace(search, round=1, sources=tuple(s.id for s in numbered)),)
        metrics = Metrics(searches=len(searches), sources=len(known))
        report = replace(report, sources=(*known.values(),), searches=searches, metrics=metrics)
        lease = runs.acquire(report.id)
        runs.keep(lease, [reading.snapshot for reading in readings])
        runs.finish(lease, replace(report, status="partial"))
    return report.id, numbered


def require_notebook(report: Report) -> Report:
    if report.kind != KIND:
        raise InputError(f"Run {report.id} is no notebook. Leave the id out to start one.")
    return report


async def check_claims(
    run: Report, claims: Sequence[tuple[str, Sequence[str]]], parts: Parts
) -> list[Claim]:
    """Each claim comes with the ids that it cites. With none, all that was read is tried."""
    everything = [source.id for source in run.sources if source.sha256]
    statements = [
        Statement(text, None, 0, tuple(Citation(marker) for marker in cited or everything))
        for text, cited in claims
    ]
    return await _checked(statements, run, parts)


async def submit_draft(run: Report, markdown: str, parts: Parts) -> Report:
    """Checks every sentence, and saves the result as a new run that names `run` as its parent."""
    limit = parts.settings.max_report_mb
    manuscript = await read_manuscript(markdown, "the draft.md", parts.readers, limit)
    draft = await asyncio.to_thread(manuscript.draft)
    if not any(statement.citations for statement in draft.statements()):
        raise InputError("The draft cites nothing. End each sentence with its source, as in [S1].")
    question = checked_question(draft.title or run.question, parts.settings.max_question_characters)

    async def work(journal: Journal) -> Report:
        read = await asyncio.to_thread(_readings, run, parts)
        await journal.keep(read.values())
        claims = iter(await _checked(list(draft.statements()), run, parts))
        sections = [
            Section(
                section.title if section.title not in ("", draft.title) else FINDINGS,
                tuple(replace(next(claims), block=one.block) for one in section.statements),
            )
            for section in draft.sections
        ]
        return await asyncio.to_thread(_assemble, replace(run, question=question), sections, read)

    child = await parts.create_run("draft", question, {}, run.id)
    return await attempt(child, work, parts)


def _best_of_each(query: str, pages: Sequence[Reading]) -> list[Passage]:
    return [p for page in pages for p in best_by_words(query, split_passages(page), _PER_PAGE)]


def _readings(run: Report, parts: Parts) -> dict[str, Reading]:
    return {s.id: parts.store.snapshots.reading(s) for s in run.sources if s.sha256}


async def _checked(statements: Sequence[Statement], run: Report, parts: Parts) -> list[Claim]:
    read, checker = await asyncio.to_thread(_readings, run, parts), await parts.checker()
    claims = []
    for done, statement in enumerate(statements, 1):
        claims.append(await asyncio.to_thread(_check, statement, read, checker))
        parts.events.progress("Checking claims", done, len(statements))
    return claims


def _check(statement: Statement, read: dict[str, Reading], checker: Checker) -> Claim:
    if not statement.citations:
        return Claim(text=statement.text, verdict="uncited", reason="it cites no source")
    cited = {citation: _meant(citation, read) for citation in statement.citations}
    if unknown := [one.marker or one.address for one, reading in cited.items() if not reading]:
        reason = f"it cites {', '.join(unknown)}, which this run never read"
        failed = Check("source", "failed", reason, "unsupported")
        return Claim(text=statement.text).with_checks([failed])
    readings = {reading.source.id: reading for reading in cited.values() if reading}
    return checker.check(statement.text, [*readings.values()], context=statement.context)


def _meant(citation: Citation, read: dict[str, Reading]) -> Reading | None:
    """An address outranks a marker: a draft may number a list of references in its own way."""
    for reading in reversed(read.values()) if citation.address else ():
        uri = reading.source.uri
        if page_key(uri) == page_key(citation.address) or uri.endswith(f"/{citation.address}"):
            return reading
    number = _NUMBER.fullmatch(citation.marker)
    return read.get(f"S{number[1]}") if number and not citation.address else None


def _assemble(run: Report, sections: Sequence[Section], read: dict[str, Reading]) -> Report:
    withheld = tuple(c for section in sections for c in section.claims if c.verdict in _FAILED)
    kept = (replace(s, claims=tuple(c for c in s.claims if c not in withheld)) for s in sections)
    body = tuple(section for section in kept if section.claims)
    quotes = [quote for section in body for claim in section.claims for quote in claim.quotes]
    cited = {quote.source for quote in quotes}
    status: Status = "no_evidence" if not quotes else "partial" if withheld else "complete"
    return Report(
        id="",
        question=run.question,
        status=status,
        kind="draft",
        sections=body if quotes else (),
        withheld=withheld,
        conflicts=tuple(find_conflicts([*dict.fromkeys(quotes)], read, None)),
        sources=tuple(sorted(run.sources, key=lambda source: source.id not in cited)),
        searches=run.searches,
        metrics=Metrics(searches=len(run.searches), sources=len(run.sources)),
    )
