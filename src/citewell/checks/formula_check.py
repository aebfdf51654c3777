"""Recomputes a derived figure, such as a sum, a share or a growth rate, from quoted inputs."""

from dataclasses import dataclass, replace
from fractions import Fraction

from citewell.checks.agreement import agrees, shown
from citewell.checks.arithmetic import calculate, inputs, show
from citewell.checks.figures import Figure, find_figures
from citewell.checks.finding import Finding, failed
from citewell.checks.grammar import keywords
from citewell.checks.mentions import mentions
from citewell.checks.names import find_names
from citewell.checks.qualifiers import Qualifiers
from citewell.checks.selection import Excerpt, Statement
from citewell.checks.units import PERCENT
from citewell.errors import InputError
from citewell.evidence.claims import Check

NAME = "formula"
# A formula may leave out a scale that its inputs share: "2.5 + 1.5" for millions.
_SCALES = (1, 10**3, 10**6, 10**9, 10**12)


@dataclass(frozen=True)
class Input:
    figure: Figure
    excerpt: Excerpt
    year: int | None


def check_formula(formula: str, statement: Statement) -> tuple[Finding, str]:
    """Also gives the claim without the derived figure, which is what the source must back."""
    try:
        result, needed = calculate(formula), inputs(formula)
    except InputError as error:
        reason = str(error).rstrip(".")
        return failed(NAME, "unsupported", reason[0].lower() + reason[1:]), statement.text
    quoted = _quoted(statement)
    scale = max(_SCALES, key=lambda s: sum(bool(_find(value, s, quoted)) for value in needed))
    used = [found for value in needed if (found := _find(value, scale, quoted))]
    years = {item.year for item in quoted if item.year}
    spans = {later - earlier for later in years for earlier in years}
    lacking = [v for v in needed if not _find(v, scale, quoted) and v not in spans]
    if lacking or not used:
        what = show(lacking[0]) if lacking else "any input"
        return failed(
            NAME, "unsupported", f"the quotes do not give {what} of the formula"
        ), statement.text
    excerpts = tuple(item.excerpt for item in used)
    derived = next((f for f in statement.figures if _is_result(f, result, scale)), None)
    if derived is None:
        reason = f"the formula gives {show(result, 6)}, which the claim does not state"
        return failed(NAME, "unsupported", reason, *excerpts), statement.text
    if derived.qualifiers.trend * _direction(result, used) < 0:
        reason = f"the quoted figures change by {shown(derived)} in the other direction"
        return failed(NAME, "contradicted", reason, *excerpts), _without(derived, statement.text)
    if stray := _not_about(statement, used):
        reason = f"the formula's inputs are not those of {stray}"
        return failed(NAME, "partial", reason, *excerpts), _without(derived, statement.text)
    check = Check(NAME, "passed", f"{shown(derived)} was recomputed as {formula}")
    return Finding(check, excerpts), _without(derived, statement.text)


def _quoted(statement: Statement) -> list[Input]:
    excerpts = [e for e in statement.candidates if e.pointed] or statement.candidates
    found = []
    for excerpt in excerpts:
        years = {str(f.readings[0][0]) for f in find_figures(excerpt.text) if f.kind == "date"}
        for mention in mentions(excerpt.text):
            own = [int(year) for year in years & mention.about if year.isdigit()]
            found.append(Input(mention.figure, excerpt, own[0] if len(own) == 1 else None))
    return found


def _find(value: Fraction, scale: int, quoted: list[Input]) -> Input | None:
    for item in quoted:
        amount = item.figure.value
        forms = (value, value * (100 if item.figure.unit == PERCENT else scale))
        if amount is not None and abs(amount) in forms:
            return item
    return None


def _is_result(figure: Figure, result: Fraction, scale: int) -> bool:
    values = (result, result * (100 if figure.unit == PERCENT else scale))
    exact = replace(figure, step=Fraction(1), qualifiers=Qualifiers())
    signed = not figure.qualifiers.trend
    return figure.kind == "amount" and any(
        agrees(figure, replace(exact, value=value if signed else abs(value))) for value in values
    )


def _not_about(statement: Statement, used: list[Input]) -> str | None:
    """A name of the claim that the source has, but not where the inputs are."""
    elsewhere = statement.covered_by(statement.candidates) - statement.covered_by(
        item.excerpt for item in used
    )
    names = find_names(statement.text, openers=True)
    return next((name.text for name in names if keywords(name.text) <= elsewhere), None)


def _direction(result: Fraction, used: list[Input]) -> int:
    """1 if the inputs rise, -1 if they fall, 0 if there is no telling."""
    order = {"from": 1, "to": 2}
    series = {i.year or order.get(i.figure.qualifiers.role, 0): i.figure.value or 0 for i in used}
    if len(series) == 2 and 0 not in series:
        return 1 if series[max(series)] > series[min(series)] else -1
    return -1 if result < 0 else 0


def _without(figure: Figure, text: str) -> str:
    start = figure.start - len(figure.qualifiers.wording)
    return f"{text[:start]}some{text[figure.end :]}"
