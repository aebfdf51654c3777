"""Exact arithmetic on a formula that someone else wrote. Nothing in it is ever executed."""

import ast
import operator
import re
from collections.abc import Callable, Iterator
from decimal import Context, Decimal
from fractions import Fraction

from citewell.errors import InputError

MAX_FORMULA = 500
_MAX_BITS = 4000
_SIGNS = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-", "^": "**"} | dict.fromkeys("$€£¥"))
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_PERCENTAGE = re.compile(r"(\d+(?:\.\d+)?) ?%")
_DIGITS = Context(prec=40)


def calculate(formula: str) -> Fraction:
    """The value of numbers joined by + - * / ** and brackets. `15%` is 15/100."""
    text, tree = _parse(formula)
    try:
        return _value(tree, text)
    except ZeroDivisionError:
        raise InputError("The formula divides by zero.") from None
    except (ArithmeticError, RecursionError):
        raise InputError("The formula has no result that can be computed.") from None


def inputs(formula: str) -> list[Fraction]:
    """The numbers that a formula takes as given, without their signs.

    Left out are those of the method: the 100 of a percentage, the 1 of `new / old - 1` and the 3
    of a mean of three.
    """
    text, tree = _parse(formula)
    return list(_inputs(tree, text))


def show(value: Fraction, digits: int = 12) -> str:
    """A value as people write it, to so many significant digits. Whole numbers are exact."""
    if value.denominator == 1:
        return f"{value.numerator:,}"
    return f"{Context(prec=digits).normalize(_decimal(value)):,f}"


def _parse(formula: str) -> tuple[str, ast.expr]:
    if len(formula) > MAX_FORMULA:
        raise InputError(f"The formula is longer than {MAX_FORMULA} characters.")
    text = _THOUSANDS.sub("", " ".join(formula.translate(_SIGNS).split()))
    text = _PERCENTAGE.sub(r"(\1/100)", text)
    try:
        return text, ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise _not_arithmetic() from None


def _value(node: ast.expr, text: str) -> Fraction:
    match node:
        case ast.Constant():
            # From the digits as written, since 0.1 as a float is not a tenth.
            written = ast.get_source_segment(text, node) or ""
            if re.fullmatch(r"[\d.]*\d\.?(?:[eE][+-]?\d{1,3})?", written):
                return Fraction(written)
        case ast.UnaryOp(op=ast.USub()):
            return -_value(node.operand, text)
        case ast.UnaryOp(op=ast.UAdd()):
            return _value(node.operand, text)
        case ast.BinOp() if type(node.op) in _OPERATORS:
            result = _OPERATORS[type(node.op)](_value(node.left, text), _value(node.right, text))
            if _bits(result) > _MAX_BITS:
                raise OverflowError
            return result
    raise _not_arithmetic()


def _inputs(node: ast.expr, text: str) -> Iterator[Fraction]:
    if isinstance(node, ast.UnaryOp):
        yield from _inputs(node.operand, text)
    elif not isinstance(node, ast.BinOp):
        yield _value(node, text)
    else:
        for side, other in ((node.left, node.right), (node.right, node.left)):
            if not (isinstance(side, ast.Constant) and _is_method(_value(side, text), node, other)):
                yield from _inputs(side, text)


def _is_method(value: Fraction, node: ast.BinOp, other: ast.expr) -> bool:
    if isinstance(node.op, ast.Add | ast.Sub):
        return (
            value == 1 and isinstance(other, ast.BinOp) and isinstance(other.op, ast.Div | ast.Pow)
        )
    summands = 1 + sum(isinstance(part, ast.Add) for part in ast.walk(other))
    is_mean = isinstance(node.op, ast.Div) and other is node.left and value == summands
    return not isinstance(node.op, ast.Pow) and (is_mean or value in (1, 100, 10**3, 10**6, 10**9))


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if exponent.denominator == 1 and _bits(base) * abs(exponent) <= _MAX_BITS:
        return base**exponent.numerator
    result = _DIGITS.power(_decimal(base), _decimal(exponent))
    if not result.is_finite() or abs(result.adjusted()) > _MAX_BITS // 4:
        raise OverflowError
    return Fraction(result)


def _decimal(value: Fraction) -> Decimal:
    return _DIGITS.divide(Decimal(value.numerator), Decimal(value.denominator))


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _not_arithmetic() -> InputError:
    return InputError("A formula may hold only numbers, brackets and + - * / **.")


_OPERATORS: dict[type, Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: _power,
}
