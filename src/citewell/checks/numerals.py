"""Finds numbers, in digits or in words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from citewell.checks.units import CARDINALS, HAN_SCALES, ORDINALS, SCALES, TENS, any_of

_DIGITS = (
    r"(?P<grouped>\d{1,3}(?:(?:,\d\d){0,4}(?:,\d{3}){1,8}|(?:[ \u202f\u2009'’]\d{3}){1,8})"
    r"(?:\.\d{1,30})?)(?!\d)"
    r"|(?P<continental>\d{1,3}(?:\.\d{3}){2,8}(?:,\d{1,30})?|\d{1,3}\.\d{3},\d{1,30}"
    r"|\d{1,3},\d{1,2}(?!,\d))(?!\d)"
    r"|(?P<plain>\d{1,30}(?:\.\d{1,30})?|\.\d{1,30})(?!\d)"
)
_SMALL = rf"(?:{any_of(TENS)}[ -]{any_of(list(CARDINALS)[1:10])}|{any_of(CARDINALS)})\b"
_SCALE = rf"{any_of(SCALES)}\b"
_DENOMINATORS = {"half": 2, "quarter": 4} | {w: n for w, n in ORDINALS.items() if 2 < n <= 10}
_NUMERAL = re.compile(
    r"(?<![A-Za-z\d_.])(?<![A-Z]-)(?:"
    rf"(?P<some>{_SMALL}|\d) (?:in|out of) (?:every )?(?P<all>{_SMALL}|10\b(?![.,]\d))"
    rf"|(?P<half_of>half an? )(?={_SCALE})"
    rf"|(?P<count>{_SMALL}|an?)[ -](?P<part>{any_of(_DENOMINATORS)})(?:s\b|(?= of\b)|(?=[.,;]))"
    r"|(?P<half>(?<!first )(?<!second )half(?= of\b| the\b))"
    rf"|(?P<rank>(?:{any_of(TENS)}[ -])?{any_of(ORDINALS)}\b|\d{{1,9}}(?:st|nd|rd|th)\b)"
    rf"|(?P<words>(?:{_SMALL}|a(?= {_SCALE}))"
    rf"(?:[ -]{_SCALE}(?:(?: and)? {_SMALL})?){{0,10}})"
    rf"|{_DIGITS})",
    re.IGNORECASE,
)
_AFTER_CAPITALS = re.compile(r"\b(?:FY|USD|EUR|GBP|RMB|INR|CHF|Rs\.?)(?=\d)")
_SCALED = re.compile(rf"[ -]?({any_of(SCALES)})s?\b|({any_of(HAN_SCALES)})", re.IGNORECASE)
_AND_A_HALF = re.compile(r"[ -]and[ -]a[ -]half\b| ?½| 1/2\b")


@dataclass(frozen=True)
class Numeral:
    """`step` is the place of the last digit that is written. A share's value is in percent."""

    start: int
    end: int
    value: Fraction
    step: Fraction = Fraction(1)
    form: Literal["digits", "words", "rank", "share"] = "digits"
    incidental: bool = False


def find_numerals(text: str) -> Iterator[Numeral]:
    text = _AFTER_CAPITALS.sub(lambda match: " " * len(match[0]), text)
    position = 0
    while match := _NUMERAL.search(text, position):
        numeral = _numeral(match)
        if numeral.form in ("digits", "words"):
            numeral = _scaled(numeral, text)
        position = numeral.end
        yield numeral


def _numeral(match: re.Match[str]) -> Numeral:
    span, written = match.span(), match[0].lower()
    if share := _share(match):
        # "A third" stands for anything from about 31 to 36 percent.
        return Numeral(*span, 100 * share, min(15 * share, Fraction(5)), "share")
    if match["half_of"]:
        return Numeral(span[0], span[1] - 1, Fraction(1, 2), Fraction(1, 10), "words")
    if match["rank"]:
        value = int(written[:-2]) if written[0].isdigit() else _from_words(written)
        return Numeral(*span, Fraction(value), form="rank", incidental=written == "first")
    if match["words"] or match["some"]:
        written = match["some"].lower() if match["some"] else written
        step = max(SCALES.get(written.replace("-", " ").split()[-1], 1) // 100, 1)
        value, end = _from_words(written), span[0] + len(written)
        return Numeral(span[0], end, Fraction(value), Fraction(step), "words", written == "one")
    if match["continental"]:
        written = written.replace(".", "").replace(",", ".")
    digits = re.sub(r"[^\d.]", "", written)
    return Numeral(*span, Fraction(digits), Fraction(1, 10 ** len(digits.partition(".")[2])))


def _share(match: re.Match[str]) -> Fraction | None:
    if match["half"]:
        return Fraction(1, 2)
    if match["part"]:
        return Fraction(_from_words(match["count"]), _DENOMINATORS[match["part"].lower()])
    if match["some"] and _from_words(match["some"]) < _from_words(match["all"]):
        return Fraction(_from_words(match["some"]), _from_words(match["all"]))
    return None


def _from_words(written: str) -> int:
    total = group = 0
    for word in re.split(r"[ -]", written.casefold()):
        if word in ("hundred", "dozen"):
            group *= SCALES[word]
        elif word in SCALES:
            total, group = total + group * SCALES[word], 0
        elif word != "and":
            group += int(word) if word.isdigit() else CARDINALS.get(word, ORDINALS.get(word, 1))
    return total + group


def _scaled(numeral: Numeral, text: str) -> Numeral:
    if half := _AND_A_HALF.match(text, numeral.end):
        value = numeral.value + Fraction(1, 2)
        numeral = replace(numeral, end=half.end(), value=value, step=Fraction(1, 10))
    for _ in range(2):
        if word := _SCALED.match(text, numeral.end):
            scale = HAN_SCALES[word[2]] if word[2] else SCALES[word[1].lower()]
            value, step = numeral.value * scale, numeral.step * scale
            numeral = Numeral(numeral.start, word.end(), value, step, numeral.form)
    return numeral
