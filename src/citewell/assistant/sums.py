"""Arithmetic as a source, and the check of a sentence that reports it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from citewell.checks.agreement import agrees
from citewell.checks.arithmetic import calculate, inputs, show
from citewell.checks.figures import Figure, find_figures
from citewell.checks.grammar import is_negated, keywords
from citewell.checks.mentions import figure_keys
from citewell.checks.qualifiers import Qualifiers
from citewell.checks.units import PERCENT
from citewell.errors import InputError
from citewell.evidence.claims import Check, Claim
from citewell.evidence.sources import Document, Reading, Snapshot
from citewell.evidence.text import capitalised

READER = "calculator"

_SPOKEN = [
    (re.compile(words, re.IGNORECASE), sign)
    for words, sign in (
        (r"\bplus\b", "+"),
        (r"\bminus\b|(?<= )–(?= )", "-"),
        (r"\btimes\b|\bmultiplied by\b|(?<=\d) ?x ?(?=\d)", "*"),
        (r"\bdivided by\b", "/"),
        (r"\b(?:raised )?to the power of\b", "**"),
        (r" ?(?:%|\bper ?cent) of\b", "% *"),
        (r"\bsquared\b", "** 2"),
        (r"\b(?:the )?square root of ([\d,.]*\d)", r"\1 ** 0.5"),
    )
]
_FORMULA = re.compile(r"[-−(]*[$€£]?\d[\d\s.,%$€£()]*(?:[-+*/×÷−^]+[\s($€£-]*\d[\d\s.,%()]*)+")
_EQUALS = re.compile(r"\s*(?:=|≈|is equal to|equals|is|gives|makes|comes to)\s*")
_ASKS_HOW_MUCH = re.compile(r"^(?:and |so )?(?:what|how much)(?:['’]s| \w+) ", re.IGNORECASE)
_FRAMING = keywords(
    """result answer total sum product equal come give make exactly approximately roughly
    calculation calculated value amount get rounded decimal place altogether"""
)
_SHARING = keywords("each person everyone per head pay owe share cost split")


def calculation(formula: str) -> Reading:
    """Raises InputError for what is no arithmetic."""
    text = f"{formula} = {show(calculate(formula))}"
    document = Document(Snapshot(text, READER), "Calculation")
    return Reading.of(document, f"calculator:{''.join(formula.split())}", "tool")


def formula_of(reading: Reading) -> str:
    return reading.snapshot.text.rpartition(" = ")[0]


def split_formula(text: str) -> tuple[str, str, str] | None:
    """The sum that a text spells out, as in "17 times 23", with the words before and after it."""
    for words, sign in _SPOKEN:
        text = words.sub(sign, text)
    match = _FORMULA.search(text)
    formula = match[0].rstrip(" .,") if match else ""
    try:
        calculate(formula)
    except InputError:
        return None
    before, _, after = text.partition(formula)
    return before, formula, after


def stated_formula(sentence: str) -> str | None:
    """The sum in a sentence that does no more than give its result: "17 times 23 is 391"."""
    before, formula, after = split_formula(sentence) or ("", "", "")
    equals, figures = _EQUALS.match(after), find_figures(after)
    if not equals or len(figures) != 1 or is_negated(sentence):
        return None
    rest = keywords(f"{before} {after}") - figure_keys(figures[0])
    return formula if rest <= _FRAMING else None


def check_result(sentence: str, reading: Reading) -> Claim:
    """For a sentence of which `stated_formula` gave the reading's formula."""
    result = calculate(formula_of(reading))
    if _is(find_figures(sentence)[-1], result):
        return _claim(sentence, reading, Check("formula", "passed", "code did the sum"))
    reason = f"{formula_of(reading)} is {show(result)}"
    return _claim(sentence, reading, Check("formula", "failed", reason, "contradicted"))


def check_answer(
    sentence: str, reading: Reading, message: str, earlier: Sequence[Reading]
) -> Claim | None:
    """Backs "The tip is $12" if the user gave the figures, and the words, of the sum."""
    formula, figures = formula_of(reading), find_figures(sentence)
    given = [figure.value for figure in find_figures(message)]
    given += [calculate(formula_of(other)) for other in earlier if other is not reading]
    results = [figure for figure in figures if _is(figure, calculate(formula))]
    if not results or is_negated(sentence) or split_formula(sentence):
        return None
    needed = [*inputs(formula), *(f.value for f in figures if f not in results)]
    # A share of 15% is also 0.15, and adding it is 1.15.
    known = {v for value in given if value is not None for v in _forms(value)}
    words = keywords(sentence).difference(*map(figure_keys, figures))
    if set(needed) <= known and words <= keywords(message) | _FRAMING | _SHARING:
        check = Check("formula", "passed", "code did the sum, with the figures that you gave")
        return _claim(sentence, reading, check)
    return None


def spelled_out(sentence: str, message: str, done: Sequence[Reading]) -> str:
    """A bare result, "The total is £15.50", as a statement on what the message asked about."""
    figures = find_figures(sentence)
    if len(figures) != 1 or not keywords(sentence) - figure_keys(figures[0]) <= _FRAMING:
        return sentence
    if is_negated(sentence) or not any(_is(figures[0], calculate(formula_of(r))) for r in done):
        return sentence
    asked = _ASKS_HOW_MUCH.sub("", message).rstrip("?. ")
    return f"{capitalised(asked)} comes to {figures[0].text}."


def _forms(value: Fraction) -> tuple[Fraction, ...]:
    return value, value / 100, 1 + value / 100, 1 - value / 100


def _is(figure: Figure, result: Fraction) -> bool:
    """Exactly, unless decimals are cut short or the sentence says "about"."""
    if figure.value is None:
        return False
    stated = replace(figure, kind="amount", qualifiers=Qualifiers(figure.qualifiers.bound))
    for value in (result, result * 100) if figure.unit == PERCENT else (result,):
        exact = replace(stated, value=value, qualifiers=Qualifiers())
        is_rounded = abs(value - figure.value) <= figure.step / 2 or figure.qualifiers.bound
        if is_rounded and agrees(stated, exact):
            return True
    return False


def _claim(sentence: str, reading: Reading, check: Check) -> Claim:
    quote = reading.quote(0, len(reading.snapshot.text))
    claim = Claim(text=sentence, cites=(quote.source,), quotes=(quote,))
    return replace(claim, formula=formula_of(reading)).with_checks([check])
