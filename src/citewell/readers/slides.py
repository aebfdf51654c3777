"""PowerPoint."""

import io
import posixpath
from dataclasses import dataclass
from zipfile import ZipFile

from lxml.etree import _Element as Element

from citewell.readers.inline import Run, raised
from citewell.readers.layout import Layout
from citewell.readers.package import attribute, local_name, part, relations
from citewell.readers.tables import Cell

_PRESENTATION = "ppt/presentation.xml"
_TITLES = ("title", "ctrTitle")
# These repeat on every slide.
_FURNITURE = ("sldNum", "ftr", "dt")
_TRUE = ("1", "true")


def write_slides(layout: Layout, data: bytes) -> None:
    with ZipFile(io.BytesIO(data)) as archive:
        deck = _Part(archive, _PRESENTATION, relations(archive, _PRESENTATION))
        for number, entry in enumerate(deck.root().iterfind("{*}sldIdLst/{*}sldId"), start=1):
            layout.mark(f"slide {number}")
            # The entry has an id of its own too, with no namespace.
            [relation] = (value for key, value in entry.items() if key.endswith("}id"))
            _write_slide(layout, deck.follow(deck.targets[relation]))


@dataclass(frozen=True)
class _Part:
    archive: ZipFile
    name: str
    targets: dict[str, str]

    def root(self) -> Element:
        return part(self.archive, self.name)

    def follow(self, target: str) -> "_Part":
        name = posixpath.normpath(posixpath.join(posixpath.dirname(self.name), target)).lstrip("/")
        return _Part(self.archive, name, relations(self.archive, name))


def _write_slide(layout: Layout, slide: _Part) -> None:
    shapes = [
        shape
        for shape in slide.root().iter("{*}sp", "{*}graphicFrame")
        if next(shape.iterancestors("{*}Fallback"), None) is None
    ]
    title = next((shape for shape in shapes if _role(shape) in _TITLES), None)
    layout.heading("" if title is None else _text(title))
    for shape in shapes:
        if shape is not title and _role(shape) not in _FURNITURE:
            _write_shape(layout, shape, slide)
    for target in slide.targets.values():
        if posixpath.basename(target).startswith("notesSlide"):
            notes = slide.follow(target).root().iter("{*}sp")
            layout.field("Notes", "\n".join(_text(s) for s in notes if _role(s) == "body"))


def _write_shape(layout: Layout, shape: Element, slide: _Part) -> None:
    for table in shape.iter("{*}tbl"):
        layout.table(_rows(table))
    for chart in shape.iter("{*}chart"):
        _write_chart(layout, slide.follow(slide.targets[attribute(chart, "id")]).root())
    paragraphs = shape.findall("{*}txBody/{*}p")
    for paragraph in paragraphs:
        runs = _runs(paragraph, slide.targets)
        if _role(shape) in ("body", "obj") and len(paragraphs) > 1:
            layout.item(runs, None, int(attribute(paragraph.find("{*}pPr"), "lvl") or 0))
        else:
            layout.lines(runs)


def _role(shape: Element) -> str:
    """What kind of placeholder the shape fills, if any."""
    placeholder = shape.find("*/{*}nvPr/{*}ph")
    return "" if placeholder is None else attribute(placeholder, "type") or "obj"


def _runs(paragraph: Element, targets: dict[str, str]) -> list[Run]:
    runs: list[Run] = []
    for element in paragraph.iterchildren("{*}r", "{*}fld", "{*}br"):
        words = "\n" if local_name(element) == "br" else element.findtext("{*}t") or ""
        text = [Run(words, targets.get(attribute(element.find("{*}rPr/{*}hlinkClick"), "id")))]
        is_raised = float(attribute(element.find("{*}rPr"), "baseline").rstrip("%") or 0) > 0
        runs += raised(text) if is_raised else text
    return runs


def _text(holder: Element) -> str:
    paragraphs = holder.iterfind("{*}txBody/{*}p")
    return "\n".join("".join(run.text for run in _runs(p, {})) for p in paragraphs)


def _rows(table: Element) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    for row in table.iterfind("{*}tr"):
        line: list[Cell] = []
        for cell in row.iterfind("{*}tc"):
            if cell.get("vMerge") in _TRUE and rows:
                line.append(rows[-1][len(line)])
            else:
                line.append(None if cell.get("hMerge") in _TRUE else _text(cell))
        rows.append(line)
    return rows


def _write_chart(layout: Layout, chart: Element) -> None:
    """The figures that a chart stores, as a table."""

    def points(series: Element, path: str) -> dict[str, str]:
        return {p.get("idx"): p.findtext("{*}v") for p in series.iterfind(f"{{*}}{path}//{{*}}pt")}

    layout.paragraph("".join(t.text or "" for t in chart.iterfind("{*}chart/{*}title//{*}t")))
    rows: dict[str, list[str]] = {}
    for series in chart.iter("{*}ser"):
        name = series.findtext("{*}tx//{*}v") or "Value"
        categories = points(series, "cat")
        for index, value in points(series, "val").items():
            category = categories.get(index, "")
            rows.setdefault(category, [category]).append(f"{name}: {float(value):.15g}")
    for row in rows.values():
        layout.row(row)
