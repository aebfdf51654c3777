"""Word, PowerPoint and OpenDocument."""

import io
import re
from typing import Any
from zipfile import ZipFile

from citewell.readers.inline import Run, text_of
from citewell.readers.layout import Layout
from citewell.readers.markup import write_html
from citewell.readers.structured import parse_xml

_ODF_AS_HTML = {"p": "p", "h": "h2", "list": "ul", "list-item": "li", "a": "a", "table": "table"}
_ODF_AS_HTML |= {"table-row": "tr", "table-cell": "td", "covered-table-cell": "td"}
_ODF_AS_HTML |= {"line-break": "br", "tracked-changes": "template", "annotation": "template"}


def _attribute(element: Any, name: str) -> str:
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), "")


class WordFile:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._styles = {
            _attribute(style, "styleId"): _attribute(style.find("{*}name"), "val").lower()
            for style in self._part("styles.xml", "{*}style")
        }
        self._addresses = self._relations("document")
        self._notes: dict[tuple[str, str], str] = {}
        self._cited: list[str] = []
        for kind in ("footnote", "endnote"):
            addresses = self._relations(f"{kind}s")
            for note in self._part(f"{kind}s.xml", "{*}" + kind):
                text = " ".join(text_of(self._runs(p)) for p in note.iter("{*}p"))
                links = [addresses.get(_attribute(h, "id"), "") for h in note.iter("{*}hyperlink")]
                parts = [text, *(link for link in links if link not in text)]
                self._notes[f"{kind}Reference", _attribute(note, "id")] = " ".join(parts)

    def write(self, layout: Layout) -> None:
        self._blocks(layout, self._part("document.xml", "{*}body")[0])
        for number, note in enumerate(self._cited, start=1):
            layout.paragraph(f"[{number}] {note}")

    def _part(self, name: str, tag: str) -> list[Any]:
        if f"word/{name}" not in self._archive.namelist():
            return []
        return list(parse_xml(self._archive.read(f"word/{name}")).iter(tag))

    def _relations(self, part: str) -> dict[str, str]:
        relations = self._part(f"_rels/{part}.xml.rels", "{*}Relationship")
        return {relation.get("Id"): relation.get("Target") for relation in relations}

    def _blocks(self, layout: Layout, parent: Any) -> None:
        for element in parent.iterchildren("{*}*"):
            tag = element.tag.rpartition("}")[2]
            if tag == "tbl":
                layout.table(map(self._cells, element.iterchildren("{*}tr")))
            elif tag == "p":
                self._paragraph(layout, element)
            if tag not in ("tbl", "Fallback"):  # a paragraph may hold text boxes
                self._blocks(layout, element)

    def _cells(self, row: Any) -> list[list[Run]]:
        cells: list[list[Run]] = []
        for cell in row.iterchildren("{*}tc"):
            cells.append([run for p in cell.iter("{*}p") for run in (*self._runs(p), Run(" "))])
            span = int(_attribute(cell.find("{*}tcPr/{*}gridSpan"), "val") or 1)
            cells += [[]] * (min(span, 64) - 1)
        return cells

    def _paragraph(self, layout: Layout, element: Any) -> None:
        style = self._styles.get(_attribute(element.find("{*}pPr/{*}pStyle"), "val"), "")
        if heading := re.fullmatch(r"title|heading (\d)", style):
            layout.heading(self._runs(element), int(heading[1] or 1))
        elif style.startswith("list ") or element.find("{*}pPr/{*}numPr") is not None:
            layout.item(self._runs(element))
        else:
            layout.lines(self._runs(element))

    def _runs(self, parent: Any, target: str | None = None) -> list[Run]:
        runs: list[Run] = []
        for element in parent.iterchildren("{*}*"):
            tag = element.tag.rpartition("}")[2]
            if tag == "t":
                runs.append(Run(element.text or "", target))
            elif spacing := {"tab": " ", "br": "\n", "noBreakHyphen": "-"}.get(tag):
                runs.append(Run(spacing, target))
            elif note := self._notes.get((tag, _attribute(element, "id"))):
                self._cited.append(note)
                runs.append(Run(f"[{len(self._cited)}]", note, is_footnote=True))
            elif tag == "hyperlink":
                runs += self._runs(element, self._addresses.get(_attribute(element, "id")))
            elif tag not in ("txbxContent", "pPr", "del", "moveFrom", "Fallback"):
                runs += self._runs(element, target)
        return runs


def write_slides(layout: Layout, data: bytes) -> None:
    from pptx import Presentation

    for number, slide in enumerate(Presentation(io.BytesIO(data)).slides, start=1):
        layout.mark(f"slide {number}")
        title = slide.shapes.title
        layout.heading(title.text if title else "")
        _write_shapes(layout, [shape for shape in slide.shapes if shape != title])
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
            layout.field("Notes", notes.text)


def _write_shapes(layout: Layout, shapes: Any) -> None:
    for shape in shapes:
        _write_shapes(layout, getattr(shape, "shapes", ()))
        if getattr(shape, "has_table", False):
            layout.table([cell.text for cell in row.cells] for row in shape.table.rows)
        elif shape.has_text_frame:
            for paragraph in shape.text_frame.paragraphs:
                layout.paragraph(paragraph.text)


def write_open_document(layout: Layout, archive: ZipFile) -> None:
    body = parse_xml(archive.read("content.xml")).find("{*}body")
    slides = body.findall("{*}presentation/{*}page")
    for element in list(body.iter("{*}*")):
        tag = element.tag.rpartition("}")[2]
        element.tag = _ODF_AS_HTML.get(tag, "span")
        if tag in ("s", "tab"):
            element.text = " "
        elif tag == "a":
            element.set("href", _attribute(element, "href"))
    for number, part in enumerate(slides or [body], start=1):
        layout.mark(f"slide {number}" if slides else "")
        write_html(layout, part)
