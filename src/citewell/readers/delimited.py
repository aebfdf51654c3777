"""CSV and its kin: which separator a file uses, and its rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

_DECLARED = re.compile(r'\s*"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_COLUMN_NAME = re.compile(r"[^\W\d][^.!?]{0,40}\.?|\d{4}|#|")
_SAMPLE_ROWS = 200
_TITLE_ROWS = 4


def read_rows(text: str) -> list[list[str]]:
    separator, text = declared_separator(text)
    if separator := separator or _separator(text):
        return split_rows(text, separator)
    return [[line.strip().strip('"')] for line in text.split("\n")]


def declared_separator(text: str) -> tuple[str | None, str]:
    """The one that Excel's `sep=` line names, if any, and the text after that line."""
    declared = _DECLARED.match(text)
    return (declared[1], text[declared.end() :]) if declared else (None, text)


def split_rows(text: str, separator: str) -> list[list[str]]:
    csv.field_size_limit(2**31 - 1)
    try:
        return list(_rows(text, separator, strict=True))
    except csv.Error:
        # A quote that is never closed would swallow the rest of the file.
        return [row for line in text.split("\n") for row in _rows(line, separator)]


def looks_delimited(text: str) -> bool:
    """For a file whose name does not say. Prose and logs have commas too, but no header."""
    if _DECLARED.match(text):
        return True
    separator = _separator(text)
    if separator is None or separator not in "\t;,|" or re.search(r"^[|\s:-]*-\|", text, re.M):
        return False
    rows = _sample(text, separator)
    width, count = _commonest_width(rows)
    start = next(n for n, row in enumerate(rows) if len(row) == width)
    is_even = count >= max(2, start + 1, 0.9 * (len(rows) - start)) and start <= _TITLE_ROWS
    is_spaced_like_prose = separator in ",;" and f"{rows[start][0]}{separator} " in text
    return is_even and not is_spaced_like_prose and all(map(_COLUMN_NAME.fullmatch, rows[start]))


def _separator(text: str) -> str | None:
    """The one that divides the most rows evenly. The rarer ones must divide them all."""

    def evenness(separator: str) -> tuple[int, bool, int]:
        rows = _sample(text, separator)
        width, count = _commonest_width(rows)
        if separator in ":^~ " and (count < len(rows) or (separator == " " and width < 3)):
            return 0, False, 0
        if count == 1 and len(rows) > 2 and all(len(row) == 1 for row in rows[:2]):
            return 0, False, 0
        # Commas may be decimal ones, or stand in the text of cells.
        return count, separator in "\t;", width

    for separators in ("\t;,|", ":^~ "):
        if evenness(best := max(separators, key=evenness))[0]:
            return best
    return None


def _sample(text: str, separator: str) -> list[list[str]]:
    rows = (row for row in _rows(text[:100_000], separator) if any(map(str.strip, row)))
    return list(islice(rows, _SAMPLE_ROWS))


def _commonest_width(rows: list[list[str]]) -> tuple[int, int]:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))


def _rows(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
