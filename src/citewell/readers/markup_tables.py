"""The cells of an HTML table, by column."""

from collections.abc import Callable

from lxml.etree import _Element as Element

from citewell.readers.inline import Run
from citewell.readers.tables import Cell, heads_by_emphasis

_MAX_SPAN = 100


def holds_data(table: Element) -> bool:
    """Older pages and most e-mails use tables only to place their text."""
    if table.get("role") == "presentation" or table.find(".//table") is not None:
        return False
    if table.find(".//th") is not None:
        return True
    has_columns = any(len(_cells(row)) > 1 for row in table.iter("tr"))
    prose = ".//h1|.//h2|.//h3|.//pre|.//td[count(p) > 2 or string-length(normalize-space()) > 900]"
    return has_columns and not table.xpath(prose)


def grid(table: Element, read: Callable[[Element], list[Run]]) -> list[list[Cell]]:
    """A cell that spans rows is repeated in each."""
    lines: list[list[Cell]] = []
    from_above: dict[tuple[int, int], Cell] = {}
    for number, row in enumerate(_rows(table)):
        line: list[Cell] = []
        for cell in [*_cells(row), None]:
            while (number, len(line)) in from_above:
                line.append(from_above.pop((number, len(line))))
            if cell is None:
                break
            for offset in range(min(count_in(cell, "colspan"), _MAX_SPAN)):
                line.append(None if offset else read(cell))
                for below in range(1, min(count_in(cell, "rowspan"), _MAX_SPAN)):
                    from_above[number + below, len(line) - 1] = line[-1]
        lines.append(line)
    return lines


def header_rows(table: Element) -> int | None:
    rows = _rows(table)
    heads = next((n for n, row in enumerate(rows) if not _is_head(row)), min(1, len(rows)))
    if any(len(_cells(row)) > 1 for row in rows[:heads]):
        return heads
    filled = ([cell for cell in _cells(row) if _text(cell)] for row in rows[:30])
    bold = [list(map(_is_bold, cells)) for cells in filled if len(cells) > 1]
    if not bold:
        return heads or None
    if heads_by_emphasis(bold) == 0 or bold == [[True, False]]:
        return 0
    return None


def count_in(element: Element, attribute: str) -> int:
    value = element.get(attribute, "")
    return max(1, int(value)) if value.isdecimal() and len(value) < 9 else 1


def _rows(table: Element) -> list[Element]:
    return [row for row in table.iter("tr") if _cells(row)]


def _cells(row: Element) -> list[Element]:
    return list(row.iterchildren("td", "th"))


def _text(element: Element) -> str:
    return "".join(element.itertext()).strip()


def _is_head(row: Element) -> bool:
    named = [cell.tag == "th" for cell in _cells(row) if cell.tag == "th" or _text(cell)]
    return row.getparent().tag == "thead" or (bool(named) and all(named))


def _is_bold(cell: Element) -> bool:
    return cell.tag == "th" or _text(cell) == "".join(map(_text, cell.iter("b", "strong")))
