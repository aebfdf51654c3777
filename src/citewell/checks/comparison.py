"""Decides "A is hotter than B" from the figures that the sources give for each.

No source states such a sentence, and an entailment model cannot tell which number is larger.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from citewell.checks.agreement import agrees
from citewell.checks.comparatives import Comparative, find_comparatives
from citewell.checks.figures import Figure, find_figures
from citewell.checks.finding import Finding, failed
from citewell.checks.grammar import is_negated, keywords
from citewell.checks.mentions import figure_keys, mentions
from citewell.checks.names import Name, find_names, likely_names
from citewell.checks.pages import page_of
from citewell.checks.qualifiers import Qualifiers
from citewell.checks.selection import Excerpt
from citewell.checks.sides import owner_of, subject_compared
from citewell.checks.units import NO_UNIT
from citewell.evidence.claims import Check
from citewell.evidence.sources import Reading

NAME = "comparison"

# Words that frame a comparison, and say nothing that a source would have to back.
_FRAMING = keywords(
    """currently right now today moment present still much far slightly bit little considerably
    significantly noticeably clearly definitely actually compared comparison versus vs against
    whereas while two three four one ones place city town degree point percentage difference
    around roughly approximately nearly almost only just time making makes means therefore thus
    based according data weather reading result latest earlier above out among comparing sits"""
)
_BY = re.compile(r"(?:\bby|difference of)(?: \w+)? $")
_GAP_FOLLOWS = re.compile(r"(?: degrees?| points?)?(?P<ratio> times)? ")


@dataclass(frozen=True)
class _Value:
    name: str
    figure: Figure
    excerpt: Excerpt
    # Which of the sentence's other words it has: "day pass" tells one price from the next.
    topic: frozenset[str]

    @property
    def size(self) -> Fraction:
        return (self.figure.value or 0) * self.figure.unit.size + self.figure.unit.zero


def check_comparison(
    text: str, readings: Sequence[Reading], named: Sequence[str] = ()
) -> Finding | None:
    """None unless the sentence compares things for which the sources give figures.

    `named` are the things lately spoken of, newest first: "Dubai is hotter" is said of those.
    """
    comparatives = find_comparatives(text)
    if not comparatives or is_negated(text):
        return None
    names = [n for n in find_names(text, openers=True) if not keywords(n.text) <= _FRAMING]
    pairs: list[tuple[_Value, _Value]] = []
    wrong: list[tuple[_Value, _Value]] = []
    for comparative in comparatives:
        found = _pairs(text, comparative, names, readings, named)
        if not found:
            return None
        wrong += [(a, b) for a, b in found if (a.size - b.size) * comparative.direction <= 0]
        pairs += found
    # With words that the figures do not show, it may be about other figures.
    addition = _addition(text, comparatives, pairs)
    if wrong and not addition:
        return failed(NAME, "contradicted", _figures(wrong[:1]), *_lines(pairs))
    if fault := _stray_figure(text, comparatives, names, pairs) or addition:
        return failed(NAME, "partial", fault, *_lines(pairs))
    return Finding(Check(NAME, "passed", _figures(pairs)), _lines(pairs))


def _pairs(
    text: str,
    comparative: Comparative,
    names: list[Name],
    readings: Sequence[Reading],
    named: Sequence[str],
) -> list[tuple[_Value, _Value]]:
    """The subject's figure with that of each rival."""
    subject = subject_compared(text, comparative, names)
    if subject is None:
        return []
    # In "Monthly fees are lower at A than at B", the first word is no rival.
    opener = names[0] if names[0].start == 0 and names[0] not in likely_names(text) else None
    stated = [name.text for name in names if name != opener and not _same(name.text, subject)]
    implied = [name for name in named if not _same(name, subject)]
    rivals = [*stated, *implied] if comparative.is_superlative else stated or implied
    everyone = [subject, *rivals]
    topic = keywords(text).difference(_FRAMING, comparative.words, *map(keywords, everyone))
    topic = topic.difference(*map(figure_keys, find_figures(text)))
    value, *values = (_value_of(name, everyone, topic, comparative, readings) for name in everyone)
    # A rival that the sentence names must have a figure. One that is only implied need not.
    if value is None or None in values[: len(stated)]:
        return []
    found = [other for other in values if other]
    if not (stated or comparative.is_superlative):
        found = found[:1]
    return [(value, other) for other in found if all(_alike(value, one) for one in found)]


def _same(first: str, second: str) -> bool:
    return keywords(first) <= keywords(second) or keywords(second) <= keywords(first)


def _value_of(
    name: str,
    everyone: list[str],
    topic: frozenset[str],
    comparative: Comparative,
    readings: Sequence[Reading],
) -> _Value | None:
    """None if the sources give no such figure, or several that fit equally well and differ."""
    others = [keywords(other) for other in everyone if not _same(other, name)]
    found = [
        ((len(value.topic), fit), value)
        for fit, value in _candidates(name, others, topic, comparative, readings)
    ]
    best = max((rank for rank, _ in found), default=None)
    values = [value for rank, value in found if rank == best]
    return values[0] if len({value.size for value in values}) == 1 else None


def _candidates(
    name: str,
    others: list[frozenset[str]],
    topic: frozenset[str],
    comparative: Comparative,
    readings: Sequence[Reading],
) -> Iterator[tuple[int, _Value]]:
    wanted = keywords(name)
    for reading in readings:
        page = page_of(reading)
        if not all(key in page.lines_with or key in keywords(page.title) for key in wanted):
            continue
        for excerpt in (Excerpt(reading, page, line) for line in page.lines):
            if excerpt.line.kind == "heading" or not wanted <= excerpt.line.keys | excerpt.implied:
                continue
            for mention in mentions(excerpt.text):
                is_ours = wanted <= mention.about | excerpt.implied
                is_shared = any(other <= mention.about for other in others)
                is_scale = excerpt.text.endswith("out of ", 0, mention.figure.start)
                if is_ours and not (is_shared or is_scale) and (fit := comparative.fit(mention)):
                    yield fit, _Value(name, mention.figure, excerpt, topic & mention.about)


def _alike(first: _Value, second: _Value) -> bool:
    ours, theirs = first.figure, second.figure
    same_money = ours.unit.kind != "money" or ours.unit.name == theirs.unit.name
    same_period = ours.qualifiers.per == theirs.qualifiers.per
    is_alike = ours.unit.kind == theirs.unit.kind and same_money and same_period
    return is_alike and first.topic == second.topic


def _stray_figure(
    text: str,
    comparatives: list[Comparative],
    names: list[Name],
    pairs: list[tuple[_Value, _Value]],
) -> str | None:
    """Each figure must be the difference, or else the value of the thing that it stands with."""
    values = list(dict.fromkeys(value for pair in pairs for value in pair))
    unsaid = values
    for figure in find_figures(text):
        if keywords(figure.text) <= _FRAMING and figure.text.isalpha():
            continue
        gaps = (_GAP_FOLLOWS.fullmatch(text, figure.end, c.start) for c in comparatives)
        gap = next(filter(None, gaps), None)
        if gap or _BY.search(text, 0, figure.start):
            if not any(_is_gap(figure, *pair, bool(gap and gap["ratio"])) for pair in pairs):
                return f"the quoted figures do not differ by {figure.text}"
            continue
        owner = owner_of(text, figure, names)
        meant = [value for value in values if value.name == owner] if owner else unsaid[:1]
        said = [value for value in meant if _states(figure, value.figure)]
        if not said:
            return f"the sources do not give {figure.text} for that"
        unsaid = [value for value in unsaid if value not in said]
    return None


def _states(claimed: Figure, stated: Figure) -> bool:
    unit = stated.unit if claimed.unit == NO_UNIT else claimed.unit
    return agrees(_bare(replace(claimed, unit=unit)), stated)


def _is_gap(claimed: Figure, ours: _Value, theirs: _Value, is_ratio: bool) -> bool:
    unit = ours.figure.unit if claimed.unit.kind in ("", "points") else claimed.unit
    low, high = sorted((ours.size, theirs.size))
    if unit.kind != ours.figure.unit.kind or (is_ratio and low <= 0):
        return False
    gap = high / low if is_ratio else (high - low) / unit.size
    exact = replace(claimed, value=gap, unit=NO_UNIT, qualifiers=Qualifiers())
    return agrees(_bare(replace(claimed, unit=NO_UNIT)), exact)


def _bare(figure: Figure) -> Figure:
    """Only "about" still matters: the word "higher" after a figure is no change over time."""
    return replace(figure, qualifiers=Qualifiers(figure.qualifiers.bound))


def _addition(
    text: str, comparatives: list[Comparative], pairs: list[tuple[_Value, _Value]]
) -> str | None:
    known = _FRAMING.union(
        *map(figure_keys, find_figures(text)),
        *(comparative.words for comparative in comparatives),
        *(excerpt.line.keys | excerpt.implied for excerpt in _lines(pairs)),
    )
    extra = [word for word in text.split() if keywords(word) - known]
    return f"the figures do not show “{' '.join(extra).strip('.,')}”" if extra else None


def _lines(pairs: list[tuple[_Value, _Value]]) -> tuple[Excerpt, ...]:
    return tuple(value.excerpt for pair in pairs for value in pair)


def _figures(pairs: list[tuple[_Value, _Value]]) -> str:
    said = dict.fromkeys(f"{v.figure.text} for {v.name}" for pair in pairs for v in pair)
    return f"the sources give {' and '.join(said)}"
