"""Divides the writing among the sections, and has a language model's team write one."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby

from citewell.evidence.claims import Claim
from citewell.evidence.report import Section, StepRecord
from citewell.evidence.sources import Source
from citewell.evidence.words import terms
from citewell.loop.findings import Draft, Findings, Query, Result
from citewell.loop.research import Loop
from citewell.recipes.folder.material import Material
from citewell.recipes.folder.outline import Outline, Part
from citewell.recipes.folder.planning import gist

OTHER = "Other Questions"


@dataclass(frozen=True)
class Assignment:
    """A section, with the guideline's needs first and then the other queries asked for it."""

    part: Part
    queries: tuple[str, ...]

    def gap(self, need: str) -> str:
        if need == self.part.subject:
            return f"No source covers “{self.part.title}”."
        return f"No source covers this, for “{self.part.title}”: {need}"


def assignments(outline: Outline, asked: Sequence[Query]) -> list[Assignment]:
    parts = [*outline.parts, Part(OTHER, outline.topic, ())]
    queries = {part.title: list(part.needs) for part in parts}
    for query in asked:
        # A section that has left the guideline takes its queries with it.
        if (query.topic or OTHER) in queries:
            queries[query.topic or OTHER].append(gist(query.text))
    return [Assignment(p, (*dict.fromkeys(queries[p.title]),)) for p in parts if queries[p.title]]


def unrepeated(claims: Sequence[Claim], earlier: list[Claim]) -> list[Claim]:
    """The claims that say something new. They are added to `earlier`."""
    new = []
    for claim in claims:
        if not any(_repeats(claim, other) for other in earlier):
            earlier.append(claim)
            new.append(claim)
    return new


async def by_model(
    task: Assignment, material: Material, sources: Sequence[Source], loop: Loop
) -> Draft:
    """The loop's own steps, on one section as the question."""
    part = task.part
    queries = [Query(text, "", text) for text in task.queries]
    found = await asyncio.to_thread(lambda: [material.candidates(q.text) for q in queries])
    results = [Result(q, "folder", tuple(p), True) for q, p in zip(queries, found, strict=True)]
    used = {passage.source.id for passage in chain(*found)}
    findings = Findings(
        part.subject or part.title,
        rounds=1,
        queries=tuple(queries),
        sources=tuple(source for source in sources if source.id in used),
        # This puts the model in each step's key, so that another model writes anew.
        steps=(StepRecord("model", remark=loop.team.model or ""),),
        guidance=(f"Write for the section “{part.title}”. Cover: {'; '.join(task.queries)}",),
    )
    notes = await loop.select_quotes(findings, results) if used else ()
    draft = await loop.write(findings.with_notes(notes)) if notes else Draft()
    paragraphs = [
        list(claims)
        for section in draft.sections
        for _, claims in groupby(section.claims, key=lambda claim: (claim.heading, claim.block))
    ]
    said: list[Claim] = []
    blocks = [new for claims in paragraphs if (new := unrepeated(claims, said))]
    gaps = [f"For “{part.title}”: {gap}" for gap in draft.gaps]
    if not blocks:
        gaps = [task.gap(need) for need in part.needs]
    return replace(draft, sections=(section_of(part.title, blocks),), gaps=tuple(gaps))


def joined(drafts: Sequence[Draft]) -> Draft:
    return Draft(
        sections=tuple(chain(*(draft.sections for draft in drafts))),
        gaps=tuple(chain(*(draft.gaps for draft in drafts))),
        withheld=tuple(chain(*(draft.withheld for draft in drafts))),
        rivals=tuple(chain(*(draft.rivals for draft in drafts))),
    )


def section_of(title: str, paragraphs: Iterable[list[Claim]]) -> Section:
    numbered = enumerate(paragraphs)
    return Section(title, tuple(replace(c, block=n) for n, claims in numbered for c in claims))


def _repeats(claim: Claim, other: Claim) -> bool:
    if claim.cell or other.cell:
        return False
    if terms(claim.text) == terms(other.text):
        return True
    return bool(claim.verbatim and other.verbatim) and claim.quotes[0].overlaps(other.quotes[0])
