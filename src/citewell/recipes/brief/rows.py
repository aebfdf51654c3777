"""Reads a table of several firms, whether each has a row or a column."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from citewell.checks.pages import Line
from citewell.recipes.brief.names import Names

# The label of a field or a column whose values are firms.
FIRM_LABEL = re.compile(r"(?i:(?:company |business )?name|company|competitor|firm|provider|vendor)")

_US = re.compile(r"(?:^|: | \| )(?:Us|We|Them|Others)(?:$|: | \| )")
_CELL = re.compile(r"(?:^|(?<= \| ))(?:((?:(?! \| ).)+?): )?(.+?)(?= \| |$)")
_EMPTY = re.compile(r"\W*|n/?a|unknown|tb[acd]|not (?:found|known|listed|stated)", re.IGNORECASE)
_OF_OTHERS = re.compile(r"rival|competitor|market average", re.IGNORECASE)
_POINTS_ELSEWHERE = re.compile(r"rival|competitor|near|alternative|similar|parent|owner", re.I)


@dataclass(frozen=True)
class Value:
    """One cell with its label. `spans` are of the cell, and then of the head of its row."""

    competitor: str
    text: str
    spans: tuple[tuple[int, int], ...]


def row_values(row: Line, names: Names) -> Iterator[Value]:
    """Nothing for a row in which no competitor heads the row or a column."""
    cells = list(_CELL.finditer(row.text))

    def span(cell: re.Match[str], group: int = 0) -> tuple[int, int]:
        return row.start + cell.start(group), row.start + cell.end(group)

    filled = [cell for cell in cells if not _EMPTY.fullmatch(cell[2])]
    if any(names.mentions(cell[1] or "") for cell in cells):
        label = None if names.mentions(cells[0][1] or "") else cells[0]
        for cell in filled:
            if (owner := names.sole(cell[1] or "")) and label:
                yield Value(owner, f"{label[2]}: {cell[2]}", (span(cell), span(label, 2)))
            elif owner:
                yield Value(owner, cell[0], (span(cell),))
    elif (key := _key(cells, names)) and (owner := names.sole(key[2])):
        own = (cell for cell in filled if not _OF_OTHERS.search(cell[1] or ""))
        others = [cell for cell in own if not names.mentions(cell[2])]
        yield from (Value(owner, cell[0], (span(cell), span(key))) for cell in others)


def compares_firms(rows: Sequence[Line]) -> bool:
    """Whether a table that names no competitor still has more than the page's own firm in it."""
    return any(
        _US.search(row.text) or FIRM_LABEL.fullmatch(row.text.split(": ")[0]) for row in rows
    )


def heads_record(label: str, value: str, names: Names) -> bool:
    """Whether a field or a cell says whose the others are, as "Gym: Pulse" does."""
    rest = re.sub(r"\(.*\)", "", names.without(value))
    is_name = bool(names.mentions(value)) and names.is_common(rest) and not re.search(r"\d", rest)
    return is_name and bool(FIRM_LABEL.fullmatch(label) or not _POINTS_ELSEWHERE.search(label))


def _key(cells: list[re.Match[str]], names: Names) -> re.Match[str] | None:
    """The cell that says whose row it is: one labelled so, or the first that has a name in it."""
    labelled = (c for c in cells if FIRM_LABEL.fullmatch(c[1] or "") or names.is_kind(c[1] or ""))
    named = (c for c in cells if names.mentions(c[2]) or not _is_aside(c, names))
    keys = (*islice(labelled, 1), *islice(named, 1))
    return next((key for key in keys if heads_record(key[1] or "", key[2], names)), None)


def _is_aside(cell: re.Match[str], names: Names) -> bool:
    """A rank, a date or a town may stand before the name."""
    return names.is_common(cell[2]) or bool(re.match(r"(?i)city|town|area|date", cell[1] or ""))
