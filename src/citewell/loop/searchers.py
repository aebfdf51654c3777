"""Searches the user's own sources: their files, and pages that they named."""

import asyncio
from collections.abc import Sequence

from citewell.corpus.corpus import Corpus
from citewell.evidence.sources import Reading
from citewell.loop.findings import Query, Result
from citewell.ranking.overlap import best_by_words
from citewell.ranking.passages import split_passages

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
