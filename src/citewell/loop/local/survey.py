"""Lays out the quotes on a broad question: a summary, findings, analysis and a conclusion."""

import re

from citewell.evidence.report import ANALYSIS, CONCLUSION, FINDINGS, SUMMARY
from citewell.evidence.words import terms
from citewell.loop.findings import Findings, Note
from citewell.loop.local.aspects import OVERVIEW
from citewell.loop.local.excerpts import Excerpt, Excerpts, distinct
from citewell.loop.local.question import named_aspects, needed_terms, topic_of
from citewell.ranking.overlap import Rarity, coverage
from citewell.ranking.passages import Passage

# The headings of each section, and the excerpts under each.
Layout = dict[str, dict[str | None, list[Excerpt]]]

_MIN_RELEVANCE = -1.0
_ON_TOPIC = 0.5
_SUMMARY_QUOTES = 2
_OPENS = re.compile(r"abstract|introduction|overview|summary|about", re.IGNORECASE)
_CONCLUDES = re.compile(r"conclusion|summary|result|abstract", re.IGNORECASE)
_SIDE_TRACK = re.compile(r"reject|alternative|example|appendix|acknowledg", re.IGNORECASE)
_POINTS_ELSEWHERE = re.compile(
    r"\b(?:this (?:example|case|phase|would|way)|of this would|see the|would be)\b"
    # "As shown below" points elsewhere, and "below freezing" does not.
    r"|\b(?:above|below)(?=[.,;:)]| (?:is|are|shows?)\b)|\b(?:the|see) (?:above|below)\b",
    re.IGNORECASE,
)
_LEFT_OPEN = re.compile(
    r"\b(?:not yet|remains? (?:to be|open|unclear)|open (?:question|issue)|unresolved|"
    r"unclear|uncertain|future (?:work|research|version)|undecided)",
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
        # With little to quote, each section gets a share.
        share = max(1, len(distinct(everything)) // 3)
        openings = [excerpt for excerpt in general if _introduces(excerpt)]
        openings = sorted((e for e in openings if e.passage == openings[0].passage), key=_place)
        summary = take([*openings[:_SUMMARY_QUOTES], *everything], min(share, _SUMMARY_QUOTES))
        key = [excerpt for pool in pools.values() for excerpt in take(pool, 1)]
        if share >= self._wanted:
            key += take(general, max(0, self._wanted - len(key)))
        doubts = take([e for e in everything if _LEFT_OPEN.search(e.text)], 1)
        established = take([e for e in general if _CONCLUDES.search(e.passage.heading)], 1)
        per_aspect = max(2, self._wanted * 2 // 3)
        analysis = {aspect: take(pool, per_aspect) for aspect, pool in pools.items()}
        key = key or take(general, share)
        established = established or take(everything, 1)
        if not any(analysis.values()):
            analysis = {OVERVIEW: take(general, per_aspect)}
        layout: Layout = {
            SUMMARY: {None: sorted(summary, key=lambda e: (not _introduces(e), _place(e)))},
            FINDINGS: {None: key},
            ANALYSIS: {aspect: sorted(found, key=_place) for aspect, found in analysis.items()},
            CONCLUSION: {"Established": established, "Open": doubts},
        }
        return layout, empty

    def _pool(self, findings: Findings, aspect: str) -> list[Excerpt]:
        """The aspect's statements, best first."""
        notes = [note for note in findings.notes if (note.query.topic or OVERVIEW) == aspect]
        notes = [note for note in notes if self._is_on_topic(note, findings.question)]
        notes = [note for note in notes if not self._is_side_track(note, findings.question)]
        notes.sort(key=lambda note: -note.signals.get("relevance", 0.0))
        # A heading that a source gave may only stand over text from under such a heading.
        under_it = [note for note in notes if set(terms(aspect)) & set(terms(note.passage.heading))]
        is_borrowed = any(note.passage.heading == aspect for note in findings.notes)
        is_own = aspect == OVERVIEW or aspect in named_aspects(findings.question)
        notes = under_it if is_borrowed and not is_own else notes
        if aspect == OVERVIEW:
            notes.sort(key=lambda note: not self._opens_on_topic(note, findings.question))
        pool = [
            excerpt
            for note in notes[: self._wanted + 1]
            for excerpt in self._excerpts.statements(note.query.text, note.passage)[:3]
            if excerpt.score >= _MIN_RELEVANCE and not _POINTS_ELSEWHERE.search(excerpt.text)
        ]
        topic = needed_terms(topic_of(findings.question))
        return sorted(pool, key=lambda excerpt: -self._worth(excerpt, topic, aspect))

    def _worth(self, excerpt: Excerpt, topic: list[str], aspect: str) -> float:
        """A statement from a document on the topic beats a remark in passing."""
        passage = excerpt.passage
        on_aspect = set(terms(aspect)) & set(terms(f"{passage.heading} {excerpt.text}"))
        return (
            excerpt.score
            + 4 * coverage(terms(passage.source.title), set(topic), self._rarity)
            + 2 * bool(on_aspect)
        )

    def _is_side_track(self, note: Note, question: str) -> bool:
        """Out of its section, a sentence on a rejected idea would read as a fact."""
        headings = " ".join(self._excerpts.headings_over(note.passage))
        return bool(_SIDE_TRACK.search(headings)) and not _SIDE_TRACK.search(question)

    def _opens_on_topic(self, note: Note, question: str) -> bool:
        passage = note.passage
        topic = set(terms(topic_of(question)))
        is_about = coverage(terms(passage.source.title), topic, self._rarity) >= _ON_TOPIC
        return is_about and _is_opening(passage)

    def _is_on_topic(self, note: Note, question: str) -> bool:
        relevance = note.signals.get("relevance", 0.0)
        present = set(terms(note.passage.in_context))
        shared = max(
            coverage(needed_terms(text), present, self._rarity)
            for text in (topic_of(question), note.query.text)
        )
        return relevance >= _MIN_RELEVANCE and (shared >= _ON_TOPIC or relevance > 3)


def _is_opening(passage: Passage) -> bool:
    under_title = passage.heading in ("", passage.source.title)
    return bool(passage.subjects) and (under_title or _OPENS.match(passage.heading) is not None)


def _introduces(excerpt: Excerpt) -> bool:
    return _is_opening(excerpt.passage)


def _place(excerpt: Excerpt) -> tuple[str, int]:
    return excerpt.passage.source.id, excerpt.start
