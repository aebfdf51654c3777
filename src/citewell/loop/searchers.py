"""The places that a run can search: the user's files, pages that they named, and the web."""

import asyncio
from collections.abc import Sequence

from citewell.control.budget import Budget
from citewell.corpus.corpus import Corpus
from citewell.evidence.report import Usage
from citewell.evidence.sources import Reading
from citewell.loop.findings import Query, Result
from citewell.ranking.overlap import best_by_words
from citewell.ranking.passages import Passage, split_passages
from citewell.web.client import Web
from citewell.web.copies import fold_copies

# A search for a name is narrow, so it needs fewer candidates than one for a whole question.
_LEAD_SHARE = 4


def _limit(query: Query, passages: int) -> int:
    return max(3, passages // _LEAD_SHARE) if query.lead else passages


class FileSearcher:
    name = "files"
    private = True

    def __init__(self, corpus: Corpus, passages: int) -> None:
        self._corpus = corpus
        self._passages = passages

    async def search(self, query: Query) -> tuple[Result, list[Reading]]:
        return await asyncio.to_thread(self._search, query)

    def _search(self, query: Query) -> tuple[Result, list[Reading]]:
        name = query.lead.name if query.lead else None
        passages = self._corpus.search(query.text, _limit(query, self._passages), name)
        readings = [self._corpus.reading(source) for source in {p.source for p in passages}]
        return Result(query, self.name, tuple(passages), private=True), readings


class PageSearcher:
    """The addresses given to `--in`. They may be on an intranet, so they count as private."""

    name = "pages"
    private = True

    def __init__(self, readings: Sequence[Reading], passages: int) -> None:
        self._readings = list(readings)
        self._all = [passage for reading in readings for passage in split_passages(reading)]
        self._passages = passages

    async def search(self, query: Query) -> tuple[Result, list[Reading]]:
        limit = _limit(query, self._passages)
        passages = await asyncio.to_thread(best_by_words, query.text, self._all, limit)
        return Result(query, self.name, tuple(passages), private=True), self._readings


class WebSearcher:
    name = "web"
    private = False

    def __init__(self, web: Web, budget: Budget, passages: int) -> None:
        self._web = web
        self._budget = budget
        self._passages = passages
        self._read: dict[str, Reading] = {}

    async def search(self, query: Query) -> tuple[Result, list[Reading]]:
        with self._budget.reserve(Usage(cost_usd=self._web.search_price)):
            outcome = await self._web.search(query.text)
            usage = Usage(cost_usd=outcome.cost_usd)
            self._budget.spend(usage)
        pages = await asyncio.gather(*map(self._web.read_result, outcome.results))
        readings = self._without_copies([page for page in pages if page])
        passages = await asyncio.to_thread(self._best_passages, query, readings)
        return Result(query, outcome.provider, tuple(passages), usage=usage), readings

    def _without_copies(self, pages: list[Reading]) -> list[Reading]:
        new = [page for page in pages if page.source.uri not in self._read]
        self._read |= {page.source.uri: page for page in fold_copies(new, self._read.values())}
        uris = dict.fromkeys(page.source.uri for page in pages)
        return [self._read[uri] for uri in uris if uri in self._read]

    def _best_passages(self, query: Query, readings: list[Reading]) -> list[Passage]:
        """Every page gets its best passage in, however long the others are."""
        pages = [split_passages(reading) for reading in readings]
        everything = [passage for page in pages for passage in page]
        ranked = best_by_words(query.text, everything, len(everything))
        best_of_each = {passage.source.uri: passage for passage in reversed(ranked)}
        openings = [page[0] for page in pages[:2] if page]
        chosen = dict.fromkeys([*reversed(best_of_each.values()), *openings, *ranked])
        return list(chosen)[: max(self._passages, len(pages))]
