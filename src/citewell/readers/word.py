"""Word. Its XML is read directly: python-docx shows no footnotes, text boxes or fields."""

import re
from dataclasses import dataclass
from zipfile import ZipFile

from lxml import etree
from lxml.etree import _Element as Element

from citewell.readers.inline import Run, raised, text_of
from citewell.readers.layout import Layout
from citewell.readers.package import attribute, local_name, part, relations, setting
from citewell.readers.tables import Cell, heads_by_emphasis
from citewell.readers.word_numbers import Numbering

_HYPERLINK = re.compile(r'\s*HYPERLINK\s+(?:\\[a-km-z]\s+)*"?([^"\s\\]+)')
_SPACING = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_ON = ("true", "1", "on")
_MAX_SPAN = 64


@dataclass
class _Field:
    """An instruction such as HYPERLINK, which governs the text up to its end mark."""

    code: str = ""


class WordFile:
    def __init__(self, archive: ZipFile, main: str) -> None:
        self._archive = archive
        self._main = main
        styles = part(archive, "word/styles.xml").iter("{*}style")
        self._styles = {attribute(style, "styleId"): style for style in styles}
        self._numbering = Numbering(part(archive, "word/numbering.xml"))
        self._fields: list[_Field] = []
        self._addresses: dict[str, str] = {}
        self._notes: dict[tuple[str, str], str] = {}
        self._cited: dict[tuple[str, str], int] = {}

    def write(self, layout: Layout) -> None:
        for kind in ("footnote", "endnote"):
            for note in self._open(f"word/{kind}s.xml").iterfind("{*}" + kind):
                runs = self._flat(note)
                text = text_of(runs)
                addresses = dict.fromkeys(
                    r.target for r in runs if r.target and r.target not in text
                )
                self._notes[f"{kind}Reference", attribute(note, "id")] = " ".join(
                    [text, *addresses]
                )
        self._blocks(layout, self._open(self._main))
        for key, number in self._cited.items():
            layout.paragraph(f"[{number}] {self._notes[key]}")

    def _open(self, name: str) -> Element:
        """A part with tracked changes accepted, and without the second copy of each text box."""
        self._addresses = relations(self._archive, name)
        root = part(self._archive, name)
        etree.strip_elements(root, "{*}Fallback", "{*}del", "{*}moveFrom")
        return root

    def _blocks(self, layout: Layout, parent: Element) -> None:
        for element in parent.iterchildren(etree.Element):
            tag = local_name(element)
            if tag == "p":
                self._paragraph(layout, element)
                for box in element.iterfind(".//{*}txbxContent"):
                    if next(box.iterancestors("{*}p")) is element:
                        self._blocks(layout, box)
            elif tag == "tbl" and _holds_data(element):
                self._table(layout, element)
            else:
                self._blocks(layout, element)

    def _paragraph(self, layout: Layout, element: Element) -> None:
        runs = self._runs(element)
        list_id = self._property(element, "pPr/numPr/numId")
        depth = _whole(self._property(element, "pPr/numPr/ilvl"))
        label = self._numbering.next_label(list_id, depth)
        labelled = [Run(f"{label} "), *runs]
        style = self._property(element, "name").lower()
        if not text_of(runs):
            return
        if heading := re.fullmatch(r"title|heading (\d)", style):
            layout.heading(labelled, int(heading[1] or 1))
        elif (outline := self._property(element, "pPr/outlineLvl")) in set("012345"):
            layout.heading(labelled, int(outline) + 1)
        elif number := re.fullmatch(r"(\d{1,3})[.)]?", label):
            layout.item(runs, int(number[1]), depth)
        elif label.startswith("["):  # an entry in a list of references
            layout.paragraph(labelled)
        elif list_id not in ("", "0"):
            layout.item(labelled, None, depth)
        else:
            layout.lines(runs)

    def _property(self, paragraph: Element, path: str) -> str:
        """A paragraph's own setting, else that of its style or of one that this is based on."""
        value, style = setting(paragraph, path), self._styles.get(setting(paragraph, "pPr/pStyle"))
        for _ in range(10):
            if value or style is None:
                break
            value, style = setting(style, path), self._styles.get(setting(style, "basedOn"))
        return value

    def _table(self, layout: Layout, table: Element) -> None:
        rows = list(table.iter("{*}tr"))
        grid: list[list[Cell]] = []
        for row in rows:
            line: list[Cell] = [""] * min(_whole(setting(row, "trPr/gridBefore")), _MAX_SPAN)
            for cell in row.iter("{*}tc"):
                above = grid[-1][len(line) :] if grid else []
                is_merged = above and setting(cell, "tcPr/vMerge") in ("true", "continue")
                line.append(above[0] if is_merged else self._flat(cell))
                line += [None] * (min(_whole(setting(cell, "tcPr/gridSpan")), _MAX_SPAN) - 1)
            grid.append(line)
        marked = sum(setting(row, "trPr/tblHeader") in _ON for row in rows[:-1])
        bold = [list(map(_is_bold, row.iter("{*}tc"))) for row in rows[:30]]
        is_form = heads_by_emphasis([row for row in bold if len(row) > 1]) == 0
        layout.table(grid, marked or (0 if is_form else None))

    def _flat(self, parent: Element) -> list[Run]:
        return [run for each in parent.iter("{*}p") for run in (*self._runs(each), Run(" "))]

    def _runs(self, parent: Element, target: str | None = None) -> list[Run]:
        runs: list[Run] = []
        for element in parent.iterchildren(etree.Element):
            tag = local_name(element)
            if tag == "t" or tag in _SPACING:
                runs.append(Run(_SPACING.get(tag, element.text or ""), target or self._linked()))
            elif tag in ("fldChar", "instrText"):
                self._follow_field(element)
            elif note := self._notes.get(
                key := (tag, attribute(element, "id") if "note" in tag else "")
            ):
                number = self._cited.setdefault(key, len(self._cited) + 1)
                runs.append(Run(f"[{number}]", note, is_footnote=True))
            elif tag == "hyperlink":
                runs += self._runs(element, self._addresses.get(attribute(element, "id")))
            elif tag == "fldSimple":
                runs += self._runs(element, _address(attribute(element, "instr")) or target)
            elif tag == "r":
                runs += _as_shown(element, self._runs(element, target))
            elif tag not in ("txbxContent", "pPr", "rPr"):
                runs += self._runs(element, target)
        return runs

    def _follow_field(self, element: Element) -> None:
        mark = attribute(element, "fldCharType")
        if mark == "begin":
            self._fields.append(_Field())
        elif self._fields and mark == "end":
            self._fields.pop()
        elif self._fields and not mark:
            self._fields[-1].code += element.text or ""

    def _linked(self) -> str | None:
        return next(filter(None, (_address(field.code) for field in self._fields)), None)


def _as_shown(run: Element, runs: list[Run]) -> list[Run]:
    if setting(run, "rPr/vanish") in _ON:
        return []
    return raised(runs) if setting(run, "rPr/vertAlign") == "superscript" else runs


def _address(code: str) -> str | None:
    link = _HYPERLINK.match(code)
    return link[1] if link else None


def _holds_data(table: Element) -> bool:
    """A table of one column, or one with tables in it, only frames or places its text."""
    has_columns = any(len(list(row.iter("{*}tc"))) > 1 for row in table.iter("{*}tr"))
    return has_columns and table.find(".//{*}tbl") is None


def _is_bold(cell: Element) -> bool:
    """An empty cell counts, as in the corner of a header."""
    runs = (run for run in cell.iter("{*}r") if (run.findtext("{*}t") or "").strip())
    return all(setting(run, "rPr/b") in _ON for run in runs)


def _whole(value: str) -> int:
    return int(value) if value.isdecimal() else 0
