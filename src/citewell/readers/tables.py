"""Finds a table's column names, and gives each row with them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from citewell.readers.inline import Inline, Run, runs_of, text_of, tidy_inline

# None is the place of a cell that is merged with the one on its left.
Cell = Inline | None
_Row = list[Cell]

FIGURE = re.compile(r"[-+−($€£¥]*\d[\d.,:/'’ -]*[%)€]?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d){0,2}")
# A header is looked for among this many rows.
_TOP = 12


def table_lines(cells: Iterable[Sequence[Cell]], heads: int | None) -> Iterator[Inline]:
    """One line a row. `heads` counts the rows of the header; None where the format does not say."""
    rows: list[_Row] = [[None if c is None else tidy_inline(c) for c in row] for row in cells]
    heads = None if heads is None else sum(map(any, rows[:heads]))
    rows = list(filter(any, rows))
    start = _titles(rows, heads)
    yield from (_unnamed(row) for row in rows[:start])
    rows = rows[start:]
    heads = heads - start if heads and heads > start else 0 if heads == 0 else _guess_heads(rows)
    header, body = rows[:heads], rows[heads:]
    if not header or not body:
        yield from map(_unnamed, rows)
        return
    labels = list(map(_label, _column_names(header)))
    labels += [""] * (max(map(len, body)) - len(labels))
    # Long tables repeat their header on each printed page.
    yield from (_line(labels, row) for row in body if row not in header)


def heads_by_emphasis(bold: Sequence[Sequence[bool]]) -> int | None:
    """Bold across the top is a header; bold down the side alone is a form of keys and values."""
    if len(bold) < 2:
        return None
    if all(bold[0]):
        return None if all(bold[1]) or len(bold[0]) < 2 else 1
    return 0 if all(row[0] for row in bold if row) else None


def _titles(rows: list[_Row], heads: int | None) -> int:
    """How many rows of titles and notes stand above the table. They fill fewer cells."""
    filled = [sum(map(bool, row)) for row in rows[: _TOP * 4]]
    if heads is not None:
        spanning = (len(row) > 1 and not any(row[1:]) and None in row for row in rows[:heads])
        return next((n for n, is_title in enumerate(spanning) if not is_title), heads)
    usual = sorted(filled)[len(filled) * 3 // 4] if len(filled) > 4 else max(filled, default=0)
    for position, count in enumerate(filled[:_TOP]):
        row = rows[position]
        has_blank_corner = count == usual - 1 and not row[0]
        if count > 1:
            count += row.count(None)
        if count >= min(usual, max(2, usual * 0.65)) or has_blank_corner:
            return position
    return 0


def _guess_heads(rows: list[_Row]) -> int:
    top = [[text_of(cell or "") for cell in row] for row in rows[: _TOP * 2]]
    if not top or not _is_header(top[0], top[1:]):
        return 0
    has_groups = None in rows[0] and len(top) > 2
    return 2 if has_groups and _is_header(top[1], top[2:]) else 1


def _is_header(row: list[str], body: list[list[str]]) -> bool:
    """To take data for a header misnames every row below, so doubt counts against it."""
    names = list(filter(None, row))
    if max(map(len, names)) > 200 or (len(names) == 2 and names[0].endswith(":")):
        return False
    if max(map(len, [row, *body])) == 1 and len(names[0].split()) > 3:
        return False
    if not row[0] and not any(line[:1] == [""] for line in body):  # the corner of a cross table
        return True
    years = sum(bool(_YEAR.fullmatch(name)) for name in names)
    for column, name in enumerate(row):
        below = [line[column] for line in body if column < len(line) and line[column]]
        if _YEAR.fullmatch(name):
            if _mostly(_YEAR, below) or (years == 1 and not _mostly(FIGURE, below)):
                return False
        elif FIGURE.fullmatch(name) and (_mostly(FIGURE, below) or len(names) < 5):
            return False
    return True


def _mostly(pattern: re.Pattern[str], cells: list[str]) -> bool:
    return sum(bool(pattern.fullmatch(cell)) for cell in cells) > len(cells) / 2


def _column_names(header: list[_Row]) -> list[str]:
    """A name that spans several columns is put before the name of each."""
    stacks: list[list[str]] = [[] for _ in range(max(map(len, header)))]
    for row in header:
        name = ""
        for stack, cell in zip(stacks, row, strict=False):
            name = name if cell is None else text_of(cell).rstrip(":")
            stack.append(name)
    return [" ".join(name for name, _ in groupby(stack) if name) for stack in stacks]


def _unnamed(row: _Row) -> Inline:
    filled = [cell for cell in row if cell]
    if len(filled) == 2 and not any(run.target for run in runs_of(filled[0])):
        return _line([_label(text_of(filled[0]).rstrip(":"))], filled[1:])
    return _line([""] * len(filled), filled)


def _label(name: str) -> str:
    return f"{name}: " if name else ""


def _line(labels: Sequence[str], row: Sequence[Cell]) -> Inline:
    cells = [(label, cell) for label, cell in zip(labels, row, strict=False) if cell]
    plain = [label + cell for label, cell in cells if isinstance(cell, str)]
    if len(plain) == len(cells):
        return " | ".join(plain)
    line: list[Run] = []
    for label, cell in cells:
        line += [Run(f" | {label}" if line else label), *runs_of(cell)]
    return line
