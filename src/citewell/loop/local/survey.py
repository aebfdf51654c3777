"""Lays out the quotes on a broad question: a summary, findings, analysis and a conclusion."""

import re

from citewell.evidence.report import ANALYSIS, CONCLUSION, FINDINGS, SUMMARY
from citewell.evidence.words import terms
from citewell.loop.findings import Findings, Note
from citewell.loop.local.aspects import OVERVIEW
from citewell.loop.local.excerpts import Excerpt, Excerpts, distinct
from citewell.loop.local.question import needed_terms, topic_of
from citewell.ranking.overlap import Rarity, coverage

# The headings of each section, and the excerpts under each.
Layout = dict[str, dict[str | None, list[Excerpt]]]

_MIN_RELEVANCE = -1.0
_ON_TOPIC = 0.5
_SUMMARY_QUOTES = 2
_LEFT_OPEN = re.compile(
    r"\b(?:not yet|remains? (?:to be|open|unclear)|open (?:question|issue)|unresolved|unknown|"
    r"unclear|uncertain|future (?:work|research|version)|deferred|undecided)",
    re.IGNORECASE,
)


class Survey:
    def __init__(self, excerpts: Excerpts, rarity: Rarity, findings_wanted: int) -> None:
        self._excerpts = excerpts
        self._rarity = rarity
        self._wanted = findings_wanted

    def lay_out(self, findings: Findings) -> tuple[Layout, list[str]]:
        """The layout, and the aspects on which nothing was found."""
        aspects = dict.fromkeys(query.topic or OVERVIEW for query in findings.queries)
        pools = {aspect: self._pool(findings, aspect) for aspect in aspects}
        empty = [aspect for aspect, pool in pools.items() if not pool]
        general = pools.pop(OVERVIEW, [])
        used: list[Excerpt] = []

        def take(pool: list[Excerpt], count: int) -> list[Excerpt]:
            taken = distinct([*used, *pool])[len(used) :][:count]
            used.extend(taken)
            return taken

        everything = [*general, *(excerpt for pool in pools.values() for excerpt in pool)]
        openings = [excerpt for excerpt in general[:8] if _introduces(excerpt)]
        summary = take([*openings[:1], *everything], _SUMMARY_QUOTES)
        key = [excerpt for pool in pools.values() for excerpt in take(pool, 1)]
        key += take(general, max(0, self._wanted - len(key)))
        doubts = take([e for e in everything if _LEFT_OPEN.search(e.text)], 1)
        established = take(general, 1)
        per_aspect = max(2, self._wanted * 2 // 3)
        analysis = {aspect: take(pool, per_aspect) for aspect, pool in pools.items()}
        if not any(analysis.values()):
            analysis = {OVERVIEW: take(general, per_aspect)}
        layout: Layout = {
            SUMMARY: {None: summary},
            FINDINGS: {None: key},
            ANALYSIS: {aspect: sorted(found, key=_place) for aspect, found in analysis.items()},
            CONCLUSION: {"Established": established or take(everything, 1), "Open": doubts},
        }
        return layout, empty

    def _pool(self, findings: Findings, aspect: str) -> list[Excerpt]:
        """The aspect's statements, best first."""
        notes = [note for note in findings.notes if (note.query.topic or OVERVIEW) == aspect]
        notes = [note for note in notes if self._is_on_topic(note, findings.question)]
        notes.sort(key=lambda note: -note.signals.get("relevance", 0.0))
        # A heading that a source gave may only stand over text from under such a heading.
        under_it = [note for note in notes if set(terms(aspect)) & set(terms(note.passage.heading))]
        is_borrowed = any(note.passage.heading == aspect for note in findings.notes)
        notes = under_it if is_borrowed and aspect != OVERVIEW else notes
        pool = [
            excerpt
            for note in notes[: self._wanted + 1]
            for excerpt in self._excerpts.statements(note.query.text, note.passage)[:2]
            if excerpt.score >= _MIN_RELEVANCE
        ]
        return sorted(pool, key=lambda excerpt: -excerpt.score)

    def _is_on_topic(self, note: Note, question: str) -> bool:
        relevance = note.signals.get("relevance", 0.0)
        present = set(terms(note.passage.in_context))
        shared = max(
            coverage(needed_terms(text), present, self._rarity)
            for text in (topic_of(question), note.query.text)
        )
        return relevance >= _MIN_RELEVANCE and (shared >= _ON_TOPIC or relevance > 3)


def _introduces(excerpt: Excerpt) -> bool:
    return bool(excerpt.passage.subjects) and excerpt.start == excerpt.passage.start


def _place(excerpt: Excerpt) -> tuple[str, int]:
    return excerpt.passage.source.id, excerpt.start
