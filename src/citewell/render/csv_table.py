"""Rows as CSV that a spreadsheet opens as data."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_SIGNS = "=+\\-@＝＋－＠"
# Where the list separator is a semicolon, a spreadsheet starts new cells inside a quoted one.
_FORMULA = re.compile(rf"\A(?=[\t\r]|[\s\"]*[{_SIGNS}])|(?<=[;\t\r\n])(?=\"*[{_SIGNS}])")


def to_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """With a byte order mark, without which Excel misreads UTF-8. No cell becomes a formula."""
    text = io.StringIO()
    csv.writer(text).writerows([_as_data(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _as_data(cell: object) -> object:
    """Numbers stay numbers. Text that could start a formula gets an apostrophe in front."""
    if cell is None or isinstance(cell, int | float):
        return cell
    return _FORMULA.sub("'", str(cell).replace("\x00", ""))
