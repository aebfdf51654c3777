"""PowerPoint."""

import io
from typing import Any

from pptx import Presentation

from citewell.readers.inline import Run, raised
from citewell.readers.layout import Layout
from citewell.readers.package import local_name
from citewell.readers.tables import Cell

# These repeat on every slide.
_FURNITURE = ("SLIDE_NUMBER", "FOOTER", "DATE")


def write_slides(layout: Layout, data: bytes) -> None:
    for number, slide in enumerate(Presentation(io.BytesIO(data)).slides, start=1):
        layout.mark(f"slide {number}")
        title = slide.shapes.title
        layout.heading(title.text if title else "")
        _write_shapes(layout, [shape for shape in slide.shapes if shape != title])
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
            layout.field("Notes", notes.text)


def _write_shapes(layout: Layout, shapes: Any) -> None:
    for shape in shapes:
        role = shape.placeholder_format.type.name if shape.is_placeholder else ""
        _write_shapes(layout, getattr(shape, "shapes", ()))
        if getattr(shape, "has_table", False):
            layout.table(_rows(shape.table))
        elif getattr(shape, "has_chart", False):
            _write_chart(layout, shape.chart.part._element)
        elif shape.has_text_frame and role not in _FURNITURE:
            paragraphs = shape.text_frame.paragraphs
            for paragraph in paragraphs:
                if role in ("BODY", "OBJECT") and len(paragraphs) > 1:
                    layout.item(_runs(paragraph), None, paragraph.level)
                else:
                    layout.lines(_runs(paragraph))


def _runs(paragraph: Any) -> list[Run]:
    addresses = {run._r: run.hyperlink.address for run in paragraph.runs}
    runs: list[Run] = []
    for element in paragraph._p.content_children:
        text = [Run("\n" if local_name(element) == "br" else element.text, addresses.get(element))]
        is_raised = element.xpath("boolean(a:rPr[@baseline > 0])")
        runs += raised(text) if is_raised else text
    return runs


def _rows(table: Any) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    for row in table.rows:
        line: list[Cell] = []
        for cell in row.cells:
            if cell._tc.vMerge and rows:
                line.append(rows[-1][len(line)])
            else:
                line.append(None if cell._tc.hMerge else cell.text)
        rows.append(line)
    return rows


def _write_chart(layout: Layout, chart: Any) -> None:
    """The figures that a chart stores, as a table. Python-pptx knows only some kinds of chart."""

    def points(series: Any, path: str) -> dict[str, str]:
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
