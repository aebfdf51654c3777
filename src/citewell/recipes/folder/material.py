"""Finds what the sources of a folder say on each point of its guideline."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence

from citewell.evidence.sources import Reading
from citewell.evidence.words import terms
from citewell.ranking.overlap import best_by_words, coverage
from citewell.ranking.passages import Passage, split_passages
from citewell.ranking.relevance import Relevance

_SHORTLIST = 200
_RANKED = 8
_PER_SOURCE = 3
# On the reranker's scale.
_RELEVANT = -1.0
_RELATED = -7.0
_BEYOND_TOPIC = 1.5
# Of two words, one is not enough: “adoption” does not answer “adoption at banks”.
_OWN_WORDS = 0.6


class Judge:
    """Blocking. Every query names the topic, so being on the topic does not yet answer one."""

    def __init__(self, relevance: Relevance, topic: str) -> None:
        self.relevance = relevance
        self.topic = topic
        self._scores: dict[tuple[str, str], float] = {}

    def answering(self, query: str, passages: Sequence[Passage]) -> list[Passage]:
        """Those of the passages that answer the query, best first."""
        scores = dict(zip(passages, self._scored(query, passages), strict=True))
        ranked = sorted(scores, key=lambda passage: -scores[passage])
        return [p for p in ranked if scores[p] >= _RELEVANT and self._is_specific(query, p)]

    def closest(self, pairs: Sequence[tuple[str, Passage]]) -> tuple[str, Passage] | None:
        """The query and passage that fit best, if the passage is at least on the topic."""
        scores = {pair: self._scored(pair[0], [pair[1]])[0] for pair in pairs}
        related = (pair for pair in scores if scores[pair] >= _RELATED)
        return max(related, key=scores.__getitem__, default=None)

    def own_words(self, query: str, text: str) -> float:
        """The share that the text has of the query's words, besides those of the topic."""
        own = set(terms(query)) - set(terms(self.topic))
        return coverage(own, set(terms(text)), self.relevance.rarity) if own else 1.0

    def _is_specific(self, query: str, passage: Passage) -> bool:
        if not self.topic or self.own_words(query, passage.in_context) >= _OWN_WORDS:
            return True
        gain = self._scored(query, [passage])[0] - self._scored(self.topic, [passage])[0]
        return gain >= _BEYOND_TOPIC

    def _scored(self, query: str, passages: Sequence[Passage]) -> list[float]:
        keys = [(query, passage.in_context) for passage in passages]
        if new := [key for key in dict.fromkeys(keys) if key not in self._scores]:
            scores = self.relevance.score(query, [text for _, text in new])
            self._scores.update(zip(new, scores, strict=True))
        return [self._scores[key] for key in keys]


class Material:
    """Blocking. The full text of some sources."""

    def __init__(self, readings: Iterable[Reading], judge: Judge) -> None:
        self.judge = judge
        passages = [passage for reading in readings for passage in split_passages(reading)]
        self._terms = [(passage, set(terms(passage.in_context))) for passage in passages]

    def candidates(self, query: str, source_id: str | None = None) -> list[Passage]:
        """The best by words, and only a few from any one source."""
        wanted = set(terms(query))
        pairs = (pair for pair in self._terms if source_id in (None, pair[0].source.id))
        closest = heapq.nlargest(_SHORTLIST, pairs, key=lambda pair: len(wanted & pair[1]))
        shortlist = [passage for passage, present in closest if wanted & present]
        taken: Counter[str] = Counter()

        def turn(passage: Passage) -> int:
            taken[passage.source.id] += 1
            return (taken[passage.source.id] - 1) // _PER_SOURCE

        return sorted(best_by_words(query, shortlist, _SHORTLIST), key=turn)[:_RANKED]

    def answering(self, query: str) -> list[Passage]:
        return self.judge.answering(query, self.candidates(query))
