"""Lays out a tree of HTML elements: pages, Markdown, e-mail and books all come through here."""

import re
from collections.abc import Iterator
from itertools import groupby

from lxml import etree
from lxml.etree import _Element as Element

from citewell.readers.inline import Run, joint, text_of
from citewell.readers.layout import Layout

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details div dl dt fieldset "
    "figcaption figure footer form header hr legend li main nav ol p pre section summary table "
    "tbody td tfoot th thead tr ul".split()
) | set(_HEADINGS)
_UNSEEN = "head title script style template svg select button iframe canvas rt rp".split()
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_SOURCE_BREAK = re.compile(r"(?<=(\S))[ \t]*\n\s*(?=(\S))")
_NOTE_LABEL = re.compile(r"\[?(\d{1,3}|[a-z*†‡])\]?")
_SUPERSCRIPT = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_MAX_SPAN = 100


def parse_html(text: str) -> Element:
    """The tree of a page, without what a browser would not show."""
    from lxml.html import HTMLParser

    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(text.encode("utf-8", "ignore"), parser)
    return parser.makeelement("html") if root is None else root


def write_html(layout: Layout, root: Element) -> None:
    for element in root.xpath(".//*[@hidden or @style]"):
        is_hidden = element.get("hidden") == "" or _HIDDEN.search(element.get("style", ""))
        if is_hidden and element.tag != "body":
            element.tag = "template"
    etree.strip_elements(root, *_UNSEEN, with_tail=False)
    writer = _Writer(layout, root)
    writer.walk(root)
    writer.flush()


class _Writer:
    def __init__(self, layout: Layout, root: Element) -> None:
        self._layout = layout
        self._anchors = {e.get("id") or e.get("name"): e for e in root.xpath("//*[@id]|//a[@name]")}
        self._runs: list[Run] = []
        # For each open list, the number of its next item; None in a list of bullets.
        self._numbers: list[int | None] = []
        self._item: tuple[int | None, int] | None = None

    def walk(self, element: Element) -> None:
        self._runs.append(_run(element.text))
        for child in element:
            if child.tag in _BLOCKS:
                self.flush()
                self._block(child)
                self.flush()
            elif next(child.iter(*_BLOCKS), None) is not None:
                self.walk(child)
            else:
                self._runs += self._inline(child)
            self._runs.append(_run(child.tail))

    def flush(self) -> None:
        runs, self._runs = self._runs, []
        if not any(run.text.strip() for run in runs):
            return
        if self._item:
            self._layout.item(_one_line(runs), *self._item)
            self._item = None
        else:
            self._layout.lines(runs)

    def _block(self, element: Element) -> None:
        if element.tag in _HEADINGS:
            runs = [run for run in self._inline(element) if run.text not in ("¶", "#", "\uf0c1")]
            self._layout.heading(runs, _HEADINGS[element.tag])
        elif element.tag == "pre":
            for line_break in element.iter("br"):
                line_break.text = "\n"
            self._layout.code("".join(element.itertext()))
        elif element.tag == "table" and _holds_data(element):
            self._table(element)
        elif element.tag in ("ul", "ol"):
            self._numbers.append(_number(element, "start") if element.tag == "ol" else None)
            self.walk(element)
            self._numbers.pop()
        elif element.tag == "li":
            self._list_item(element)
        else:
            self.walk(element)

    def _list_item(self, element: Element) -> None:
        number = self._numbers[-1] if self._numbers else None
        if number is not None:
            self._numbers[-1] = number + 1
        self._item = (number, max(0, len(self._numbers) - 1))
        self.walk(element)
        self.flush()
        self._item = None

    def _inline(self, element: Element) -> list[Run]:
        if element.tag == "br":
            return [Run("\n")]
        runs = [_run(element.text)]
        for child in element:
            runs += [*self._inline(child), _run(child.tail)]
        if element.tag == "a":
            return self._link(element, runs)
        if element.tag == "sup":
            return _raised(runs)
        return [Run(" "), *runs, Run(" ")] if element.tag in _BLOCKS else runs

    def _link(self, element: Element, runs: list[Run]) -> list[Run]:
        address = element.get("href", "").strip()
        if address.startswith("#"):
            label = _NOTE_LABEL.fullmatch(text_of(runs))
            note = self._anchors.get(address[1:])
            if label and note is not None and (text := _note_text(note, element)):
                return [Run(f"[{label[1]}]", text, is_footnote=True)]
        elif address and not address.startswith(("javascript:", "data:")):
            return [run._replace(target=address) for run in runs]
        return runs

    def _table(self, table: Element) -> None:
        for caption in table.iterfind("caption"):
            self._layout.paragraph(self._inline(caption))
        rows = [row for row in table.iter("tr") if _cells(row)]
        grid = list(self._grid(rows))
        heads = next((n for n, row in enumerate(rows) if not _is_head(row)), min(1, len(rows)))
        while heads and len(_cells(rows[0])) == 1 and len(grid[0]) > 1:
            self._layout.paragraph(grid[0][0])
            rows, grid, heads = rows[1:], grid[1:], heads - 1
        if heads and (names := _column_names(grid[:heads])) and any(names):
            self._layout.table([names, *grid[heads:]], has_header=True)
        else:
            has_row_names = all(_cells(row)[0].tag == "th" for row in rows)
            self._layout.table(grid, has_header=False if has_row_names else None)

    def _grid(self, rows: list[Element]) -> Iterator[list[list[Run]]]:
        """The cells by column, with merged ones repeated where they apply."""
        from_above: dict[tuple[int, int], list[Run]] = {}
        for number, row in enumerate(rows):
            line: list[list[Run]] = []
            for cell in [*_cells(row), None]:
                while (number, len(line)) in from_above:
                    line.append(from_above.pop((number, len(line))))
                if cell is None:
                    break
                runs = self._inline(cell)
                for offset in range(min(_number(cell, "colspan"), _MAX_SPAN)):
                    line.append(runs if offset == 0 or _is_head(row) else [])
                    for below in range(1, min(_number(cell, "rowspan"), _MAX_SPAN)):
                        from_above[number + below, len(line) - 1] = line[-1]
            yield line


def _run(text: str | None) -> Run:
    if text and "\n" in text and not text.isascii():
        text = _SOURCE_BREAK.sub(lambda match: joint(match[1], match[2]), text)
    return Run((text or "").replace("\n", " "))


def _one_line(runs: list[Run]) -> list[Run]:
    runs = [run for run in runs if run.text]
    return [
        Run(joint(runs[n - 1].text, runs[n + 1].text))
        if run.text == "\n" and 0 < n < len(runs) - 1
        else run
        for n, run in enumerate(runs)
    ]


def _raised(runs: list[Run]) -> list[Run]:
    """Keeps 10<sup>6</sup> from reading as 106."""
    text = text_of(runs)
    if not re.fullmatch(r"[-+−]?\d+", text):
        return runs
    target = next((run.target for run in runs if run.target), None)
    return [Run(f"[{text}]", target) if target else Run(text.translate(_SUPERSCRIPT))]


def _note_text(anchor: Element, reference: Element) -> str:
    """A footnote's words and addresses. Its anchor may be the note or a label inside it."""
    note = anchor if anchor.tag in _BLOCKS else next(anchor.iterancestors(*_BLOCKS), anchor)
    is_way_back = (anchor.sourceline or 0) < (reference.sourceline or 0)
    if is_way_back or note.tag in _HEADINGS or note in reference.iterancestors():
        return ""
    text = text_of("".join(note.itertext())).strip("↩︎^ ")
    addresses = [a for a in note.xpath(".//a/@href") if not a.startswith("#") and a not in text]
    return " ".join([text, *addresses])


def _holds_data(table: Element) -> bool:
    """Older pages and most e-mails use tables only to place their text."""
    if table.get("role") == "presentation" or table.find(".//table") is not None:
        return False
    if table.find(".//th") is not None:
        return True
    has_columns = any(len(_cells(row)) > 1 for row in table.iter("tr"))
    return has_columns and not table.xpath(".//h1|.//h2|.//h3|.//pre|.//td[count(p) > 2]")


def _cells(row: Element) -> list[Element]:
    return list(row.iterchildren("td", "th"))


def _is_head(row: Element) -> bool:
    named = [cell.tag == "th" for cell in _cells(row) if cell.tag == "th" or cell.text or len(cell)]
    return row.getparent().tag == "thead" or (bool(named) and all(named))


def _column_names(rows: list[list[list[Run]]]) -> list[str]:
    columns = range(max(map(len, rows)))
    stacks = ([text_of(row[column]) for row in rows if column < len(row)] for column in columns)
    return [" ".join(name for name, _ in groupby(stack) if name) for stack in stacks]


def _number(element: Element, attribute: str) -> int:
    value = element.get(attribute, "")
    return max(1, int(value)) if value.isdecimal() and len(value) < 9 else 1
