"""Research in a chat: the report that it is about, and the runs that it starts."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace

from citewell.api.request import ResearchRequest, given_sources
from citewell.api.research import create_run, do_research, start_research
from citewell.api.team import NO_MODEL
from citewell.assistant.outbound import Outbound
from citewell.assistant.shelf import Shelf
from citewell.assistant.tools import RefusedError, Result, defused
from citewell.control.events import Event, Events
from citewell.errors import InputError
from citewell.evidence.claims import Claim
from citewell.evidence.report import Report, Usage
from citewell.evidence.sources import Source
from citewell.loop.findings import DROPPED
from citewell.parts import Parts
from citewell.store import Store
from citewell.web.addresses import page_key


async def adopt(report: Report, shelf: Shelf, store: Store) -> Result:
    """Shelves a run's sources, so that the thread outlives the run. Its claims are no evidence."""
    run = await asyncio.to_thread(store.runs.get, report.id)
    named = set(map(page_key, given_sources(run)))
    sources: dict[str, Source] = {}
    for source in sorted(report.sources, key=lambda source: (len(source.id), source.id)):
        known = shelf.find(source)
        if DROPPED in source.note:
            # The thread may have begun while the run waited for its review.
            shelf.sources.pop(known.id if known else "", None)
        elif source.snapshot_id:
            sources[source.id] = known or await _shelve(source, named, shelf, store)
    claims = [
        _renumbered(claim, sources)
        for claim in report.claims()
        if claim.verdict == "supported" and claim.quotes
    ]
    summary = [claim for claim in claims if claim.text in _first_section(report)]
    lines = [f"Question: {defused(report.question)}", *dict.fromkeys(map(_line, claims))]
    lines += [f"Not found: {defused(gap)}" for gap in report.gaps]
    cited = dict.fromkeys(cite for claim in claims for cite in claim.cites)
    text = "<data>\n{}\n</data>".format("\n".join(lines))
    return Result(text, [shelf.sources[cite] for cite in cited], summary)


async def _shelve(source: Source, named: set[str], shelf: Shelf, store: Store) -> Source:
    reading = await asyncio.to_thread(store.snapshots.reading, source)
    # A run's note says where its own report quotes the source.
    note = "" if source.note.startswith("quoted in") else source.note
    private = source.kind == "file" or page_key(source.uri) in named
    [kept] = await shelf.add([replace(reading, source=replace(source, note=note))], private=private)
    return kept.source


def _first_section(report: Report) -> set[str]:
    return {claim.text for section in report.sections[:1] for claim in section.claims}


def _renumbered(claim: Claim, sources: dict[str, Source]) -> Claim:
    quotes = (replace(quote, source=sources[quote.source].id) for quote in claim.quotes)
    return replace(claim.with_quotes(quotes), heading=None)


def _line(claim: Claim) -> str:
    cell = f"{claim.cell.row}, {claim.cell.column}: " if claim.cell else ""
    return f"{defused(cell + claim.text)} {''.join(f'[{cite}]' for cite in claim.cites)}"


@dataclass(frozen=True)
class Researcher:
    """`request` has the chat's sources and model, and no question."""

    request: ResearchRequest
    shelf: Shelf
    outbound: Outbound
    parts: Parts

    async def research(self, question: str) -> Result:
        if self.request.searches_web:
            question = self.outbound.query(question)
        report = await start_research(replace(self.request, question=question), self.parts)
        self.parts.events.notice(f"`citewell show {report.id}` has the whole research report.")
        return await self._result(report)

    async def lookup(self, question: str) -> Result:
        """A quick run with no model. It is not kept: the thread has all that it found."""
        request = replace(self.request, question=question, model=NO_MODEL, depth="quick")
        # What "that team" stands for may have come from a file.
        if request.searches_web and not self.outbound.may_send(question):
            if not request.sources:
                raise RefusedError("it may have words from private sources, so name what you mean")
            request = replace(request, web=False, providers=())
        parts = Parts(self.parts.settings, Events(), self.parts.origin)
        run = await create_run(request, parts)

        def pass_on(event: Event) -> None:
            if event.kind == "notice" and run.id not in event.message:
                self.parts.events.notice(event.message)
            elif event.kind == "progress":
                self.parts.events.progress(event.message, event.done or 0, event.total or 0)

        parts.events.listen(pass_on)
        try:
            return await self._result(await do_research(run, parts))
        finally:
            with suppress(InputError):
                parts.store.runs.delete(run.id)

    async def _result(self, report: Report) -> Result:
        spent = report.metrics
        return replace(
            await adopt(report, self.shelf, self.parts.store),
            searches=[replace(search, sources=()) for search in report.searches],
            usage=Usage(spent.llm_calls, spent.input_tokens, spent.output_tokens, spent.cost_usd),
        )
