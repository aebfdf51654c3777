"""Runs a round's queries, side by side, in every place that the run may search."""

import asyncio
from collections.abc import Sequence
from typing import Protocol

from citewell.control.budget import Budget, LimitReachedError
from citewell.control.events import Events
from citewell.errors import ServiceError
from citewell.evidence.sources import Reading
from citewell.loop.findings import Query, Result
from citewell.loop.journal import Journal


class Searcher(Protocol):
    name: str
    # Searches the user's own sources, and sends nothing anywhere.
    private: bool

    async def search(self, query: Query) -> tuple[Result, list[Reading]]:
        """The passages found, and the readings that they are from."""


class Gatherer:
    def __init__(
        self, searchers: Sequence[Searcher], journal: Journal, budget: Budget, events: Events
    ) -> None:
        self._searchers = searchers
        self._journal = journal
        self._budget = budget
        self._events = events
        self._has_results = False
        # Whether a limit or a failing service has cost the run a search.
        self.cut_short = False

    async def gather(self, queries: Sequence[Query]) -> list[Result]:
        """A search that fails costs a notice, unless the run is then left with nothing at all."""
        jobs = [(q, s) for q in queries for s in self._searchers if s.private or not q.private]
        for query in queries:
            self._events.emit("query", query.text, query.reason)
        outcomes = await asyncio.gather(
            *(self._search(*job) for job in jobs), return_exceptions=True
        )
        results = [outcome for outcome in outcomes if isinstance(outcome, Result)]
        self._has_results |= bool(results)
        for (query, _), outcome in zip(jobs, outcomes, strict=True):
            if isinstance(outcome, ServiceError | LimitReachedError) and self._has_results:
                self._events.notice(f'The search for "{query.text}" failed. {outcome}')
                self.cut_short = True
            elif isinstance(outcome, BaseException):
                raise outcome
        return results

    async def _search(self, query: Query, searcher: Searcher) -> Result:
        async def work() -> Result:
            result, readings = await searcher.search(query)
            await self._journal.keep(readings)
            return result

        def count_cost(result: Result) -> None:
            self._budget.spend(result.usage)

        return await self._journal.step(f"search {searcher.name}", query, Result, work, count_cost)
