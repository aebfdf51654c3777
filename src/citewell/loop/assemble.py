"""Puts a finished run's draft and findings together as its report."""

from collections.abc import Callable
from dataclasses import replace

from citewell.checks.conflicts import find_conflicts
from citewell.evidence.report import Report, Status, Usage
from citewell.evidence.sources import Reading, Source
from citewell.evidence.text import shorten
from citewell.loop.findings import Draft, Findings
from citewell.loop.local.chains import usefulness
from citewell.loop.local.question import is_greeting
from citewell.loop.research import Outcome


def assemble(outcome: Outcome, usage: Usage, reading: Callable[[Source], Reading]) -> Report:
    findings, draft = outcome.findings, outcome.draft
    sections = tuple(section for section in draft.sections if section.claims)
    status: Status = "partial" if draft.gaps or outcome.cut_short else "complete"
    quotes = [quote for section in sections for claim in section.claims for quote in claim.quotes]
    readings = findings.readings(reading)
    return Report(
        id="",
        question=findings.question,
        status=status if sections else "no_evidence",
        sections=sections,
        withheld=draft.withheld,
        conflicts=tuple(find_conflicts([*dict.fromkeys([*quotes, *draft.rivals])], readings, None)),
        gaps=draft.gaps or (() if sections else (_why_nothing(findings),)),
        sources=_most_useful_first(findings, draft),
        searches=findings.searches,
        steps=(*findings.steps, *draft.steps),
        metrics=findings.metrics(usage),
    )


def _why_nothing(findings: Findings) -> str:
    if is_greeting(findings.question):
        return "That is not a question to research, so nothing was searched."
    return f"No source answers: {shorten(findings.question, 200)}"


def _most_useful_first(findings: Findings, draft: Draft) -> tuple[Source, ...]:
    chances: dict[str, float] = {}
    for (uri, _), chance in usefulness(findings).items():
        chances[uri] = max(chances.get(uri, 0.0), chance)
    uses = _uses(draft)
    ranked = sorted(findings.sources, key=lambda s: (s.id not in uses, -chances.get(s.uri, 0.0)))
    return tuple(
        replace(source, note="; ".join(filter(None, (uses.get(source.id), source.note))))
        for source in ranked
    )


def _uses(draft: Draft) -> dict[str, str]:
    """A line on what each cited source gave the report."""
    places: dict[str, list[str]] = {}
    for section in draft.sections:
        for quote in (quote for claim in section.claims for quote in claim.quotes):
            places.setdefault(quote.source, []).append(section.title)
    return {
        source: f"quoted in {', '.join(dict.fromkeys(titles))}" for source, titles in places.items()
    }
