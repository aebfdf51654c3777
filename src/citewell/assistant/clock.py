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


def calendar() -> Reading:
    today = date.today()
    written = f"{today:%A}, {today.day} {today:%B %Y}"
    text = f"Today's date is {written}. The current year is {today.year}."
    return Reading.of(Document(Snapshot(text, "clock"), "This computer's clock"), "clock:", "tool")


def asks_the_date(message: str) -> bool:
    return _ASKS.fullmatch(message) is not None


def tells_the_date(sentence: str) -> bool:
    today, figures = find_figures(date.today().isoformat())[0], find_figures(sentence)
    says_when = bool(figures) or f"{date.today():%A}" in sentence
    return says_when and all(agrees(f, today) for f in figures) and bool(_NOW.search(sentence))
