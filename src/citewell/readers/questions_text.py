"""Whether a text of questions is a table, or lines whose commas belong to the questions."""

import re

from citewell.readers.delimited import declared_separator, split_rows
from citewell.readers.questions_columns import named_columns
from citewell.readers.questions_list import Row

HEADER_WITHIN = 20

_SEPARATORS = "\t;,|"
_QUOTED = r'"(?:[^"]|"")*+"'
# A line, or a cell that a spreadsheet has quoted because it holds commas, quotes or line ends.
_LINE = re.compile(rf"[ \t]*({_QUOTED})[ \t]*(?:\n|\Z)|(.*)\n?")
_LIST_MARKER = re.compile(r"^[ \t]*(?:\d+[.)]|[-*•◦▪\uf0b7])\t", re.MULTILINE)
_SAMPLE = 100_000


def split_text(text: str, column: str | None) -> tuple[list[Row], str | None]:
    """The rows, and their separator. With none, each row is one cell."""
    separator, text = declared_separator(text)
    separator = separator or _by_header(text[:_SAMPLE], column) or _by_use(text[:_SAMPLE])
    if separator is None:
        return _lines(text), None
    rows = split_rows(text, separator)
    return [Row(f"row {number}", cells) for number, cells in enumerate(rows, 1)], separator


def _lines(text: str) -> list[Row]:
    rows, number = [], 1
    for line in _LINE.finditer(text):
        cell = line[1][1:-1].replace('""', '"') if line[1] else line[2]
        rows.append(Row(f"line {number}", [cell]))
        number += line[0].count("\n")
    return rows


def _by_header(text: str, column: str | None) -> str | None:
    """The separator of a row of short names, one of which is that of the questions."""
    for separator in _SEPARATORS:
        rows = [row for row in split_rows(text, separator) if any(map(str.strip, row))]
        for at, row in enumerate(rows[:HEADER_WITHIN]):
            is_named = named_columns(row, loosely=True) or (column and named_columns(row, column))
            below = rows[at + 1 :]
            goes_on = 2 * sum(len(other) >= len(row) for other in below) > len(below)
            if len(row) > 1 and is_named and (goes_on or _is_tight(row, separator, text)):
                return separator
    return None


def _is_tight(row: list[str], separator: str, text: str) -> bool:
    """A title such as "Questions, March" has a space after its comma."""
    return separator == "\t" or f"{row[0]}{separator} " not in text


def _by_use(text: str) -> str | None:
    """The separator that most lines use as no sentence would."""
    bare = re.sub(_QUOTED, '"', _LIST_MARKER.sub("", text))
    lines = [line.lstrip() for line in bare.split("\n") if line.strip()]
    for separator in _SEPARATORS:
        mark = re.escape(separator)
        use = re.compile(
            # With no space after it, unless in "1,000" or "oil,gas or coal?"
            rf"{mark}(?! |\d{{3}}\b|[a-z].*\?$)"
            # After a question, a quote or an id.
            rf'|[?？"] ?{mark}|^[^\W\d]{{0,3}}-?\d{{1,3}}{mark}(?!\d{{3}}\b)'
        )
        if 2 * sum(bool(use.search(line)) for line in lines) > len(lines):
            return separator
    return None
