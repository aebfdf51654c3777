"""Sets an audited table's rows, each of them one claim, under their columns again."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

T = TypeVar("T")
# A column's name, and how many columns of that name stand before it.
Column = tuple[str, int]


@dataclass
class Rows(Generic[T]):
    columns: list[Column] = field(default_factory=list)
    rows: list[tuple[T, dict[Column, str]]] = field(default_factory=list)


def tables_of(rows: Iterable[tuple[T, str]]) -> list[Rows[T]]:
    """Each text is "Column: cell | Column: cell". One with only new columns begins a table."""
    tables: list[Rows[T]] = []
    for row, text in rows:
        cells = dict(_cells(text))
        if not tables or not any(column[0] and column in cells for column in tables[-1].columns):
            tables.append(Rows())
        tables[-1].columns += [column for column in cells if column not in tables[-1].columns]
        tables[-1].rows.append((row, cells))
    return tables


def _cells(text: str) -> Iterator[tuple[Column, str]]:
    seen: Counter[str] = Counter()
    for cell in text.split(" | "):
        name, value = cell.split(": ", 1) if ": " in cell else ("", cell)
        yield (name, seen[name]), value
        seen[name] += 1
