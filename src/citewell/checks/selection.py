"""Finds the few sentences that bear on a claim, wherever in its sources they are."""

import heapq
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from citewell.checks.agreement import agrees
from citewell.checks.figures import find_figures
from citewell.checks.grammar import keyword_spans, keywords
from citewell.checks.language import language_of
from citewell.checks.lexicon import is_ordinary
from citewell.checks.mentions import figure_keys, implied_changes
from citewell.checks.pages import Line, Page, beginning, page_of
from citewell.evidence.sources import Quote, Reading
from citewell.ranking.overlap import rarity_among

_CANDIDATES = 60
_MOST_SENTENCES = 5
_MOST_CHARACTERS = 900
_LEAST_GAIN = 0.08
_PHRASE = 3
_NEGATIONS = keywords("no not never cannot")
_LONG_WORD = re.compile(r"\b[^\W\d_]{4,}\b")
_DENIAL = re.compile(
    r"(?:(?:But|However),? )?(?:[Tt]h(?:at|is|ese|ose)|[Ii]t)\b.{0,40}"
    r"\b(?:not (?:true|so|correct|the case)|untrue|false|wrong|incorrect|myth|hoax)\b"
    r"|(?:False|Wrong|Not true|Myth)\b"
)


@dataclass(frozen=True, eq=False)
class Excerpt:
    """A sentence of a source. `pointed` ones are where the claim's writer says the support is."""

    reading: Reading
    page: Page
    line: Line
    pointed: bool = False

    @property
    def text(self) -> str:
        return self.line.text

    @property
    def quote(self) -> Quote:
        return self.reading.quote(self.line.start, self.line.end)

    @cached_property
    def implied(self) -> frozenset[str]:
        return self.line.implied | keywords(self.page.title)

    @property
    def denial(self) -> Line | None:
        """The next sentence, if it takes this one back: "That is not true"."""
        following = self.page.after(self.line)
        return following if following and _DENIAL.match(following.text) else None


class Statement:
    """A claim or a part of one, and the sentences of its sources that share words with it."""

    def __init__(self, text: str, readings: Sequence[Reading], quotes: Sequence[Quote] = ()):
        self.text = text
        self.readings = readings
        self.quotes = quotes
        self.pages = [page_of(reading) for reading in readings]
        self.figures = find_figures(text)
        total = sum(len(page.lines) for page in self.pages)
        self.weights = {
            key: rarity_among(total, sum(len(page.lines_with.get(key, ())) for page in self.pages))
            for key in sorted(keywords(text))
        }
        self._said = {excerpt: self._words_in(excerpt) for excerpt in self._shortlist()}
        self.candidates = sorted(self._said, key=self.relevance, reverse=True)

    def share(self, keys: Collection[str]) -> float:
        """How much of the statement these words cover, with rare words counting for more."""
        total = sum(self.weights.values())
        return sum(w for key, w in self.weights.items() if key in keys) / total if total else 0.0

    def relevance(self, excerpt: Excerpt) -> float:
        said = self._said[excerpt]
        return (self.share(said) + self.share(said | excerpt.implied)) / 2

    @property
    def closeness(self) -> float:
        """How much of the statement the best single sentence holds."""
        return self.relevance(self.candidates[0]) if self.candidates else 0.0

    def covered_by(self, excerpts: Iterable[Excerpt]) -> frozenset[str]:
        return frozenset().union(*(self._said[excerpt] | excerpt.implied for excerpt in excerpts))

    @cached_property
    def weakest_phrase(self) -> tuple[float, str]:
        """The few neighbouring words of which any one sentence has least, and that share.

        What a claim adds to its source stands together, while other wording is strewn about.
        """
        spans = list(keyword_spans(self.text))
        if not spans or not self.candidates:
            return 0.0, self.text
        covered = [self.covered_by([excerpt]) for excerpt in self.candidates]
        found = []
        for first in range(max(1, len(spans) - _PHRASE + 1)):
            phrase = spans[first : first + _PHRASE]
            most = max(sum(key in has for key, _, _ in phrase) for has in covered)
            found.append(
                (most / len(phrase), self.text[phrase[0][1] : phrase[-1][2]].strip(".,;:"))
            )
        return min(found)

    @cached_property
    def rare_words_missing(self) -> list[str]:
        """Names and terms that no source has. Unlike ordinary words, they have few synonyms."""
        if language_of(self.text) not in (None, "en"):
            return []
        known = self.covered_by(self.candidates)
        return [
            word
            for word in dict.fromkeys(_LONG_WORD.findall(self.text))
            for key in (() if is_ordinary(word) else keywords(word) - known)
            if not any(beginning(key) in page.beginnings for page in self.pages)
        ]

    @cached_property
    def chosen(self) -> list[Excerpt]:
        """The sentences that between them cover most of the statement, the best first."""
        chosen: list[Excerpt] = []
        left, room = self.candidates, _MOST_CHARACTERS
        while left and len(chosen) < _MOST_SENTENCES:
            covered = self.covered_by(chosen)
            gains = {excerpt: self._gain(excerpt, covered, chosen) for excerpt in left}
            best = max(gains, key=gains.__getitem__)
            if chosen and (gains[best] < _LEAST_GAIN or self.share(covered) > 0.999):
                break
            chosen.append(best)
            room -= len(best.text)
            left = [other for other in left if other is not best and len(other.text) <= room]
        return chosen

    def _gain(self, excerpt: Excerpt, covered: frozenset[str], chosen: list[Excerpt]) -> float:
        new = self.share(self._said[excerpt] - covered)
        adjoins = any(
            other.page is excerpt.page and abs(other.line.index - excerpt.line.index) == 1
            for other in chosen
        )
        gain = (new + 0.3 * self.relevance(excerpt)) if chosen else self.relevance(excerpt)
        return gain * (1.3 if adjoins else 1) + (0.25 if excerpt.pointed else 0)

    def _shortlist(self) -> list[Excerpt]:
        found: list[Excerpt] = []
        for reading, page in zip(self.readings, self.pages, strict=True):
            scores: dict[Line, float] = defaultdict(float)
            for key, weight in self.weights.items():
                for line in page.lines_with.get(key, ()):
                    scores[line] += weight
            spans = [(q.start, q.end) for q in self.quotes if q.source == reading.source.id]
            pointed = [line for span in spans for line in page.within(*span)][:_CANDIDATES]
            best = heapq.nlargest(_CANDIDATES, scores, key=scores.__getitem__)
            # A short source may say the same in wholly other words.
            short = page.lines if len(page.text) <= _MOST_CHARACTERS else []
            dated = page.datelines if any(f.kind == "date" for f in self.figures) else []
            lines = dict.fromkeys([*pointed, *best, *short, *dated])
            found += [Excerpt(reading, page, line, line in pointed) for line in lines]
        return found

    def _words_in(self, excerpt: Excerpt) -> frozenset[str]:
        """A figure that agrees counts as the statement's own words for it."""
        keys = excerpt.line.keys
        # A "not", or the "No" in a cell, would draw a negative claim to any sentence that has one.
        if (keys & self.weights.keys()) <= _NEGATIONS:
            keys -= _NEGATIONS
        elif excerpt.line.kind == "row":
            keys -= {"no"}
        if not self.figures:
            return keys
        stated = [*find_figures(excerpt.text), *(m.figure for m in implied_changes(excerpt.text))]
        backed = [f for f in self.figures if any(agrees(f, other) for other in stated)]
        return keys.union(*map(figure_keys, backed))
