"""Today's date as a source, so that a sentence about it can be checked like any other."""

import re
from datetime import date

from citewell.checks.agreement import agrees
from citewell.checks.figures import find_figures
from citewell.evidence.sources import Document, Reading, Snapshot

_NOW = re.compile(r"\b(?:today|date|year|day)\b|^It\b", re.IGNORECASE)
_ASKS = re.compile(
    r"what(?:['’]s| is) (?:the|today['’]s|the current) date(?: today)?\W*|"
    r"what (?:day|date|year) is (?:it|today)(?: today| now)?\W*",
    re.IGNORECASE,
)


def today() -> date:
    """The chat's one look at the clock."""
    return date.today()


def calendar() -> Reading:
    day = today()
    text = f"Today's date is {day:%A}, {day.day} {day:%B %Y}. The current year is {day.year}."
    return Reading.of(Document(Snapshot(text, "clock"), "This computer's clock"), "clock:", "tool")


def asks_the_date(message: str) -> bool:
    return _ASKS.fullmatch(message) is not None


def tells_the_date(sentence: str) -> bool:
    day, figures = today(), find_figures(sentence)
    [right] = find_figures(day.isoformat())
    says_when = bool(figures) or f"{day:%A}" in sentence
    return says_when and all(agrees(f, right) for f in figures) and bool(_NOW.search(sentence))
