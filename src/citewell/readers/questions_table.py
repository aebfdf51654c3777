"""Finds the header, the questions and their ids in a table."""

import re
from dataclasses import dataclass
from statistics import median_low

from citewell.errors import UnreadableError
from citewell.evidence.text import shorten
from citewell.readers.questions_columns import (
    UnclearColumnError,
    column_at,
    id_column,
    is_asked,
    is_sure_name,
    letter,
    named_columns,
)
from citewell.readers.questions_list import Question, Questions, Row, from_lines
from citewell.readers.questions_text import HEADER_WITHIN

_IDENTIFIER = re.compile(r"[\w#./-]{0,20}\d[\w.)-]{0,20}")
_PHRASE = re.compile(r"[^\W\d] +[^\W\d]")
_HEADER_WORDS = 5


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    # Only for text, in which a question's own commas may have split it.
    separator: str | None = None

    def questions(self, wanted: str | None) -> Questions:
        used = _used_columns(self.rows)
        at = self._header_at(wanted)
        if len(used) == 1:
            return self._of_one_column(used[0], at, wanted)
        found = Questions()
        start = self._first_wide_row() if at is None else at
        for title in filter(_has_text, self.rows[:start]):
            found.pass_over(title, "as a title")
        if at is None and self._is_unknown_header(start):
            found.pass_over(self.rows[at := start], "as the header")
        header = None if at is None else self.rows[at]
        body = Table(self.rows[start + (header is not None) :], self.separator)
        found.extend(body.under(header, wanted))
        if header is None and found.questions and _may_be_names(self.rows[start]):
            found.doubt_the_first()
        return found

    def under(self, header: Row | None, wanted: str | None) -> Questions:
        """The questions in rows that are all data."""
        found, rows = Questions(), list(filter(_has_text, self.rows))
        if not rows:
            return found
        column = self._column(header, wanted)
        if not (wanted or (header and column in named_columns(header.cells, loosely=True))):
            found.remarks.append(f"Took column {letter(column)} as the questions (see --column).")
        ids = id_column(header.cells) if header else _unnamed_ids(rows)
        width = len(header.cells) if header else median_low(len(row.cells) for row in rows)
        for row in rows:
            text = self._whole_cell(row, column, width)
            if header and row.filled == header.filled:
                found.pass_over(row, "which repeats the header")
            elif not any(map(str.isalnum, text)):
                found.pass_over(row, f"which has no question in column {letter(column)}")
            else:
                name = row.cell(ids) if ids is not None and ids != column else ""
                found.questions.append(Question(text, row.place, name or None))
        return found

    def is_clear(self, wanted: str | None) -> bool:
        """Whether a sheet holds questions, and not notes or figures."""
        if wanted is not None and self._header_at(wanted, only=True) is not None:
            return True
        if wanted is not None:
            return column_at(wanted, _width(self.rows)) in _used_columns(self.rows)
        return self._header_at(None) is not None or bool(self._asked_columns())

    def listing(self, header: Row | None = None) -> str:
        """Each column by its letter and its first cell."""
        rows = [header] if header else []
        rows += self.rows[self._first_wide_row() :]
        firsts = {n: next(filter(None, (r.cell(n) for r in rows))) for n in _used_columns(rows)}
        return ", ".join(f'{letter(n)} "{shorten(text, 30)}"' for n, text in firsts.items())

    def _of_one_column(self, column: int, at: int | None, wanted: str | None) -> Questions:
        is_named = at is not None and named_columns(self.rows[at].cells, wanted)
        if wanted is not None and not is_named and column_at(wanted, column + 1) != column:
            raise self._no_such(wanted, None)
        found = Questions()
        for title in filter(_has_text, self.rows[: at or 0]):
            found.pass_over(title, "as a title")
        lines = []
        for row in self.rows[0 if at is None else at + 1 :]:
            if at is not None and row.filled == self.rows[at].filled:
                found.pass_over(row, "which repeats the header")
            else:
                lines.append(Row(row.place, [self._joined(row, column)]))
        found.extend(from_lines(lines, may_have_title=at is None))
        return found

    def _header_at(self, wanted: str | None, *, only: bool = False) -> int | None:
        """The widest of the first rows that name the questions, so not a title that does."""
        top = [at for at, row in enumerate(self.rows) if row.filled][:HEADER_WITHIN]
        is_narrow = len(_used_columns(self.rows)) == 1
        named = []
        for at in top:
            row = self.rows[at]
            is_data = any(is_asked(c) and len(c.split()) > 2 for c in row.filled)
            if is_data and (is_narrow or len(row.filled) > 1):
                break
            if named_columns(row.cells, wanted, loosely=len(row.filled) > 1):
                named.append(at)
        if not named and wanted is not None and not only:
            return self._header_at(None)
        return max(named, key=lambda at: len(self.rows[at].filled), default=None)

    def _first_wide_row(self) -> int:
        """The rows above it are titles. One that asks something is not, however narrow."""
        filled = [row.filled for row in self.rows]
        if 2 * sum(len(cells) > 1 for cells in filled) < sum(map(bool, filled)):
            return 0
        return next((n for n, c in enumerate(filled) if len(c) > 1 or any(map(is_asked, c))), 0)

    def _is_unknown_header(self, at: int) -> bool:
        """Short names stand above a column of questions, ids, figures or tags."""
        if at >= len(self.rows):
            return False
        first, below = self.rows[at], Table(self.rows[at + 1 :])
        if not _is_short_text(first):
            return False
        above_questions = any(not is_asked(first.cell(n)) for n in below._asked_columns())
        has_ids = _unnamed_ids(list(filter(_has_text, below.rows))) is not None
        above_values = _may_be_names(first) and any(
            _heads(first.cell(n), below._cells(n)) for n in _used_columns([first])
        )
        return above_questions or above_values or (has_ids and bool(first.cell(0)))

    def _column(self, header: Row | None, wanted: str | None) -> int:
        named = named_columns(header.cells, wanted, loosely=True) if header else []
        if wanted is not None and not named:
            width = _width([*self.rows, *([header] if header else [])])
            if (column := column_at(wanted, width)) is None:
                raise self._no_such(wanted, header)
            return column
        asked = self._asked_columns()
        if wanted or (header and any(is_sure_name(header.cell(n)) for n in named)):
            candidates = named
        else:
            # A column named "Topic" may only group the questions that stand beside it.
            candidates = [n for n in named if n in asked] or asked or named or self._text_columns()
        if len(candidates) != 1:
            raise UnclearColumnError(
                f"name the column of questions with --column. It has {self.listing(header)}"
            )
        return candidates[0]

    def _no_such(self, wanted: str, header: Row | None) -> UnclearColumnError:
        return UnclearColumnError(f"it has no column {wanted!r}, only {self.listing(header)}")

    def _cells(self, column: int) -> list[str]:
        return [cell for row in self.rows if (cell := row.cell(column))]

    def _asked_columns(self) -> list[int]:
        cells = {column: self._cells(column) for column in _used_columns(self.rows)}
        half = sum(map(_has_text, self.rows)) / 2
        return [n for n, found in cells.items() if sum(map(is_asked, found)) >= half]

    def _text_columns(self) -> list[int]:
        """Those with phrases. Single words may as well be names or tags."""
        return [n for n in _used_columns(self.rows) if any(map(_PHRASE.search, self._cells(n)))]

    def _whole_cell(self, row: Row, column: int, width: int) -> str:
        """A row that is wider than the others has a separator that should have been quoted."""
        is_split = self.separator and any(map(str.strip, row.cells[width:]))
        if not is_split or is_asked(row.cell(column)):
            return row.cell(column)
        if column == width - 1:
            return " ".join(self._joined(row, column).split())
        raise UnreadableError(
            f"{row.place} has more cells than the others; put its question in double quotes"
        )

    def _joined(self, row: Row, column: int) -> str:
        text, *rest = row.cells[column:] or [""]
        for cell in filter(str.strip, rest):
            in_figure = text[-1:].isdigit() and re.match(r"\d{3}\b", cell)
            text += f"{self.separator}{'' if in_figure else ' '}{cell}"
        return text


def _has_text(row: Row) -> bool:
    return not row.is_blank


def _is_short_text(row: Row) -> bool:
    return not any(len(c.split()) > _HEADER_WORDS or _IDENTIFIER.fullmatch(c) for c in row.filled)


def _may_be_names(row: Row) -> bool:
    return _is_short_text(row) and not any(map(is_asked, row.filled))


def _heads(name: str, cells: list[str]) -> bool:
    """As "Priority" does "high" and "low", and "budget" does figures."""
    are_tags = name[0].isupper() and all(cell.islower() and " " not in cell for cell in cells)
    return len(cells) > 1 and (are_tags or all(map(_IDENTIFIER.fullmatch, cells)))


def _width(rows: list[Row]) -> int:
    return max((len(row.cells) for row in rows), default=0)


def _used_columns(rows: list[Row]) -> list[int]:
    return sorted({n for row in rows for n, cell in enumerate(row.cells) if cell.strip()})


def _unnamed_ids(rows: list[Row]) -> int | None:
    """The first column, if it tells the rows apart by something like 7 or Q-12."""
    for column in _used_columns(rows)[:1]:
        cells = [row.cell(column) for row in rows]
        if len(set(cells)) == len(cells) and all(map(_IDENTIFIER.fullmatch, cells)):
            return column
    return None
