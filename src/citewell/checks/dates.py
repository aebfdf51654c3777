"""Finds dates and times of day, in any usual spelling."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from citewell.checks.units import ORDINALS, any_of

_NAMES = """january february march april may june july august september october november
    december""".split()
MONTHS = {
    spelling: number
    for number, name in enumerate(_NAMES, 1)
    for spelling in (name, name[:3], *(["sept"] if number == 9 else []))
}
# A month has a capital, so that "may" and "march" stay verbs.
_M = "(?P<month>" + any_of(case(m) for m in MONTHS for case in (str.title, str.upper)) + r")\b"
_D = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?\b"
_Y = r"(?P<year>[12]\d{3})(?!\d|[.,]\d)"
_TO = r"(?: ?[-–] ?| to | and )"
_LAST = r"(?P<last>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?\b"
_NOT_AMOUNT = r"(?![.,:]\d| ?%| percent| million| billion)"
_FULL_MONTH = "(?P<month>" + any_of(name.title() for name in _NAMES) + r")\b"
# Alone, "May" or "April" is a month only after one of these.
_AFTER_PREPOSITION = "|".join(
    rf"(?<=\b(?i:{word}) )"
    for word in "in by since until from to for of through last this next every early late".split()
)
_PATTERNS = [
    re.compile(r"(?<![\w.,$€£])" + pattern)
    for pattern in (
        rf"{_Y}[-/](?P<month>1[0-2]|0?[1-9])[-/](?P<day>3[01]|[12]\d|0?[1-9])(?:T[\d:.+Z-]+|\b)",
        r"(?P<day>[0-3]?\d)(?P<mark>[-/.])(?P<month>[0-3]?\d)(?P=mark)" + _Y,
        rf"{_D}(?:{_TO}{_LAST})?(?: of |\.? |-){_M}(?:\.?,?[ -]{_Y})?",
        rf"(?P<day>{any_of(ORDINALS)}) of {_M}(?:,? {_Y})?",
        rf"{_M}\.? (?:the )?{_D}{_NOT_AMOUNT}(?:{_TO}{_LAST}{_NOT_AMOUNT})?(?:(?: ?,| of)? {_Y})?",
        rf"{_M}\.?(?:,| of)? {_Y}",
        rf"(?:{_AFTER_PREPOSITION}){_FULL_MONTH}(?! [A-Z]|['’])",
        rf"^{_FULL_MONTH}(?= (?:is|was) (?:the|our|its) )",
    )
] + [re.compile(rf"{_Y}年(?:(?P<month>1[0-2]|0?[1-9])月(?:(?P<day>[0-3]?\d)日)?)?")]
_TIME = re.compile(
    r"(?<![\w.:,])(?:(?P<hour>[01]?\d|2[0-3])(?:[:.](?P<minute>[0-5]\d))? ?(?P<half>[ap])\.?m\b"
    r"|(?P<hour24>[01]?\d|2[0-3]):(?P<minute24>[0-5]\d)(?![\d:]))",
    re.IGNORECASE,
)

Parts = tuple[int | None, ...]


@dataclass(frozen=True)
class Moment:
    """A date as (year, month, day), with None for what is not said, or a time as (hour, minute).

    It has two `readings` where it can be read in two ways, as 03/04/2021 can.
    """

    start: int
    end: int
    readings: tuple[Parts, ...]


def find_dates(text: str) -> Iterator[Moment]:
    for pattern in _PATTERNS:
        for match in pattern.finditer(text):
            yield from _dates(match)
            text = blank(text, *match.span())


def find_times(text: str) -> Iterator[Moment]:
    for match in _TIME.finditer(text):
        hour = int(match["hour"] or match["hour24"])
        minute = int(match["minute"] or match["minute24"] or 0)
        if match["half"]:
            hours = [hour % 12 + (12 if match["half"] in "pP" else 0)]
        else:
            hours = [hour, hour + 12] if 0 < hour < 12 and match[0][0] != "0" else [hour]
        yield Moment(*match.span(), tuple((hour, minute) for hour in hours))


def blank(text: str, start: int, end: int) -> str:
    """The text with a span made unmatchable, and every offset kept."""
    return text[:start] + "\0" * (end - start) + text[end:]


def _dates(match: re.Match[str]) -> Iterator[Moment]:
    found = match.groupdict()
    year, month, day, last = (_number(found.get(key)) for key in ("year", "month", "day", "last"))
    readings = [(year, month, day), *([(year, day, month)] if found.get("mark") else [])]
    if valid := tuple(dict.fromkeys(parts for parts in readings if (parts[1] or 0) <= 12)):
        yield Moment(*match.span(), valid)
    if last:
        yield Moment(*match.span(), ((year, month, last),))


def _number(written: str | None) -> int | None:
    if written is None:
        return None
    return MONTHS.get(written.lower()) or ORDINALS.get(written.lower()) or int(written)
