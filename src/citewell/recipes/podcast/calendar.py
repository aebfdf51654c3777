"""Says dates, times, quarters, decades and years."""

import re

from citewell.recipes.podcast.numbers import cardinal, ordinal, plural, two_digits, year

_MONTHS = """January February March April May June July August September October November
December""".split()
_WEEK = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_MONTH = rf"\b(?P<month>{'|'.join(_MONTHS)}|(?:{'|'.join(m[:3] for m in _MONTHS)}|Sept)\b\.?)"
_WEEKDAY = rf"(?:{'|'.join(_WEEK)}|{'|'.join(day[:3] for day in _WEEK)})"
_D = r"3[01]|[12]\d|0?[1-9]"
_DAYS = rf"(?P<day>{_D})(?:st|nd|rd|th)?(?:(?: ?[-–] ?| to )(?P<last>{_D})(?:st|nd|rd|th)?)?"
_YEAR = r"1[0-9]\d\d|2[01]\d\d"
_ALONE = r"(?![\w%]|[.,:]\d)"
_FREE = r"(?<![\w.,$€£¥₹/-])"
_IN_YEAR = rf"(?:,? (?P<year>{_YEAR}))?{_ALONE}"
_OWNED = "(?<=the )|(?<=their )|(?<=his )|(?<=her )"
_HALF = r"[ap]\.m\.|[AP]\.M\.|[ap]m\b|[AP]M\b"
_CLOCK = rf"(?:2[0-4]|[01]?\d)(?::[0-5]\d(?![\d:])(?: ?(?:{_HALF}))?|(?:\.[0-5]\d)? ?(?:{_HALF}))"

_ISO = re.compile(
    rf"{_FREE}(?P<year>{_YEAR})-(?P<month>0[1-9]|1[0-2])-(?P<day>{_D})(?!\d)(T(?=\d))?"
)
_NUMERIC = re.compile(rf"{_FREE}({_D})([/.])({_D})\2({_YEAR}){_ALONE}")
_DAY_FIRST = re.compile(rf"(?:\b(?P<the>[Tt]he) )?{_FREE}{_DAYS}(?: of |[ -]){_MONTH}-?{_IN_YEAR}")
# "In May 5 people left" has no day in it.
_MONTH_FIRST = re.compile(rf"(?!(?<=\b[Ii]n )\w+ \d+ [a-z]){_MONTH} {_DAYS}{_IN_YEAR}")
_MONTH_YEAR = re.compile(rf"{_MONTH} (?P<year>{_YEAR}){_ALONE}")
_TIME_RANGE = re.compile(rf"{_FREE}({_CLOCK}|\d\d?) ?[-–] ?(?={_CLOCK})")
_TIME = re.compile(rf"(?<![\w.,:$€£]){_CLOCK}")
_QUARTER = re.compile(rf"(?:\b([Tt]he) )?\b([QH])([1-4])\b(?: (?:of )?({_YEAR}|FY ?\d+)\b)?")
_DECADE = re.compile(rf"(?<![\w.,$€£])({_YEAR})(?<=0)['’]?s\b|(?:['’]|{_OWNED})([2-9]0)s\b")
_YEARS = re.compile(rf"{_FREE}({_YEAR}) ?[-–/] ?({_YEAR}|\d\d){_ALONE}(?!-\d)")
_ONE_YEAR = re.compile(rf"(?<![\w.,])(?:{_YEAR}){_ALONE}")
_BEFORE_YEAR = re.compile(r"\b(?:in|since|until|by|before|after|during|the|its|a|year) $", re.I)
_COUNTED = re.compile(r" (?:people|staff|(?!was|has|its|as|is|this|thus|plus)[a-z]+s)\b")


def say_dates(text: str) -> str:
    """All but years on their own, which wait until amounts have taken theirs: "2000 km"."""
    text = _NUMERIC.sub(_numeric, _ISO.sub(lambda m: _month_first(m) + " at " * bool(m[4]), text))
    text = _MONTH_FIRST.sub(_month_first, _DAY_FIRST.sub(_day_first, text))
    text = _MONTH_YEAR.sub(lambda m: f"{_month(m['month'])} {year(int(m['year']))}", text)
    text = re.sub(rf"\b({_WEEKDAY}) ?[-–] ?({_WEEKDAY})\b", _weekdays, text)
    text = _TIME.sub(_time, _TIME_RANGE.sub(r"\1 to ", text))
    text = re.sub(r"\bFY ?(?=\d)", "fiscal year ", _QUARTER.sub(_quarter, text))
    return _DECADE.sub(lambda m: plural(year(int(m[1])) if m[1] else cardinal(int(m[2]))), text)


def say_years(text: str) -> str:
    return _ONE_YEAR.sub(_year, _YEARS.sub(_years, text))


def _month(written: str) -> str:
    if written.isdigit():
        return _MONTHS[int(written) - 1]
    return next(month for month in _MONTHS if month.startswith(written[:3]))


def _days(match: re.Match[str], joint: str) -> str:
    days = filter(None, (match["day"], match.groupdict().get("last")))
    return joint.join(ordinal(int(day)) for day in days)


def _in_year(match: re.Match[str]) -> str:
    return f", {year(int(match['year']))}" if match["year"] else ""


def _month_first(match: re.Match[str]) -> str:
    return f"{_month(match['month'])} {_days(match, ' to ')}{_in_year(match)}"


def _day_first(match: re.Match[str]) -> str:
    days = _days(match, " to the ")
    return f"{match['the'] or 'the'} {days} of {_month(match['month'])}{_in_year(match)}"


def _numeric(match: re.Match[str]) -> str:
    """3/4/2026 is March in one country and April in another, so it is read as it is written."""
    first, second, said = int(match[1]), int(match[3]), year(int(match[4]))
    if first != second and (first > 12) == (second > 12):
        mark = " slash " if match[2] == "/" else " dot "
        return mark.join((cardinal(first), cardinal(second), said))
    month, day = sorted((first, second))
    return f"{_MONTHS[month - 1]} {ordinal(day)}, {said}" if month <= 12 else match[0]


def _weekdays(match: re.Match[str]) -> str:
    return " to ".join(day for name in match.groups() for day in _WEEK if day.startswith(name))


def _time(match: re.Match[str]) -> str:
    hour, minute, *_ = *map(int, re.findall(r"\d+", match[0])), 0
    half = re.sub(r"[^APM]", "", match[0].upper())
    # A time by the 24-hour clock. With other minutes it may as well be a verse or a duration.
    if not half and minute % 15 == 0 and (hour > 12 or match[0].startswith(f"0{hour}")):
        hour, half = hour % 12 or 12, "PM" if 12 < hour < 24 else "AM"
    on_the_hour = "" if half else "o'clock"
    said = " ".join(filter(None, (cardinal(hour), two_digits(minute) or on_the_hour, half)))
    after = match.string[match.end() :]
    ends_sentence = match[0].endswith(".") and re.match(r"$| [A-Z][a-z]", after)
    return f"{said}." if ends_sentence else said


def _quarter(match: re.Match[str]) -> str:
    the, letter, place, in_year = match.groups()
    if letter == "H" and (not in_year or int(place) > 2):
        return match[0]
    said = f"{the or 'the'} {ordinal(int(place))} {'quarter' if letter == 'Q' else 'half'}"
    return f"{said} of {year(int(in_year)) if in_year.isdigit() else in_year}" if in_year else said


def _years(match: re.Match[str]) -> str:
    first, last = int(match[1]), int(match[1][: -len(match[2])] + match[2])
    if last > first:
        return f"{year(first)} to {year(last)}"
    is_month = len(match[2]) == 2 and 1 <= int(match[2]) <= 12
    return f"{_month(match[2])} {year(first)}" if is_month else match[0]


def _year(match: re.Match[str]) -> str:
    before = match.string[max(0, match.start() - 8) : match.start()]
    counts = _COUNTED.match(match.string, match.end()) and not _BEFORE_YEAR.search(before)
    return match[0] if counts else year(int(match[0]))
