"""Finds quotes from different sources that cannot both be right.

A false conflict costs a reader more than a missed one, so both sentences must have the same
subject and say nearly the same, apart from the one point on which they differ.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product

from citewell.checks.agreement import agrees, excludes, shown
from citewell.checks.distortion import differing_measures, is_hedged
from citewell.checks.figures import find_figures
from citewell.checks.grammar import clauses_of, is_negated, keywords, subject_of
from citewell.checks.language import language_of
from citewell.checks.mentions import Mention, figure_keys, mentions
from citewell.checks.names import find_names
from citewell.checks.selection import Excerpt
from citewell.checks.subjects import excerpts_of, same_subject
from citewell.evidence.report import Conflict
from citewell.evidence.sources import Quote, Reading
from citewell.inference.entailment import Entailment

_ATTRIBUTION = re.compile(
    r"^According to [^,]+, |,? according to [^,.]+|, (?:[\w'’]+ ){1,4}(?:said|says|reported)(?=\.)"
)
# Words that two honest accounts of one fact may have or lack.
_FILLER = keywords(
    """total now currently today overall altogether officially just only exactly approximately
    people person stand measure number reach come amount figure worth firm company"""
)
_SYNONYMS = {
    key: group[0]
    for group in (
        sorted(keywords(line))
        for line in (
            "founded established formed",
            "employs employees staff workers workforce",
            "long length",
            "tall high height",
            "deep depth",
            "costs price priced",
            "population inhabitants residents",
            "released launched",
            "completed finished",
            "began started",
            "based headquartered headquarters",
            "revenue sales turnover",
        )
    )
    for key in group
}
# What these lead to is one name only: a firm sells in many places, but is based in one.
_ONE_NAME = re.compile(
    r"(?:(?:born|died|founded|established|headquartered|based|buried) (?:in|at)"
    r"|(?:founded|directed|designed|written|owned|run|led|acquired|built|invented|managed) by"
    r"|(?:capital|CEO|chief executive|owner|author|director|president|mayor)"
    r"(?: of [^,]+)? (?:is|was)) (?:the )?$"
)
_NEGATIONS = keywords("not no never cannot none doesn didn isn wasn aren weren")
_MOST_EXTRA = 2
_SURE = 0.97
_MOST_JUDGED = 20


def find_conflicts(
    quotes: Sequence[Quote], readings: Mapping[str, Reading], entailment: Entailment | None
) -> list[Conflict]:
    """Figures, dates, names and plain denials are compared by rule, the rest by `entailment`."""
    conflicts: dict[tuple[Quote, Quote], str] = {}
    unsettled = []
    for pair, first, second in _related_sentences(quotes, readings):
        if (
            reason := _by_figure(first, second)
            or _by_name(first, second)
            or _by_denial(first, second)
        ):
            conflicts.setdefault(pair, reason)
        elif entailment and _differ_in_a_word(first, second):
            unsettled.append((pair, first.text, second.text))
    for pair, ours, theirs in unsettled[:_MOST_JUDGED]:
        if entailment and _by_model(ours, theirs, entailment):
            conflicts.setdefault(pair, "The sources contradict each other.")
    return [Conflict(reason, pair) for pair, reason in conflicts.items()]


def _related_sentences(
    quotes: Sequence[Quote], readings: Mapping[str, Reading]
) -> Iterator[tuple[tuple[Quote, Quote], Excerpt, Excerpt]]:
    distinct = {quote.text: quote for quote in reversed(quotes) if quote.source in readings}
    keys = {quote: _plain(keywords(quote.text)) for quote in reversed(distinct.values())}
    for ours, theirs in combinations(keys, 2):
        if ours.source != theirs.source and _may_relate(keys[ours], keys[theirs]):
            sides = (excerpts_of(quote, readings[quote.source]) for quote in (ours, theirs))
            yield from (((ours, theirs), first, second) for first, second in product(*sides))


def _may_relate(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """A first filter, by words alone. "It employs 400" has only one to share."""
    shortest = min(sum(key.isalpha() for key in keys) for keys in (ours, theirs))
    return len(ours & theirs) >= (1 if shortest <= 2 else 2)


def _by_figure(first: Excerpt, second: Excerpt) -> str | None:
    if not _both_affirm(first, second):
        return None
    ours, theirs = _mentions(first), _mentions(second)
    for a, b in product(ours, theirs):
        if a.figure.incidental or not excludes(a.figure, b.figure):
            continue
        repeated = any(agrees(a.figure, other.figure) for other in theirs) or any(
            agrees(b.figure, other.figure) for other in ours
        )
        if not repeated and _same_matter(a, first, b, second) and _same_footing(first, second):
            return f"One source says {shown(a.figure)}, the other {shown(b.figure)}."
    return None


def _mentions(excerpt: Excerpt) -> list[Mention]:
    clauses = clauses_of(_ATTRIBUTION.sub("", excerpt.text))
    return [mention for clause in clauses for mention in mentions(clause)]


def _same_matter(a: Mention, first: Excerpt, b: Mention, second: Excerpt) -> bool:
    if a.figure.kind == "label" and a.figure.text in subject_of(first.text):
        return False
    ours, theirs = _plain(a.about), _plain(b.about)
    only_ours = ours - theirs - _plain(second.implied)
    only_theirs = theirs - ours - _plain(first.implied)
    if not ours & theirs or (only_ours & _telling(first)) or (only_theirs & _telling(second)):
        return False
    # One sentence may say a little more, but if each has words of its own, they are two facts.
    return not (only_ours and only_theirs) and len(only_ours | only_theirs) <= _MOST_EXTRA


def _telling(excerpt: Excerpt) -> frozenset[str]:
    """Names, years and versions, any of which can make a fact another fact."""
    names = [keywords(name.text) for name in find_names(excerpt.text)]
    figures = [figure_keys(f) for f in find_figures(excerpt.text) if f.kind != "amount"]
    return frozenset().union(*names, *figures)


def _by_name(first: Excerpt, second: Excerpt) -> str | None:
    for (lead, ours), (other_lead, theirs) in product(_only_names(first), _only_names(second)):
        # "Born in Lyon" and "born in France" agree if either page has the other's word.
        known = _mentioned(ours, second) or _mentioned(theirs, first)
        alike = lead == other_lead and _alike(first, second, keywords(f"{ours} {theirs}"))
        if alike and not known and _both_affirm(first, second) and _same_footing(first, second):
            return f"One source says {ours}, the other {theirs}."
    return None


def _only_names(excerpt: Excerpt) -> Iterator[tuple[frozenset[str], str]]:
    """The names after words such as "born in", with those words."""
    for name in find_names(excerpt.text):
        if lead := _ONE_NAME.search(excerpt.text, 0, name.start):
            yield _plain(keywords(lead[0])), name.text


def _mentioned(name: str, excerpt: Excerpt) -> bool:
    return any(word in excerpt.page.text for word in name.split())


def _by_denial(first: Excerpt, second: Excerpt) -> str | None:
    opposed = is_negated(first.text) != is_negated(second.text)
    if opposed and _alike(first, second, _NEGATIONS) and _same_footing(first, second):
        return "One source denies what the other says."
    return None


def _alike(first: Excerpt, second: Excerpt, apart_from: frozenset[str]) -> bool:
    ours, theirs = (keywords(_ATTRIBUTION.sub("", side.text)) for side in (first, second))
    ours, theirs = _plain(ours - apart_from), _plain(theirs - apart_from)
    differing = (ours - theirs - second.implied) | (theirs - ours - first.implied)
    return bool(ours & theirs) and not differing


def _differ_in_a_word(first: Excerpt, second: Excerpt) -> bool:
    ours, theirs = _plain(first.line.keys), _plain(second.line.keys)
    differing = ours ^ theirs
    if differing & (_telling(first) | _telling(second)) or any(k[0].isdigit() for k in differing):
        return False
    return 0 < len(differing) <= len(ours & theirs) and _same_footing(first, second)


def _by_model(first: str, second: str, model: Entailment) -> bool:
    known = all(model.knows(language_of(text) or "en") for text in (first, second))
    both_ways = ((first, second), (second, first))
    return known and all(model.judge(*pair).contradiction >= _SURE for pair in both_ways)


def _both_affirm(first: Excerpt, second: Excerpt) -> bool:
    return not (is_negated(first.text) or is_negated(second.text))


def _same_footing(first: Excerpt, second: Excerpt) -> bool:
    """A forecast does not conflict with an outcome, nor a gross figure with a net one."""
    return (
        is_hedged(first.text) == is_hedged(second.text)
        and not differing_measures(first.text, second.text)
        and same_subject(first, second)
    )


def _plain(keys: frozenset[str]) -> frozenset[str]:
    return frozenset(_SYNONYMS.get(key, key) for key in keys - _FILLER)
