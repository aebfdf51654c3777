"""Answers "Which is hotter?" by code: with a ranking, or else with what there is on each side."""

import re
from collections.abc import Iterator, Sequence

from citewell.assistant.quoting import word_for_word
from citewell.checks.comparatives import find_comparatives
from citewell.checks.comparison import check_comparison
from citewell.checks.finding import Finding
from citewell.checks.grammar import keywords
from citewell.checks.mentions import mentions
from citewell.checks.pages import page_of
from citewell.checks.premise import quotes_of
from citewell.evidence.claims import Claim
from citewell.evidence.sources import Reading

_MOST_RANKED = 20
_MOST_A_SIDE = 3
_DEGREE = re.compile(
    r"\b(?:(?:only|just|very) )?(?:slightly|(?:a )?(?:little bit|little|bit)|(?<!so )far|much|"
    r"considerably|significantly|noticeably)\b ?"
)


def rank(
    predicate: str, things: Sequence[str], needed: int, readings: Sequence[Reading]
) -> list[Claim]:
    """Blocking. Which of the things "is hotter", by their figures alone, and then those figures.

    Past the first `needed`, a thing that has no such figure is left out.
    """
    for sentence in _rankings(predicate, things[:_MOST_RANKED], needed, readings):
        finding = check_comparison(sentence, readings, things)
        # It quotes two lines for each rival, and passes over one that has no figure.
        if (
            finding
            and finding.check.outcome == "passed"
            and len(finding.excerpts) / 2 >= needed - 1
        ):
            claim = with_finding(sentence, finding)
            titles = {reading.source.id: reading.source.title for reading in readings}
            owners = (_owner(quote.text, titles[quote.source], things) for quote in claim.quotes)
            return [claim, *map(word_for_word, claim.quotes, owners)]
    return []


def _owner(sentence: str, title: str, things: Sequence[str]) -> str:
    """Whose figure it is, if only the title of its source says so."""
    named = [thing for thing in things if keywords(thing) <= keywords(f"{sentence} {title}")]
    return named[0] if len(named) == 1 else ""


def _rankings(
    predicate: str, things: Sequence[str], needed: int, readings: Sequence[Reading]
) -> Iterator[str]:
    if any(comparative.is_superlative for comparative in find_comparatives(predicate)):
        yield from (f"{thing} {predicate}." for thing in things)
    elif len(things) > 1:
        # "Has the cheaper pass" becomes "has a cheaper pass than".
        is_one = predicate.startswith("ha") and not re.search(r"[^s]s$", predicate)
        article = " an " if re.search(" the [aeiou]", predicate) else " a "
        predicate = predicate.replace(" the ", article if is_one else " ", 1)
        pairs = {thing: f"{things[0]} {predicate} than {thing}." for thing in things[needed:]}
        sides = [*things[:needed], *(t for t in pairs if check_comparison(pairs[t], readings))]
        for side in sides:
            *others, last = (other for other in sides if other != side)
            yield f"{side} {predicate} than {', '.join(others)}{' and ' * bool(others)}{last}."


def side_by_side(
    predicate: str, things: Sequence[str], needed: int, readings: Sequence[Reading]
) -> list[Claim]:
    """Blocking. The figures of each thing, if as many as `needed` have any."""
    figures = [_figures_of(thing, predicate, readings) for thing in things[:_MOST_RANKED]]
    return (
        [claim for some in figures for claim in some] if sum(map(bool, figures)) >= needed else []
    )


def _figures_of(thing: str, predicate: str, readings: Sequence[Reading]) -> list[Claim]:
    """The sentences that give the thing a figure of the kind that is compared."""
    comparatives, topic = find_comparatives(predicate), keywords(predicate)
    found = (
        word_for_word(reading.quote(line.start, line.end), about=thing)
        for reading in readings
        for line in page_of(reading).lines
        if keywords(thing) <= line.keys | line.implied
        and any(
            any(c.fit(mention) for c in comparatives) if comparatives else topic & line.keys
            for mention in mentions(line.text)
        )
    )
    return list(found)[:_MOST_A_SIDE]


def with_finding(text: str, finding: Finding) -> Claim:
    return Claim(text=text).with_quotes(quotes_of(finding.excerpts)).with_checks([finding.check])


def without_degree(text: str) -> str | None:
    """Figures show "warmer", but not "only slightly". None if such words cannot be taken out."""
    starts = {comparative.start for comparative in find_comparatives(text)}
    plain = _DEGREE.sub(lambda match: "" if match.end() in starts else match[0], text)
    return None if _DEGREE.search(plain) else plain
