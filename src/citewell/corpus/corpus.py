"""Searches the user's folders as one, by words, by subject and by meaning."""

import asyncio
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import zip_longest
from typing import TYPE_CHECKING

from citewell.control.events import Events
from citewell.corpus.folder import Folder
from citewell.corpus.records import Entry
from citewell.evidence.sources import Reading, Source
from citewell.evidence.words import terms
from citewell.ranking.names import find_names
from citewell.ranking.overlap import (
    contains_run,
    coverage,
    name_match,
    name_terms,
    rarity_among,
)
from citewell.ranking.passages import Passage

if TYPE_CHECKING:
    from citewell.inference.embedder import Embedder

_MIN_SIMILARITY = 0.2
_MIN_NAME_MATCH = 0.5
_MAX_QUERY_TERMS = 64

_OPENING_HEADINGS = terms("abstract introduction overview summary")

_Hit = tuple[Folder, Entry]


class Corpus:
    """Blocking, and safe to share between threads."""

    def __init__(self, folders: Sequence[Folder], embedder: "Embedder | None") -> None:
        self._folders = folders
        self._embedder = embedder
        self.size = sum(folder.words.size for folder in folders)
        self.file_count = sum(len(folder.stamps) for folder in folders)
        self.rarity = cache(self._rarity)
        # How many passages had no vector when `embed` ended.
        self.unembedded = 0

    async def embed(self, events: Events, *, everything: bool = False) -> None:
        if self._embedder is None:
            return
        embeddings = [await asyncio.to_thread(f.embedding, self._embedder) for f in self._folders]
        for folder, embedding in zip(self._folders, embeddings, strict=True):
            await embedding.fill(f"Embedding {folder.root.name}", events, everything)
        self.unembedded = sum(embedding.lacking for embedding in embeddings)

    def search(self, query: str, limit: int, name: str | None = None) -> list[Passage]:
        """Candidates for a reranker. With `name`, those that are about it or mention it."""
        wanted = terms(query)[:_MAX_QUERY_TERMS]
        if name:
            about = self._about(name)[: (limit + 1) // 2]
            return self._distinct(about, self._by_words(wanted, limit, terms(name)))[:limit]
        named = [hit for found in find_names(query)[:6] for hit in self._about(found.text)[:2]]
        titled = [hit for hit, _ in self._subjects_within(query)[:4]]
        openings = [
            (f, e)
            for f, first in titled[:2]
            for e in f.words.in_file(first.path, _OPENING_HEADINGS)
        ]
        by_words = self._distinct(titled, openings, named, self._by_words(wanted, limit))[:limit]
        by_meaning = self._distinct(self._by_meaning(query, max(3, limit // 3)))
        return list(dict.fromkeys([*by_words, *by_meaning]))

    def reading(self, source: Source) -> Reading:
        readings = (folder.reading(source.uri) for folder in self._folders)
        return next(r for r in readings if r and r.source.snapshot_id == source.snapshot_id)

    def subjects_within(self, text: str) -> list[str]:
        """The titles and headings that the text mentions, in any case and any script."""
        return list(dict.fromkeys(subject for _, subject in self._subjects_within(text)))

    def subject_match(self, name: str, besides: Passage) -> float:
        """How closely the name is the subject of some other passage, from 0 to 1."""
        others = [e for _, e in self._about(name) if (e.path, e.start) != besides.key]
        matches = [self._match(name, entry) for entry in others]
        # A heading that many documents have, such as "Background", is the subject of none.
        return max(matches) * min(1.0, 3 / matches.count(max(matches))) if matches else 0.0

    def mentions(self, name: str, besides: Passage, at_most: int) -> int:
        hits = self._by_words([], at_most + 1, terms(name))
        return min(at_most, sum((entry.path, entry.start) != besides.key for _, entry in hits))

    def _rarity(self, term: str) -> float:
        return rarity_among(self.size, sum(folder.words.having(term) for folder in self._folders))

    def _by_words(self, wanted: list[str], limit: int, name: Sequence[str] = ()) -> list[_Hit]:
        rankings = [
            [(folder, entry) for entry in folder.words.search(wanted, limit, name)]
            for folder in self._folders
        ]
        hits = [hit for rank in zip_longest(*rankings) for hit in rank if hit]
        if len(rankings) > 1:
            # The scores of separate indexes cannot be compared.
            hits.sort(key=lambda hit: -self._coverage(wanted, hit))
        return hits

    def _coverage(self, wanted: list[str], hit: _Hit) -> float:
        passage = hit[0].passage(hit[1])
        return coverage(wanted, set(terms(passage.in_context)), self.rarity) if passage else 0.0

    def _by_meaning(self, query: str, limit: int) -> list[_Hit]:
        if self._embedder is None:
            return []
        vector = self._embedder.embed([query])[0]
        nearest = [
            (similarity, folder, key)
            for folder in self._folders
            for similarity, key in folder.embedding(self._embedder).vectors.nearest(vector, limit)
            if similarity >= _MIN_SIMILARITY
        ]
        nearest.sort(key=lambda match: -match[0])
        return [(f, entry) for _, f, key in nearest[:limit] for entry in f.words.with_key(key)]

    def _about(self, name: str) -> list[_Hit]:
        scored = [(self._match(name, hit[1]), hit) for hit in self._by_subject(name, 8)]
        scored.sort(key=lambda item: -item[0])
        return [hit for match, hit in scored if match >= _MIN_NAME_MATCH]

    def _match(self, name: str, entry: Entry) -> float:
        return max((name_match(name, s, self.rarity) for s in entry.subjects), default=0.0)

    def _subjects_within(self, text: str) -> list[tuple[_Hit, str]]:
        """The most specific first."""
        text_terms = name_terms(f"{text} .")
        found = [
            (hit, subject)
            for hit in self._by_subject(f"{text} .", 30)
            for subject in hit[1].subjects
            if terms(subject) and contains_run(text_terms, name_terms(subject))
        ]
        return sorted(found, key=lambda item: -sum(map(self.rarity, terms(item[1]))))

    def _by_subject(self, text: str, limit: int) -> list[_Hit]:
        wanted = name_terms(text)[: 4 * _MAX_QUERY_TERMS]
        return [(f, entry) for f in self._folders for entry in f.words.about(wanted, limit)]

    def _distinct(self, *rankings: Iterable[_Hit]) -> list[Passage]:
        """Copies of one passage count once."""
        hits: dict[int, _Hit] = {}
        for ranking in rankings:
            for hit in ranking:
                hits.setdefault(hit[1].key, hit)
        return [passage for folder, entry in hits.values() if (passage := folder.passage(entry))]
