"""Searches the web. A result depends on its query alone, whatever else is under way."""

import asyncio
from contextlib import suppress
from functools import partial

from citewell.control.budget import Budget, describe
from citewell.evidence.report import Usage
from citewell.evidence.sources import Reading
from citewell.loop.findings import Query, Result
from citewell.loop.journal import Journal
from citewell.ranking.overlap import best_by_words
from citewell.ranking.passages import Passage, split_passages
from citewell.web.client import Web
from citewell.web.copies import fold_copies
from citewell.web.search import SearchOutcome, SearchResult

# Under --timeout, one slow page must not cost the search its other pages.
_TIME_SHARE = 0.5


class WebSearcher:
    name = "web"
    private = False

    def __init__(
        self, web: Web, budget: Budget, passages: int, journal: Journal, *, spends_all: bool = False
    ) -> None:
        """`spends_all` is for a run whose writing is free, so that no money need be kept back."""
        self._spends_all = spends_all
        self._web = web
        self._budget = budget
        self._passages = passages
        self._journal = journal

    async def search(self, query: Query) -> tuple[Result, list[Reading]]:
        # A step of its own, so that a paid answer is safe before its pages are read.
        ask = partial(self._ask, query.text)
        outcome = await self._journal.step("ask", query.text, SearchOutcome, ask)
        pages = await asyncio.gather(*map(self._read, outcome.results))
        readings = await asyncio.to_thread(fold_copies, filter(None, pages))
        passages = await asyncio.to_thread(self._best_passages, query, readings)
        usage = Usage(cost_usd=outcome.cost_usd)
        return Result(query, outcome.provider, tuple(passages), usage=usage), readings

    async def _ask(self, text: str) -> SearchOutcome:
        price = Usage(cost_usd=self._web.search_price)
        async with self._budget.reserve_in_turn(price, closing=self._spends_all):
            outcome = await self._web.search(text)
            self._budget.spend(Usage(cost_usd=outcome.cost_usd))
        if outcome.cost_usd:
            own = f"search: {describe(Usage(cost_usd=outcome.cost_usd))}"
            self._journal.events.emit("cost", describe(self._budget.spent), own)
        return outcome

    async def _read(self, result: SearchResult) -> Reading | None:
        seconds = self._budget.seconds_left()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds and seconds * _TIME_SHARE):
                return await self._web.read_result(result)
        self._journal.events.notice(f"Skipped {result.url}: it was too slow for --timeout.")
        return None

    def _best_passages(self, query: Query, readings: list[Reading]) -> list[Passage]:
        """Every page gets its best passage in, however long the others are."""
        pages = [split_passages(reading) for reading in readings]
        everything = [passage for page in pages for passage in page]
        ranked = best_by_words(query.text, everything, len(everything))
        best_of_each = {passage.source.uri: passage for passage in reversed(ranked)}
        openings = [page[0] for page in pages[:2] if page]
        chosen = dict.fromkeys([*reversed(best_of_each.values()), *openings, *ranked])
        return list(chosen)[: max(self._passages, len(pages))]
