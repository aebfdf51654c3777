"""Runs a round's queries, side by side, in every place that the run may search."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from citewell.control.budget import Budget, LimitReachedError
from citewell.control.events import Events
from citewell.errors import ServiceError
from citewell.evidence.sources import Reading, Source
from citewell.loop.findings import Findings, Query, Result
from citewell.loop.journal import Journal
from citewell.web.copies import fold_copies

# Under --timeout, a slow service must leave time to use what the other searches found.
_TIME_SHARE = 0.75


class Searcher(Protocol):
    name: str
    # Searches the user's own sources, and sends nothing anywhere.
    private: bool

    async def search(self, query: Query) -> tuple[Result, list[Reading]]:
        """The passages found, and the readings that they are from."""


@dataclass(frozen=True)
class Gathered:
    """A round's results, and what a failing service or a limit cost it."""

    results: list[Result]
    missed: tuple[Query, ...]
    hit_limit: bool


class Gatherer:
    def __init__(
        self, searchers: Sequence[Searcher], journal: Journal, budget: Budget, events: Events
    ) -> None:
        self._searchers = searchers
        self._journal = journal
        self._budget = budget
        self._events = events

    async def gather_round(self, queries: Sequence[Query], findings: Findings) -> Gathered:
        """A search that fails costs a notice, unless the run is then left with nothing at all."""
        jobs = [(q, s) for q in queries for s in self._searchers if s.private or not q.private]
        for query in queries:
            self._events.emit("query", query.text, query.reason)
        outcomes = await asyncio.gather(
            *(self._search(*job) for job in jobs), return_exceptions=True
        )
        results = [outcome for outcome in outcomes if isinstance(outcome, Result)]
        has_results = bool(results or findings.searches)
        missed = []
        for (query, _), outcome in zip(jobs, outcomes, strict=True):
            if isinstance(outcome, ServiceError | LimitReachedError) and has_results:
                self._events.notice(f'The search for "{query.text}" failed. {outcome}')
                missed += [query] if isinstance(outcome, ServiceError) else []
            elif isinstance(outcome, BaseException):
                raise outcome
        self._notice_edits(results, findings.sources)
        results = await asyncio.to_thread(self._without_copies, results, findings.sources)
        hit_limit = any(isinstance(outcome, LimitReachedError) for outcome in outcomes)
        return Gathered(results, tuple(missed), hit_limit)

    async def _search(self, query: Query, searcher: Searcher) -> Result:
        async def work() -> Result:
            result, readings = await searcher.search(query)
            await self._journal.keep(readings)
            return result

        seconds = None if searcher.private else self._budget.seconds_left()
        try:
            async with asyncio.timeout(seconds and seconds * _TIME_SHARE):
                return await self._journal.step(f"search {searcher.name}", query, Result, work)
        except TimeoutError:
            if seconds is None:
                raise
            raise self._budget.out_of_time() from None

    def _without_copies(self, results: list[Result], known: Sequence[Source]) -> list[Result]:
        """Done once all are in, so that the copy that stays is not just the quickest to load."""
        pages: dict[str, Source] = {}
        for passage in (p for result in results if not result.private for p in result.passages):
            pages.setdefault(passage.source.uri, passage.source)
        old = {source.uri: source for source in known if source.kind != "file"}
        new = [self._journal.reading(source) for uri, source in pages.items() if uri not in old]
        originals = fold_copies(new, map(self._journal.reading, old.values())) if new else []
        kept = {*old, *(reading.source.uri for reading in originals)}
        return [
            replace(r, passages=tuple(p for p in r.passages if r.private or p.source.uri in kept))
            for r in results
        ]

    def _notice_edits(self, results: list[Result], known: Sequence[Source]) -> None:
        first_read: dict[str, str | None] = {}
        for source in (*known, *(p.source for result in results for p in result.passages)):
            is_edited = first_read.setdefault(source.uri, source.snapshot_id) != source.snapshot_id
            if is_edited and source.kind == "file":
                self._events.notice(
                    f"{source.uri} was edited during this research, so each version is a source."
                )
