"""Dates as documents write them, to ISO 8601."""

import re
from datetime import date

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
# 01/02/2024 is left out: it means two different days.
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        r"^(?:D:)?(?P<year>\d{4})[-/]?(?P<month>\d\d)[-/]?(?P<day>\d\d)",
        rf"\b(?P<day>\d\d?)[ -]{_MONTH},?[ -](?P<year>\d{{4}})",
        rf"\b{_MONTH} (?P<day>\d\d?),? (?P<year>\d{{4}})",
        rf"^{_MONTH} (?P<year>\d{{4}})$",
        r"^(?P<year>\d{4})(?:-(?P<month>\d\d))?$",
    )
]


def iso_date(text: str | None) -> str | None:
    """The date in `text`, as precise as it is there."""
    match = next(filter(None, (form.search((text or "").strip()) for form in _FORMS)), None)
    if match is None:
        return None
    year, month, day = (match.groupdict().get(part) for part in ("year", "month", "day"))
    number = _MONTHS.index(month.lower()) + 1 if month and month.isalpha() else int(month or 1)
    try:
        whole = date(int(year or 0), number, int(day or 1)).isoformat()
    except ValueError:
        return None
    return whole[: 10 if day else 7 if month else 4]
