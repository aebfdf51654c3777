"""Spreadsheets, and grids of cells that may hold several tables."""

import io
import posixpath
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple
from zipfile import ZipFile

from citewell.readers.layout import Layout
from citewell.readers.package import attribute, part, relations
from citewell.readers.tables import FIGURE

# None is the place of a cell that is merged with the one on its left.
Grid = list[list[str | None]]

_STYLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*? s="(\d+)"')


class Sheet(NamedTuple):
    """`top` and `left` count the empty rows and columns before the grid."""

    name: str
    grid: Grid
    top: int
    left: int
    is_hidden: bool


def write_workbook(layout: Layout, data: bytes) -> None:
    for sheet in read_sheets(data):
        layout.mark(f"sheet {sheet.name}")
        write_grid(layout, sheet.grid)


def read_sheets(data: bytes) -> Iterator[Sheet]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    percentages = _percentages(ZipFile(io.BytesIO(data))) if data[:2] == b"PK" else {}
    for about in book.sheets_metadata:
        name = about.name
        sheet = book.get_sheet_by_name(name)
        top, left = sheet.start or (0, 0)
        shares = percentages.get(name, set())
        grid: Grid = [
            [_shown(value, (y, x) in shares) for x, value in enumerate(row, left)]
            for y, row in enumerate(sheet.to_python(), top)
        ]
        for (y0, x0), (y1, x1) in sheet.merged_cell_ranges or ():
            if y0 >= top and x0 >= left:
                _spread(grid[y0 - top : y1 - top + 1], x0 - left, x1 - left + 1)
        yield Sheet(name, grid, top, left, about.visible != SheetVisibleEnum.Visible)


def write_grid(layout: Layout, grid: Grid) -> None:
    for side in _side_by_side(grid):
        for table in _stacked(side):
            layout.table(table)


def _shown(value: object, is_percentage: bool) -> str:
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return f"{value * 100:.12g}%" if is_percentage else f"{value:.15g}"
    return str(value).strip()


def _spread(rows: Grid, start: int, end: int) -> None:
    """A merged cell holds for each of its rows."""
    if rows and start < len(rows[0]) and (value := rows[0][start]):
        for row in rows:
            row[start:end] = [value, *[None] * (min(end, len(row)) - start - 1)]


def _percentages(archive: ZipFile) -> dict[str, set[tuple[int, int]]]:
    """The cells of each sheet in which Excel shows 0.25 as 25%. Calamine gives only values."""
    styles = part(archive, "xl/styles.xml")
    formats = {"9", "10"} | {
        form.get("numFmtId")
        for form in styles.iterfind("{*}numFmts/*")
        if "%" in re.sub(r'"[^"]*"|\\.', "", form.get("formatCode", ""))
    }
    listed = enumerate(styles.iterfind("{*}cellXfs/*"))
    wanted = {number for number, style in listed if style.get("numFmtId") in formats}
    if not wanted:
        return {}
    paths = relations(archive, "xl/workbook.xml")
    cells = {}
    for sheet in part(archive, "xl/workbook.xml").iter("{*}sheet"):
        xml = archive.read(posixpath.join("xl", paths[attribute(sheet, "id")]).lstrip("/"))
        found = (cell for cell in _STYLED_CELL.finditer(xml) if int(cell[3]) in wanted)
        cells[sheet.get("name")] = {(int(cell[2]) - 1, _column(cell[1])) for cell in found}
    return cells


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _side_by_side(grid: Grid) -> list[Grid]:
    """An empty column parts two tables, unless they begin on one row and may be one."""

    def first_row(side: Grid) -> int | None:
        return next((n for n, row in enumerate(side) if sum(map(bool, row)) > 1), None)

    used = sorted({column for row in grid for column, cell in enumerate(row) if cell != ""})
    for before, column in pairwise(used):
        if column > before + 1:
            left, right = [row[: before + 1] for row in grid], [row[column:] for row in grid]
            tops = {first_row(left), first_row(right)}
            if len(tops) == 2 and None not in tops:
                return [left, *_side_by_side(right)]
    if not used:
        return []
    return [[row[used[0] :] for row in grid] if used[0] else grid]


def _stacked(grid: Grid) -> Iterator[Grid]:
    """After an empty row, a new table begins where words stand in place of all the figures."""
    start = 0
    figures: set[int] = set()
    after_gaps = [n for n in range(1, len(grid)) if not any(grid[n - 1]) and any(grid[n])]
    for last, position in pairwise([0, *after_gaps]):
        above = map(_figure_columns, reversed(grid[last:position]))
        figures = next(filter(None, above), figures)
        titled = grid[position : position + 4]
        top = next((n for n, line in enumerate(titled) if sum(map(bool, line)) > 1), 0)
        if _is_new_header(titled[top], grid[position + top + 1 : position + top + 3], figures):
            yield grid[start:position]
            start, figures = position, set()
    yield grid[start:]


def _is_new_header(row: list[str | None], below: Grid, figures: set[int]) -> bool:
    words = {n for n, cell in enumerate(row) if cell and not FIGURE.fullmatch(cell)}
    is_all_names = all(not cell or n in words or len(cell) == 4 for n, cell in enumerate(row))
    names = {n for n in words if (row[n] or "").lower() not in ("n/a", "na", "-", "none", "null")}
    return is_all_names and bool(names & figures) and bool(below) and any(below[0])


def _figure_columns(row: list[str | None]) -> set[int]:
    return {column for column, cell in enumerate(row) if cell and FIGURE.fullmatch(cell)}
