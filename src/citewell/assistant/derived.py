"""Checks a sentence whose figure a model worked out from those of the sources.

A right sum is not enough: "An adult return costs £27.75" must not pass by 18.50 + 9.25.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from citewell.checks.agreement import agrees, comparable
from citewell.checks.arithmetic import MAX_FORMULA, calculate, inputs, show
from citewell.checks.checker import Checker, resolve
from citewell.checks.figures import Figure, find_figures
from citewell.checks.grammar import keywords
from citewell.checks.mentions import Mention, mentions
from citewell.checks.qualifiers import Qualifiers
from citewell.checks.units import NO_UNIT
from citewell.evidence.claims import Check, Claim
from citewell.evidence.sources import Reading

# As a percentage, and in the thousands or millions that a formula may leave out.
_SCALES = (1, 100, 10**3, 10**6, 10**9, 10**12)
_CHANGE = "change"
_EACH = re.compile(r"\b(?:each|every|apiece|per)\b|\d (?:for )?(?:an?|one)\b", re.IGNORECASE)
_IN_ALL = re.compile(r",? (?:in total|in all|a total of|(?:al)?together)\b")
# The words by which a sentence says what was done. A product, as of a share, has none.
_SAID_BY = {
    "+": r"and|plus|with|total\w*|(?:al)?together|combined|sum|both|all|overall",
    "-−": r"than|more|less|fewer|differ\w+|gap|minus|leav\w+|left|remain\w*|sav\w+|extra|change",
    "/÷": r"per|each|average\w*|mean|times|twice|ratio|percent|change",
}


def may_be_derived(checked: Claim) -> bool:
    """No formula overrules a source. But the price of one pass does not refute that of two."""
    if checked.verdict != "contradicted":
        return True
    quoted = (count for quote in checked.quotes for count in _counts(quote.text))
    return any((count.value or 0) > 1 for count in _counts(checked.text)) and not any(quoted)


def check_derived(
    text: str, formula: str, readings: Sequence[Reading], checker: Checker, context: str
) -> Claim | None:
    """Blocking. The claim, if it says what its figure is made of and the sources back that."""
    result = next((m for m in mentions(text) if _is_result(m.figure, formula)), None)
    if result is None:
        return None
    statement = resolve(text, context, readings)
    stated = [
        (mention, excerpt.text)
        for excerpt in statement.candidates
        for mention in mentions(excerpt.text)
        if comparable(result.figure, mention.figure)
    ]
    if (bare := _without_inputs(text, result, [mention for mention, _ in stated])) != text:
        found = check_derived(bare, formula, readings, checker, context)
        return replace(found, text=text) if found else None
    itemised = _itemised(text, formula, result, [mention for mention, _ in stated])
    if not (itemised or _says_how(text, formula, result, stated)):
        return None
    wording, worked = itemised or (text, formula)
    if itemised and len(prices := set(worked.split("+"))) == 1:
        # Without its count, "The passes cost £18" is at odds with £9 a pass. So £9 is checked.
        total = result.figure.text
        one = wording.replace(total, re.sub(r"\d[\d,.]*", prices.pop(), total))
        if _EACH.search(text):
            return None
        claim = checker.check(_IN_ALL.sub("", one), readings, context=context)
        done = Check("formula", "passed", f"{total} was recomputed as {worked}")
        claim = claim.with_checks([*claim.checks, done])
    else:
        claim = checker.check(wording, readings, context=context, formula=worked)
    return replace(claim, text=text, formula=formula) if claim.verdict == "supported" else None


def _is_result(figure: Figure, formula: str) -> bool:
    if figure.kind != "amount" or figure.value is None:
        return False
    claimed = replace(figure, value=abs(figure.value))
    exact = (abs(calculate(formula)) * scale for scale in _SCALES)
    return any(agrees(claimed, replace(figure, value=v, qualifiers=Qualifiers())) for v in exact)


def _without_inputs(text: str, result: Mention, stated: list[Mention]) -> str:
    """Takes "(£3)" out of "plus shoe hire (£3)", if that is the source's figure for it."""

    def checked(item: re.Match[str]) -> str:
        words, figures = keywords(item[1]), find_figures(item[2])
        if [figure.text for figure in figures] != [item[2]] or item[2] == result.figure.text:
            return item[0]
        fit = max((len(words & m.about) for m in stated), default=0)
        meant = (m.figure for m in stated if len(words & m.about) == fit)
        return item[1] if fit and any(agrees(figures[0], f) for f in meant) else item[0]

    return re.sub(r"([^()]{1,200}) \(([^()]+)\)", checked, text)


def _says_how(text: str, formula: str, result: Mention, stated: list[tuple[Mention, str]]) -> bool:
    """`stated` are the sources' figures of the result's kind, each with its sentence."""
    fits = [result.about & mention.about for mention, _ in stated]
    if not any(fits):
        return True
    rival, sentence = stated[fits.index(max(fits, key=len))]
    # Words that the source uses for its own figure do not mark another.
    added = _words(text, result.figure) - _words(sentence, rival.figure)
    done = [signs for signs in _SAID_BY if any(sign in formula for sign in signs)]
    said = [signs for signs in done if any(re.fullmatch(_SAID_BY[signs], w) for w in added)]
    if said == ["+"]:
        named = _named(result, formula, [mention for mention, _ in stated])
        is_plain_total = not any(named.values()) and rival.figure.value in named
        return "each" not in added and (all(named.values()) or is_plain_total)
    return bool(said) if done else not result.about <= rival.about


def _named(result: Mention, formula: str, stated: list[Mention]) -> dict[Fraction, bool]:
    """For each input, whether the result's clause has a word that tells it from the others."""
    wanted = {value * scale for value in inputs(formula) for scale in _SCALES}
    about = {m.figure.value: m.about for m in reversed(stated) if m.figure.value in wanted}
    shared = frozenset.intersection(*about.values()) if len(about) > 1 else frozenset()
    return {value: bool(result.about & own - shared) for value, own in about.items() if value}


def _words(sentence: str, figure: Figure) -> set[str]:
    found = set(re.findall(r"[a-z]+", sentence.lower().replace("%", " percent")))
    return found | {_CHANGE} if figure.qualifiers.role == "by" else found


def _counts(text: str) -> list[Figure]:
    counting = (_as_count(f, text) for f in find_figures(text) if f.qualifiers.counted)
    return [figure for figure in counting if figure.unit == NO_UNIT]


def _as_count(figure: Figure, text: str) -> Figure:
    """Reads "two day passes" as two passes, but not "a two day pass" or "two-day passes"."""
    plural = re.compile(r"(\w+) [a-z]+(?<!s) [a-z]+[^s\W]s\b").match(text, figure.start)
    if figure.unit.kind != "time" or not plural:
        return figure
    return replace(figure, end=plural.end(1), unit=NO_UNIT)


def _itemised(
    text: str, formula: str, result: Mention, stated: list[Mention]
) -> tuple[str, str] | None:
    """For "Two adult returns cost £37": the sentence without its counts, and 18.5 + 18.5.

    No source gives the counts. Code pairs each with its price, since a model may cross them.
    """
    counts = _counts(text)
    if result.figure.unit.kind != "money" or not counts:
        return None
    items = []
    for count in reversed(counts):
        noun, counted = keywords(text[count.end :].split()[0]), count.qualifiers.counted
        fits = [(len(counted & m.about), m.figure.value) for m in stated if noun <= m.about]
        prices = {value for fit, value in fits if fit == max(fit for fit, _ in fits)}
        price, times = prices.pop() if len(prices) == 1 else None, count.value or 0
        if count.kind != "amount" or price is None or times not in range(1, MAX_FORMULA):
            continue
        items += [price] * int(times)
        text = f"{text[: count.start]}{'the' if count.start else 'The'}{text[count.end :]}"
    # "Two adults and a child" has an item with no count.
    others = {v for v, is_named in _named(result, formula, stated).items() if is_named} - {*items}
    if len(items) == len(set(items)) or sum([*items, *others]) != calculate(formula):
        return None
    return text, "+".join(map(show, sorted([*items, *others])))
