from fractions import Fraction

import pytest

from citewell.checks.arithmetic import calculate, inputs, show
from citewell.errors import InputError


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("0.1 + 0.2", Fraction(3, 10)),
        ("(150 − 120) ÷ 120 × 100", 25),
        ("$1,200 * 15%", 180),
        ("-2 ** 3", -8),
        ("16 ^ 0.5", 4),
    ],
)
def test_is_exact(formula, value):
    assert calculate(formula) == value


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("1 / 0", "divides by zero"),
        ("9 ** 9 ** 9", "no result"),
        ("(-8) ** 0.5", "no result"),
        ("len('a')", "only numbers"),
        ("True + 1", "only numbers"),
        ("", "only numbers"),
        ("1+" * 400, "longer than"),
    ],
)
def test_refuses_what_is_not_plain_arithmetic(formula, message):
    with pytest.raises(InputError, match=message):
        calculate(formula)


def test_the_numbers_of_the_method_are_not_inputs():
    assert inputs("(97 / 84 - 1) * 100") == [97, 84]
    assert inputs("(4 + 5 + 9) / 3") == [4, 5, 9]
    assert inputs("412 + 100") == [412, 100]


def test_shows_values_as_people_write_them():
    assert (show(Fraction(1234567)), show(Fraction(2, 3), 3)) == ("1,234,567", "0.667")
