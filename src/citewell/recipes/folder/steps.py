"""A folder's whole workflow, and the steps that take in and select its sources."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from citewell.control.budget import LimitReachedError
from citewell.errors import ServiceError
from citewell.evidence.sources import Source
from citewell.recipes.folder import pages
from citewell.recipes.folder.bench import Bench
from citewell.recipes.folder.mentions import find_mentions
from citewell.recipes.folder.outline import Part
from citewell.recipes.folder.reporting import Written, progress_report, write_report
from citewell.recipes.folder.rounds import plan_round, run_round, skip_round, waiting_queries
from citewell.recipes.folder.selection import Choice, choose, overrule
from citewell.recipes.folder.workspace import COPIES, QUERIES, SELECTION

_READ_IN_FULL = 5


@dataclass(frozen=True)
class Taken:
    links: int
    files: int
    new: int
    path: Path


@dataclass(frozen=True)
class Selected:
    choices: list[Choice]
    read_in_full: int
    path: Path


async def work_through(bench: Bench, rounds: int, count: int, review: bool) -> Written:
    """Each section gets `rounds` rounds in all, however often this runs."""
    cut_short = False
    try:
        if await _stops_for_review(bench, rounds, count, review):
            return Written(progress_report(bench), bench.workspace.root / QUERIES)
    except (ServiceError, LimitReachedError) as error:
        if not bench.state.sources:
            raise
        bench.events.notice(f"{error} Run the folder again to make up for that.")
        cut_short = True
    await select_sources(bench)
    return await write_report(bench, cut_short)


async def take_in(bench: Bench) -> Taken:
    workspace, state = bench.workspace, bench.state
    mentions = await asyncio.to_thread(find_mentions, bench.guideline.markdown, workspace)
    new = await bench.taker.take(mentions)
    await asyncio.to_thread(
        _save_copies, bench, [s for s in state.sources if s.id in state.mentioned.values()]
    )
    bench.save()
    return Taken(len(mentions.links), len(mentions.files), new, workspace.root / COPIES)


async def select_sources(
    bench: Bench, keep: Iterable[str] = (), drop: Iterable[str] = ()
) -> Selected:
    state = bench.state
    overrule(state, keep, drop)
    own = set(state.mentioned.values())
    best = [c.source for c in choose(state) if c.kept and c.source.id not in own][:_READ_IN_FULL]
    snippets = [source for source in best if source.kind == "snippet"]
    await asyncio.gather(*(_read_in_full(bench, source) for source in snippets))
    ids = {source.id for source in best}
    whole = [source for source in state.sources if source.id in ids and source.kind != "snippet"]
    await asyncio.to_thread(_save_copies, bench, whole)
    choices = choose(state)
    path = bench.write(SELECTION, pages.selection_page(choices, bench.workspace.root, state.run))
    bench.save()
    return Selected(choices, len(whole), path)


async def _stops_for_review(bench: Bench, rounds: int, count: int, review: bool) -> bool:
    """Runs the rounds that are due."""
    state = bench.state
    if not rounds:
        return False
    if waiting := waiting_queries(bench):
        await run_round(bench, waiting)
    elif state.offered and bench.workspace.is_edited(QUERIES):
        skip_round(bench)
        _end_rounds(bench, rounds)
    elif not _open_parts(bench, rounds):
        await run_round(bench, state.findings.missed)
    while parts := _open_parts(bench, rounds):
        planned = await plan_round(bench, count, parts)
        if not planned.queries:
            _end_rounds(bench, rounds)
        elif review:
            return True
        else:
            await run_round(bench, planned.queries)
    return False


def _open_parts(bench: Bench, rounds: int) -> list[Part]:
    had = bench.state.rounds
    return [part for part in bench.guideline.outline.parts if had.get(part.fingerprint, 0) < rounds]


def _end_rounds(bench: Bench, rounds: int) -> None:
    bench.state.rounds |= {part.fingerprint: rounds for part in _open_parts(bench, rounds)}


async def _read_in_full(bench: Bench, snippet: Source) -> None:
    """The page replaces its snippet, and is judged by the queries that the snippet answered."""
    state = bench.state
    notes = [note for note in state.findings.notes if note.passage.source.id == snippet.id]
    if await bench.taker.read_again(snippet):
        [page] = [source for source in state.sources if source.id == snippet.id]
        material = await bench.material([page])
        for note in notes:
            passages = await asyncio.to_thread(material.answering, note.query.text)
            state.findings = state.findings.with_notes(
                tuple(replace(note, passage=passage) for passage in passages)
            )


def _save_copies(bench: Bench, sources: Iterable[Source]) -> None:
    for source in sources:
        text = pages.copy_page(bench.journal.reading(source), bench.workspace.root, bench.state.run)
        bench.write(pages.copy_name(source), text)
