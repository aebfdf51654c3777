"""Finds a table's column names, and gives each row with them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from citewell.readers.inline import Inline, Run, text_of, tidy

Row = list[list[Run]]

_FIGURE = re.compile(r"[-+($€£]*\d[\d.,:/ -]*[%)]?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d){0,2}")
# A header is looked for among this many rows.
_TOP = 12


def table_lines(cells: Iterable[Sequence[Inline]], has_header: bool | None) -> Iterator[list[Run]]:
    """One line a row. `has_header` is None where the format does not say."""
    rows = [row for row in ([tidy(cell) for cell in row] for row in cells) if any(row)]
    if not rows:
        return
    start = 0 if has_header is not None else _header_position(rows)
    yield from (_line([], row) for row in rows[:start])
    names = [text_of(cell).rstrip(":") for cell in rows[start]]
    body = rows[start + 1 :]
    if has_header is None:
        has_header = _looks_like_header(rows[start], body)
    if not has_header or not body:
        yield from (_unnamed(row) for row in rows[start:])
        return
    # Long tables repeat their header on each printed page.
    yield from (_line(names, row) for row in body if row != rows[start])


def _header_position(rows: list[Row]) -> int:
    """Titles and notes above a table fill fewer cells than its header does."""
    filled = [sum(map(bool, row)) for row in rows[: _TOP * 4]]
    usual = sorted(filled)[len(filled) * 3 // 4] if len(filled) > 4 else max(filled)
    for position, count in enumerate(filled[:_TOP]):
        has_blank_corner = count == usual - 1 and not rows[position][0]
        if count >= min(usual, max(2, usual * 0.7)) or has_blank_corner:
            return position
    return 0


def _looks_like_header(row: Row, body: list[Row]) -> bool:
    names = [text_of(cell) for cell in row if cell]
    if not names or max(map(len, names)) > 200 or (len(names) == 2 and names[0].endswith(":")):
        return False
    if len(names) == 1 and max(map(len, [row, *body])) == 1 and len(names[0].split()) > 3:
        return False
    figures = [name for name in names if _FIGURE.fullmatch(name) and not _YEAR.fullmatch(name)]
    return len(figures) < len(names) / 2


def _unnamed(row: Row) -> list[Run]:
    filled = [cell for cell in row if cell]
    if len(filled) == 2 and not any(run.target for run in filled[0]):
        return _line([text_of(filled[0]).rstrip(":")], filled[1:])
    return _line([], filled)


def _line(names: Sequence[str], row: Row) -> list[Run]:
    line: list[Run] = []
    for column, cell in enumerate(row):
        if cell:
            name = names[column] if column < len(names) else ""
            line += [Run((" | " if line else "") + (f"{name}: " if name else "")), *cell]
    return line
