"""Lays out a tree of HTML elements: pages, Markdown, e-mail and books all come through here."""

import re

from lxml import etree
from lxml.etree import _Element as Element

from citewell.readers.inline import Run, joint, raised, text_of
from citewell.readers.layout import Layout
from citewell.readers.markup_tables import count_in, grid, header_rows, holds_data

HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details div dl dt fieldset "
    "figcaption figure footer form header hr legend li main nav ol p pre section summary table "
    "tbody td tfoot th thead tr ul".split()
) | set(HEADINGS)
_UNSEEN = "title script style template svg select button iframe canvas rt rp annotation".split()
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_SOURCE_BREAK = re.compile(r"(?<=(\S))[ \t]*\n\s*(?=(\S))")
_NOTE_LABEL = re.compile(r"\[?(\d{1,3}|[a-z*†‡])\]?")
# Control characters, which lxml reads but will not let be written back to a tree.
_FORBIDDEN = re.compile(
    r"&#0*(?:[0-8]|1[124-9]|2\d|3[01]|x0*(?:[0-8bcef]|1[\da-f]));", re.IGNORECASE
)
# Tags that are never closed nest deeper than the parser and the walk below can follow.
_TOO_DEEP = "boolean(" + "/*" * 250 + ")"
_WRAPPER = re.compile(r"</?(div|font|span|center|b|i)(?:\s[^<>]*)?>", re.IGNORECASE)
# XHTML may write these with no end tag, which in HTML would swallow the rest of the page.
_SELF_CLOSED = re.compile(r"<(title|script|style|textarea|iframe)\b([^<>]*)/>", re.IGNORECASE)


def parse_html(text: str) -> Element:
    from lxml.html import HtmlElement, HTMLParser

    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # The parser's own lookup calls into Python for every element that is touched.
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(element=HtmlElement))
    text = _SELF_CLOSED.sub(r"<\1\2></\1>", text)
    root = etree.fromstring(_FORBIDDEN.sub("", text).encode("utf-8", "ignore"), parser)
    if root is not None and root.xpath(_TOO_DEEP):
        flat = _WRAPPER.sub(lambda tag: "<hr>" if tag[1].lower() == "div" else "", text)
        root = etree.fromstring(flat.encode("utf-8", "ignore"), parser)
    return parser.makeelement("html") if root is None else root


def drop_unseen(root: Element) -> None:
    """Removes what a browser would not show, and what was renamed to `template` to go with it."""
    for element in root.xpath(".//*[@hidden or @style]"):
        is_hidden = element.get("hidden") in ("", "hidden") or _HIDDEN.search(
            element.get("style", "")
        )
        if is_hidden and element.tag != "body":
            element.tag = "template"
    etree.strip_elements(root, *_UNSEEN, with_tail=False)


def write_html(layout: Layout, root: Element) -> None:
    drop_unseen(root)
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
        self._add(element.text)
        for child in element:
            if child.tag in BLOCKS:
                self.flush()
                self._block(child)
                self.flush()
            elif len(child) and any(inner.tag in BLOCKS for inner in child.iterdescendants()):
                self.walk(child)
            else:
                self._runs += self._inline(child)
            self._add(child.tail)

    def _add(self, text: str | None) -> None:
        if text and (self._runs or not text.isspace()):
            self._runs.append(_run(text))

    def flush(self) -> None:
        runs, self._runs = self._runs, []
        if not runs or not any(run.text.strip() for run in runs):
            return
        if self._item:
            self._layout.item(_one_line(runs), *self._item)
            self._item = None
        else:
            self._layout.lines(runs)

    def _block(self, element: Element) -> None:
        if element.tag in HEADINGS:
            runs = [run for run in self._inline(element) if run.text not in ("¶", "#", "\uf0c1")]
            self._layout.heading(runs, HEADINGS[element.tag])
        elif element.tag == "pre":
            for line_break in element.iter("br"):
                line_break.text = "\n"
            self._layout.code("".join(element.itertext()))
        elif element.tag == "table" and holds_data(element):
            self._table(element)
        elif element.tag in ("ul", "ol"):
            self._numbers.append(count_in(element, "start") if element.tag == "ol" else None)
            self.walk(element)
            self._numbers.pop()
        elif element.tag == "dt" and _is_short_pair(element):
            self._layout.field(
                text_of(self._inline(element)).rstrip(":"), self._inline(element.getnext())
            )
            element.getnext().clear(keep_tail=True)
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
            return raised(runs)
        return [Run(" "), *runs, Run(" ")] if element.tag in BLOCKS else runs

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
        self._layout.table(grid(table, self._inline), header_rows(table))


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


def _is_short_pair(term: Element) -> bool:
    """Whether a term and its definition fit on one line, on which they can be quoted together."""
    definition = term.getnext()
    if definition is None or definition.tag != "dd" or term.find(".//a") is not None:
        return False
    is_short = (
        0 < len("".join(term.itertext()).strip()) < 60 and "".join(definition.itertext()).strip()
    )
    return bool(is_short) and [e.tag for e in definition.iterdescendants(*BLOCKS)] in ([], ["p"])


def _note_text(anchor: Element, reference: Element) -> str:
    """A footnote's words and addresses. Its anchor may be the note or a label inside it."""
    note = anchor if anchor.tag in BLOCKS else next(anchor.iterancestors(*BLOCKS), anchor)
    is_way_back = (anchor.sourceline or 0) < (reference.sourceline or 0)
    if is_way_back or note.tag in HEADINGS or note in reference.iterancestors():
        return ""
    text = text_of("".join(note.itertext())).strip("↩︎^ ")
    addresses = [a for a in note.xpath(".//a/@href") if not a.startswith("#") and a not in text]
    return " ".join([text, *addresses])
