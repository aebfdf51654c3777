"""Finds the passage that a text fragment names: `#:~:text=[prefix-,]start[,end][,-suffix]`."""

import re
from urllib.parse import unquote

from citewell.evidence.sentences import sentences
from citewell.evidence.sources import Quote, Reading

_LONGEST_PASSAGE = 1200
_MOST_SENTENCES = 4


def named_quotes(directives: str, reading: Reading) -> list[Quote]:
    """Whole sentences, since a few words cut from one can say the opposite of it."""
    quotes = []
    for directive in re.split(r"(?:^|&)text=", directives)[1:]:
        if span := _span(directive, reading.snapshot.text):
            quotes += _sentences_around(*span, reading)
    return list(dict.fromkeys(quotes))[:_MOST_SENTENCES]


def _span(directive: str, text: str) -> tuple[int, int] | None:
    # Exports leave the passage's own commas unescaped, so only the outer parts are certain.
    parts = [p for p in directive.split(",") if not p.endswith("-") and not p.startswith("-")]
    patterns = [_pattern(part) for part in parts if unquote(part).strip()]
    if not patterns or not (start := patterns[0].search(text)):
        return None
    end = patterns[-1].search(text, start.start(), start.end() + _LONGEST_PASSAGE)
    return start.start(), (end or start).end()


def _pattern(part: str) -> re.Pattern[str]:
    return re.compile(r"\s+".join(map(re.escape, unquote(part).split())), re.IGNORECASE)


def _sentences_around(start: int, end: int, reading: Reading) -> list[Quote]:
    text = reading.snapshot.text
    first = text.rfind("\n", 0, start) + 1
    last = text.find("\n", end) % (len(text) + 1)
    spans = ((first + one.start, first + one.end) for one in sentences(text[first:last]))
    return [reading.quote(left, right) for left, right in spans if left < end and right > start]
