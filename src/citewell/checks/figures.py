"""Finds the figures in a sentence: amounts, dates, times and version numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import Literal

from citewell.checks import qualifiers
from citewell.checks.dates import Parts, blank, find_dates, find_times
from citewell.checks.language import language_of
from citewell.checks.numerals import Numeral, find_numerals
from citewell.checks.qualifiers import Qualifiers
from citewell.checks.units import (
    LETTER_SCALES,
    NO_UNIT,
    ORDINAL,
    ORDINALS,
    PERCENT,
    SCALES,
    UNITS_AFTER,
    UNITS_BEFORE,
    Unit,
    any_of,
)
from citewell.evidence.words import terms

Kind = Literal["amount", "date", "decade", "quarter", "time", "label"]

# Addresses, footnote marks and the numbers of a list's items.
_NO_FIGURE = re.compile(r"\bhttps?://\S+|\[\d{1,3}\]|(?:^|(?<=[:;,] )|(?<=and ))\(?\d\)|^\d\d?\. ")
_DECADE = re.compile(r"\b([12]\d\d0)['’]?s\b")
_QUARTER = re.compile(
    r"\bQ([1-4])\b|\b(?i:(first|second|third|fourth)|([1-4])(?:st|nd|rd|th))[ -][Qq]uarter\b"
)
_THREE_DIGITS = re.compile(r"(?<![\d.,])\d{1,3}[.,]\d{3}(?![.,]?\d)")
_DECIMAL_COMMA = ("de", "es", "fr", "id", "it", "nl", "pl", "pt", "ru", "sv", "tr", "vi")
_YEARS = re.compile(r"(?<![\w.,$€£])([12]\d)(\d\d) ?[-–/] ?(\d\d)(?![\w%-]|[.,]\d)")
_VERSION = re.compile(r"(?<![\w.])(?:v\d+(?:\.\d+)+|(?!\d+(?:\.\d{3})+\b)\d+(?:\.\d+){2,})(?!\w)")
_BEFORE = re.compile(rf"(?:(?<![a-z]){any_of(UNITS_BEFORE)}|[$€£¥]) ?$", re.IGNORECASE)
_AFTER = re.compile(rf"[ -]?({any_of(UNITS_AFTER)})(?:(?<=[%％])|(?![a-z\d²³]))", re.IGNORECASE)
_LETTER_SCALE = re.compile(rf"( ?)({any_of(LETTER_SCALES)})\b(?![-/²³])", re.IGNORECASE)
_MANY = re.compile(r" (?:people|(?!across|plus|towards|this|was|has)[a-z]{3,}s)\b")
_NAMED = re.compile(r"(?:\S [A-Z][\w+#]*|^[A-Z]{2,}|\b(?i:version|release|section|no\.)) #?$|#$")
_RANGE = re.compile(r" ?[-–] ?| to | and | or ")
_HEADER_SCALE = re.compile(
    rf"\b({any_of(SCALES)})s?\b|(?:[$€£¥]|USD|EUR|GBP) ?([mkb])\b|(['’]?000s?)\b", re.IGNORECASE
)
_HEADER_UNIT = re.compile(r"[(,] ?(?:in )?([^(),:]+)\)?:|([$€£¥%])")


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    text: str
    kind: Kind
    # An amount, and the place of its last written digit: 100,000 for "2.5 million".
    value: Fraction | None = None
    step: Fraction = Fraction(1)
    unit: Unit = NO_UNIT
    # The ways to read a date, time or label, largest part first.
    readings: tuple[Parts, ...] = ()
    qualifiers: Qualifiers = Qualifiers()  # noqa: RUF009 (it is frozen)
    # "One" and "first" can back a figure, but are too often mere words to need backing.
    incidental: bool = False


@lru_cache(maxsize=8192)
def find_figures(sentence: str) -> tuple[Figure, ...]:
    rest = _NO_FIGURE.sub(lambda match: "\0" * len(match[0]), sentence)
    if _THREE_DIGITS.search(rest) and language_of(sentence) in _DECIMAL_COMMA:
        rest = _THREE_DIGITS.sub(lambda match: match[0].translate(str.maketrans(".,", ",.")), rest)
    found: list[Figure] = []
    for finder in (_dates, _times, _quarters, _spans_of_years, _versions, _amounts):
        for figure in list(finder(rest)):
            found.append(figure)
            rest = blank(rest, figure.start, figure.end)
    found.sort(key=lambda figure: figure.start)
    return tuple(_qualified(figure, sentence) for figure in found)


def _dates(text: str) -> Iterator[Figure]:
    return (Figure(m.start, m.end, "", "date", readings=m.readings) for m in find_dates(text))


def _times(text: str) -> Iterator[Figure]:
    return (Figure(m.start, m.end, "", "time", readings=m.readings) for m in find_times(text))


def _quarters(text: str) -> Iterator[Figure]:
    for match in _QUARTER.finditer(text):
        number = ORDINALS[match[2].lower()] if match[2] else int(match[1] or match[3])
        yield Figure(*match.span(), "", "quarter", readings=((number,),))


def _spans_of_years(text: str) -> Iterator[Figure]:
    for match in _DECADE.finditer(text):
        yield Figure(*match.span(), "", "decade", readings=((int(match[1]), None, None),))
    for match in _YEARS.finditer(text):
        first, last = int(match[1] + match[2]), int(match[1] + match[3])
        if first < last:
            for year in (first, last):
                yield Figure(*match.span(), "", "date", readings=((year, None, None),))


def _versions(text: str) -> Iterator[Figure]:
    for match in _VERSION.finditer(text):
        yield Figure(*match.span(), "", "label", readings=(_version_parts(match[0]),))


def _version_parts(written: str) -> Parts:
    return tuple(int(part[:30]) for part in written.lstrip("v").split("."))


def _amounts(text: str) -> Iterator[Figure]:
    numerals = list(find_numerals(text))
    figures = [_measured(numeral, text) for numeral in numerals]
    for index in range(len(figures) - 1):
        first, second = figures[index : index + 2]
        if _RANGE.fullmatch(text, first.end, second.start) and not _is_year(first, text):
            figures[index : index + 2] = _as_range(first, second)
    return (_classified(figure, text) for figure in figures if not _is_code(figure, text))


def _measured(numeral: Numeral, text: str) -> Figure:
    """A number with the unit and scale written around it."""
    start, end, scale = numeral.start, numeral.end, 1
    unit = {"rank": ORDINAL, "share": PERCENT}.get(numeral.form, NO_UNIT)
    if sign := _BEFORE.search(text, max(0, start - 6), start):
        start, unit = sign.start(), UNITS_BEFORE[sign[0].strip().lower()]
    letter = _LETTER_SCALE.match(text, end)
    if letter and (sign or _is_scale(letter)):
        end, scale = letter.end(), LETTER_SCALES[letter[2].lower()]
    after = _AFTER.match(text, end) if numeral.form in ("digits", "words") else None
    if after and after[1] != "G":
        named = UNITS_AFTER[after[1].lower().replace("-", " ")]
        if not sign or named.kind == "money":
            end, unit = after.end(), unit if sign and named.name == "USD" else named
    negative = re.search(r"(?:^|[\s(:])([-−]|minus |negative )$", text[max(0, start - 10) : start])
    value = numeral.value * scale * (-1 if negative else 1)
    start -= len(negative[1]) if negative else 0
    incidental = numeral.incidental and end == numeral.end
    figure = Figure(start, end, "", "amount", value, numeral.step * scale, unit)
    return _under_header(replace(figure, incidental=incidental), text)


def _is_scale(letter: re.Match[str]) -> bool:
    """ "412m" is a length, but "2.5m euros" and "3m people" are millions."""
    return not letter[1] and (letter[2] in "kKMB" or bool(_MANY.match(letter.string, letter.end())))


def _under_header(figure: Figure, text: str) -> Figure:
    """In `Revenue ($m): 120`, the column's name gives the unit and the scale."""
    if not text.endswith(": ", 0, figure.start) or figure.value is None:
        return figure
    header = text[: figure.start].rpartition(" | ")[2][-80:]
    scale, unit = 1, figure.unit
    if (found := _HEADER_SCALE.search(header)) and figure.step <= 1:
        scale = (SCALES | LETTER_SCALES).get((found[1] or found[2] or "").lower(), 1000)
        header = header.replace(found[0], "") if found[1] else header
    for match in _HEADER_UNIT.finditer(header):
        written = (match[1] or match[2]).strip().lower()
        for spelling in (written, written[:3], written[:1].strip("abcdefghijklmnopqrstuvwxyz")):
            if unit == NO_UNIT:
                unit = UNITS_AFTER.get(spelling, NO_UNIT)
    return replace(figure, value=figure.value * scale, step=figure.step * scale, unit=unit)


def _as_range(first: Figure, second: Figure) -> list[Figure]:
    """In "$10 to 15 million", each end lends the other what it lacks."""
    assert first.value is not None and second.value is not None
    # "Rose 12% to $145 million" is no range.
    is_mixed = NO_UNIT not in (first.unit, second.unit) and first.unit.kind != second.unit.kind
    if is_mixed or ORDINAL in (first.unit, second.unit):
        return [first, second]
    scale = next((s for s in (10**12, 10**9, 10**6) if s <= second.value and second.step > 1), 1)
    if first.step <= 1 and first.value * scale <= second.value:
        first = replace(first, value=first.value * scale, step=first.step * scale)
    if first.unit == NO_UNIT and not first.incidental:
        first = replace(first, unit=second.unit)
    elif second.unit == NO_UNIT and second.start - first.end == 1:
        second = replace(second, unit=first.unit)
    return [first, second]


def _is_year(figure: Figure, text: str) -> bool:
    return re.fullmatch(r"1\d{3}|20\d\d|2100", text[figure.start : figure.end]) is not None


def _is_code(figure: Figure, text: str) -> bool:
    """Whether the digits are part of a name, as in "5G"."""
    return re.match(r"(?!x\b)[A-Za-z_]", text[figure.end : figure.end + 2]) is not None


def _classified(figure: Figure, text: str) -> Figure:
    """Years and the numbers in names are never rounded. They keep a value, in case they count."""
    written = text[figure.start : figure.end]
    if figure.unit != NO_UNIT or figure.step > 1 or not re.fullmatch(r"\d+(?:\.\d+)?", written):
        return figure
    if _is_year(figure, text):
        return replace(figure, kind="date", readings=((int(written), None, None),))
    before = text[max(0, figure.start - 30) : figure.start]
    if _NAMED.search(before) or ("." in written and re.fullmatch(r"[A-Z]\w+ ", before)):
        return replace(figure, kind="label", readings=(_version_parts(written),))
    return figure


def _qualified(figure: Figure, sentence: str) -> Figure:
    text = sentence[figure.start : figure.end]
    if figure.kind == "label":
        name = terms(sentence[max(0, figure.start - 30) : figure.start])[-1:]
        return replace(figure, text=text, qualifiers=Qualifiers(counted=frozenset(name)))
    if figure.kind != "amount":
        return replace(figure, text=text)
    return replace(
        figure, text=text, qualifiers=qualifiers.around(sentence, figure.start, figure.end)
    )
