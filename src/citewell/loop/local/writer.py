"""Writes without a language model: every sentence of the report is a quote."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from citewell.checks.corroboration import corroborate
from citewell.evidence.report import FINDINGS, SUMMARY, Section
from citewell.evidence.sources import Quote, Reading, Source
from citewell.evidence.words import terms
from citewell.loop.findings import Draft, Findings
from citewell.loop.local.answers import Answers
from citewell.loop.local.excerpts import Excerpt, Excerpts, distinct, every_sentence
from citewell.loop.local.question import is_broad, named_aspects, parts_of
from citewell.loop.local.survey import Layout, Survey

_RIVAL_NOTES = 20
_RIVAL_OVERLAP = 0.5


class LocalWriter:
    def __init__(
        self,
        answers: Answers,
        survey: Survey,
        excerpts: Excerpts,
        reading: Callable[[Source], Reading],
    ) -> None:
        self._answers = answers
        self._survey = survey
        self._excerpts = excerpts
        self._reading = reading

    async def write(self, findings: Findings) -> Draft:
        return await asyncio.to_thread(self._write, findings)

    def _write(self, findings: Findings) -> Draft:
        layout, gaps = (self._broad if is_broad(findings.question) else self._narrow)(findings)
        cited = [e for headings in layout.values() for found in headings.values() for e in found]
        rivals = [self._excerpts.quote(excerpt) for excerpt in _rivals(findings, cited)]
        readings = findings.readings(self._reading)
        sections = [
            self._section(title, headings, rivals, readings) for title, headings in layout.items()
        ]
        return Draft(tuple(sections), tuple(gaps), rivals=tuple(rivals))

    def _narrow(self, findings: Findings) -> tuple[Layout, list[str]]:
        parts = parts_of(findings.question)
        added = [q.topic for q in findings.queries if q.topic == q.text and q.topic not in parts]
        answers = {part: self._answers.answer(findings, part) for part in [*parts, *added]}
        firsts = [excerpt for answer in answers.values() for excerpt in answer.excerpts[:1]]
        excerpts = distinct([*firsts, *(e for answer in answers.values() for e in answer.excerpts)])
        asked = [*parts, *(topic for topic in added if _was_asked_for(topic, findings))]
        gaps = [gap for part in asked if (gap := answers[part].gap)]
        return {SUMMARY: {None: excerpts}}, list(dict.fromkeys(gaps))

    def _broad(self, findings: Findings) -> tuple[Layout, list[str]]:
        layout, empty = self._survey.lay_out(findings)
        named = named_aspects(findings.question)
        asked = [aspect for aspect in empty if aspect in named or _was_asked_for(aspect, findings)]
        return layout, [f"Nothing was found on: {named.get(aspect, aspect)}." for aspect in asked]

    def _section(
        self,
        title: str,
        headings: dict[str | None, list[Excerpt]],
        rivals: list[Quote],
        readings: dict[str, Reading],
    ) -> Section:
        placed = [(heading, excerpt) for heading, found in headings.items() for excerpt in found]
        claims = [
            replace(self._excerpts.claim(excerpt, under=heading), heading=heading, block=block)
            for block, (heading, excerpt) in enumerate(placed)
        ]
        if title == FINDINGS:
            claims = [corroborate(claim, rivals, readings) for claim in claims]
        return Section(title, tuple(claims), numbered=title == FINDINGS)


def _was_asked_for(topic: str, findings: Findings) -> bool:
    return any(topic in guidance for guidance in findings.guidance)


def _rivals(findings: Findings, cited: list[Excerpt]) -> list[Excerpt]:
    """Sentences of other sources that are much like a cited one, and so may agree or disagree."""
    notes = sorted(findings.notes, key=lambda note: -note.signals.get("relevance", 0.0))
    passages = dict.fromkeys(note.passage for note in notes[:_RIVAL_NOTES])
    wordings = [(excerpt.passage.source, set(terms(excerpt.text))) for excerpt in cited]
    return [
        sentence
        for passage in passages
        for sentence in every_sentence(passage)
        for present in [set(terms(sentence.in_context))]
        if any(
            source != passage.source and len(wording & present) >= _RIVAL_OVERLAP * len(wording)
            for source, wording in wordings
        )
    ]
