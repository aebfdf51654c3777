"""Whether one figure is an honest way to state another."""

from dataclasses import replace
from fractions import Fraction

from citewell.checks.dates import Parts
from citewell.checks.figures import Figure
from citewell.checks.units import NO_UNIT, ORDINAL, POUND_WEIGHT

# How far rounding may move an amount, as a share of it. These define "honest": they are not fitted.
_ROUNDED = Fraction(5, 100)
_ROUNDED_TO_ZEROS = Fraction(25, 1000)
_ABOUT = Fraction(10, 100)
# "More than 100" is true of 5,000, but such a pair is more likely about two different things.
_BOUND_RATIO = 2

_FLOORS, _CEILINGS = ("over", "at least"), ("under", "at most")


def agrees(claimed: Figure, stated: Figure) -> bool:
    """Whether a source that has `stated` backs `claimed`. It may be more precise, never less."""
    if claimed.kind == "decade":
        return stated.kind in ("date", "decade") and _decade(claimed) == _decade(stated)
    if claimed.kind == stated.kind != "amount":
        return any(_within(a, b) for a in claimed.readings for b in stated.readings)
    if "amount" not in (claimed.kind, stated.kind) or None in (claimed.value, stated.value):
        return False
    if claimed.kind != "amount":
        return claimed.value == stated.value and stated.unit in (NO_UNIT, ORDINAL)
    return _same_sense(claimed, stated) and _amount_agrees(claimed, stated)


def comparable(claimed: Figure, stated: Figure) -> bool:
    """Whether the two are of a sort, so that one could be a wrong version of the other."""
    if stated.incidental or claimed.kind != stated.kind:
        return False
    if claimed.kind == "date":
        return any(a and b for a, b in zip(claimed.readings[0], stated.readings[0], strict=True))
    if claimed.kind == "label":
        # "4.2.0" is a version whatever word stands before it.
        are_versions = min(len(claimed.readings[0]), len(stated.readings[0])) > 2
        return are_versions or claimed.qualifiers.counted == stated.qualifiers.counted
    return claimed.unit.kind == stated.unit.kind or (
        {claimed.unit.kind, stated.unit.kind} == {"share", "points"}
    )


def excludes(claimed: Figure, stated: Figure) -> bool:
    """Whether, said of one thing, both cannot be true. A vaguer figure excludes nothing."""
    if not comparable(claimed, stated) or agrees(claimed, stated) or agrees(stated, claimed):
        return False
    if claimed.kind != "amount":
        pairs = [zip(a, b, strict=False) for a in claimed.readings for b in stated.readings]
        return all(any(None not in (a, b) and a != b for a, b in pair) for pair in pairs)
    ours, theirs = claimed.qualifiers, stated.qualifiers
    amount = _in_unit_of(claimed, stated)
    if amount is None or _differ(ours.per, theirs.per):
        # $90 may well be €80, and $10 a month $120 a year. The same number is a slip.
        return claimed.value == stated.value
    if _differ(ours.role, theirs.role):
        return False
    assert claimed.value is not None
    low, high = (ours, theirs) if claimed.value < amount else (theirs, ours)
    return claimed.value == amount or not (low.bound in _FLOORS or high.bound in _CEILINGS)


def shown(figure: Figure) -> str:
    """The figure with the words that a reader needs to see how it differs from another."""
    found = figure.qualifiers
    return f"{found.wording}{figure.text}" + (f" per {found.per}" if found.per else "")


def _decade(figure: Figure) -> int:
    return (figure.readings[0][0] or 0) // 10


def _within(claimed: Parts, stated: Parts) -> bool:
    padded = (*stated, *[0] * len(claimed))
    return all(part in (None, other) for part, other in zip(claimed, padded, strict=False))


def _differ(first: object, second: object) -> bool:
    return bool(first and second and first != second)


def _same_sense(claimed: Figure, stated: Figure) -> bool:
    ours, theirs = claimed.qualifiers, stated.qualifiers
    if _differ(ours.per, theirs.per) or _differ(ours.role, theirs.role):
        return False
    # What code works out from "from 6 to 4" backs only a claim of a change.
    if stated.incidental and theirs.role == "by" and not ours.trend:
        return False
    if ours.role == "by" and _differ(ours.trend, theirs.trend):
        return False
    if theirs.bound in _CEILINGS:
        return ours.bound not in _FLOORS and (bool(ours.bound) or ours.is_limit)
    if theirs.bound in _FLOORS:
        return ours.bound not in (*_CEILINGS, "nearly")
    return not (
        theirs.bound == "nearly" and ours.bound in _FLOORS and claimed.value == stated.value
    )


def _in_unit_of(claimed: Figure, stated: Figure) -> Fraction | None:
    """The stated amount in the claim's unit, if there is a way to convert it."""
    ours, theirs = claimed.unit, stated.unit
    if stated.value is None:
        return None
    if NO_UNIT in (ours, theirs):
        # A table may give the unit elsewhere, but "300 people" is not 300 litres.
        bare, other = (claimed, theirs) if ours == NO_UNIT else (stated, ours)
        counts = bare.qualifiers.counted and other not in (NO_UNIT, ORDINAL)
        return None if counts and other.kind != "time" else stated.value
    if ours.kind == "mass" and "pound" in stated.text:
        theirs = POUND_WEIGHT
    if theirs.kind == "mass" and "pound" in claimed.text:
        ours = POUND_WEIGHT
    if ours.kind != theirs.kind or (ours.kind == "money" and ours.name != theirs.name):
        return None
    return (stated.value * theirs.size + theirs.zero - ours.zero) / ours.size


def _amount_agrees(claimed: Figure, stated: Figure) -> bool:
    value, amount = claimed.value, _in_unit_of(claimed, stated)
    if value is None or amount is None:
        return False
    if claimed.qualifiers.trend < 0 or stated.qualifiers.trend < 0:
        value, amount = abs(value), abs(amount)
    bound, theirs = claimed.qualifiers.bound, stated.qualifiers.bound
    if value == amount:
        return bool(theirs) or bound not in ("over", "under") or stated.step > 1
    if stated.kind != "amount" or claimed.unit.kind != stated.unit.kind or claimed.unit == ORDINAL:
        return False
    if bound in _FLOORS:
        return value < amount <= value * _BOUND_RATIO
    if bound in _CEILINGS:
        return value / _BOUND_RATIO <= amount < value and bound == "under"
    return _rounds_to(amount, replace(claimed, value=value), converted=claimed.unit != stated.unit)


def _rounds_to(amount: Fraction, claimed: Figure, converted: bool) -> bool:
    assert claimed.value is not None
    value, bound = claimed.value, claimed.qualifiers.bound
    error = abs(amount - value)
    coarse = claimed.step
    while value and value % (coarse * 10) == 0:
        coarse *= 10
    if bound:
        close = error <= max(coarse / 2, abs(amount) * _ROUNDED_TO_ZEROS)
        return close and error <= abs(amount) * _ABOUT and (bound == "about" or amount < value)
    if error <= claimed.step / 2 and error <= abs(amount) * _ROUNDED:
        return True
    rounds_zeros = converted or abs(value) >= 1000
    return rounds_zeros and error <= min(coarse / 2, abs(amount) * _ROUNDED_TO_ZEROS)
