"""Chooses a round's queries: what the guideline needs and the material still lacks.

Local files decide which of the guideline's points are asked, but no word of theirs is in a query.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from citewell.evidence.words import terms, words
from citewell.loop.findings import Query
from citewell.loop.model.quotebook import in_turns
from citewell.recipes.folder.material import Material
from citewell.recipes.folder.outline import Outline, Part

_WELL_SOURCED = 3
# What any writer wants on a section whose own points have all been searched.
_ANGLES = {
    "data and statistics": "figures",
    "examples and case studies": "examples",
    "criticism and limitations": "other views",
    "recent developments": "recent changes",
}


@dataclass(frozen=True)
class Coverage:
    """The ids of the sources that answer each of a section's needs."""

    part: Part
    answers: dict[str, set[str]]

    @property
    def sources(self) -> int:
        return len(set().union(*self.answers.values()))

    @property
    def open_needs(self) -> list[str]:
        return [need for need, sources in self.answers.items() if not sources]


def measure(parts: Iterable[Part], material: Material) -> list[Coverage]:
    return [
        Coverage(part, {n: {p.source.id for p in material.answering(n)} for n in part.needs})
        for part in parts
    ]


def from_guideline(coverages: Sequence[Coverage], tried: Iterable[str]) -> list[Query]:
    """Most needed first, with the sections in turn and the worst covered of them leading."""
    ranked = sorted(coverages, key=lambda coverage: coverage.sources)
    tried = list(tried)
    tiers = [
        in_turns([untried(kind(coverage), tried) for coverage in ranked])
        for kind in (_unanswered, _singly_answered, _further)
    ]
    return untried(chain(*tiers), ())


def guidance(
    coverages: Sequence[Coverage], count: int, unwanted: Sequence[str], guideline: str
) -> tuple[str, ...]:
    """What a language model is told, beside the web evidence, when it plans."""
    lacking = "".join(
        f"\n- {coverage.part.title}: {'; '.join(coverage.open_needs) or 'more sources'}"
        for coverage in coverages
        if coverage.open_needs or coverage.sources < _WELL_SOURCED
    )
    return (
        f"This is research for an article. Give {count} distinct searches, spread over its "
        f"sections, and name the section as each one's sub-question. Still lacking:{lacking}",
        *([f"Leave out these searches: {'; '.join(unwanted)}"] if unwanted else []),
        f"The article's guideline is this.\n{guideline}",
    )


def gist(query: str) -> str:
    """An angle steers a search. What is found is judged by the section's subject alone."""
    subject, _, angle = query.rpartition(", ")
    return subject if angle in _ANGLES else query


def placed(queries: Iterable[Query], outline: Outline) -> list[Query]:
    """Each with the title of its section, or none, as its topic."""
    parts = [(query, outline.part_for(query.text, query.topic)) for query in queries]
    return [replace(q, topic=part.title if part else "", lead=None) for q, part in parts]


def spread(queries: Sequence[Query]) -> list[Query]:
    topics = dict.fromkeys(query.topic for query in queries)
    return in_turns([[query for query in queries if query.topic == topic] for topic in topics])


def untried(queries: Iterable[Query], tried: Iterable[str]) -> list[Query]:
    """Without repeats, whatever their word order, case or punctuation."""
    seen = {_key(text) for text in tried} | {frozenset[str]()}
    new = []
    for query in queries:
        if (key := _key(query.text)) not in seen:
            seen.add(key)
            new.append(query)
    return new


def _key(text: str) -> frozenset[str]:
    # "When was it built?" and "Why was it built?" differ only in a stop word.
    asks = {"who", "when", "where", "why", "how"} & set(words(text))
    return frozenset(terms(text)) | asks


def _unanswered(coverage: Coverage) -> list[Query]:
    title = coverage.part.title
    reason = f"“{title}” needs this, and no source so far covers it."
    return [Query(need, reason, title) for need in coverage.open_needs]


def _singly_answered(coverage: Coverage) -> list[Query]:
    title = coverage.part.title
    return [
        Query(need, f"Only {min(sources)} covers this, so “{title}” needs a second source.", title)
        for need, sources in coverage.answers.items()
        if len(sources) == 1
    ]


def _further(coverage: Coverage) -> list[Query]:
    part = coverage.part
    if not part.subject or (coverage.sources >= _WELL_SOURCED and not coverage.open_needs):
        return []
    lead = f"“{part.title}” has {coverage.sources or 'no'} source{'s' * (coverage.sources != 1)}"
    return [
        Query(part.subject, f"{lead} so far; this asks about it as a whole.", part.title),
        *(
            Query(f"{part.subject}, {angle}", f"{lead} so far; this looks for {what}.", part.title)
            for angle, what in _ANGLES.items()
        ),
    ]
