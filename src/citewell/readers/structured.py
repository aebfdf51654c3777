"""CSV, spreadsheets, JSON, notebooks and XML."""

import csv
import io
import json
import re
from collections import Counter
from datetime import datetime
from itertools import islice
from typing import Any

from lxml import etree

from citewell.readers.layout import Layout
from citewell.readers.markdown import write_markdown
from citewell.readers.markup import parse_html, write_html


def parse_xml(data: bytes, encoding: str | None = None) -> Any:
    parser = etree.XMLParser(
        encoding=encoding, resolve_entities=False, no_network=True, remove_comments=True
    )
    return etree.fromstring(data, parser)


def write_csv(layout: Layout, text: str) -> None:
    def evenness(separator: str) -> tuple[int, int]:
        rows = islice(csv.reader(io.StringIO(text), delimiter=separator), 200)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    csv.field_size_limit(2**31 - 1)
    text = re.sub(r"\Asep=.\n", "", text)
    separator = max("\t;,|", key=evenness)
    layout.table(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True))


def write_workbook(layout: Layout, data: bytes) -> None:
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for name in book.sheet_names:
        layout.mark(f"sheet {name}")
        layout.table([_cell(v) for v in row] for row in book.get_sheet_by_name(name).to_python())


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def write_json(layout: Layout, text: str) -> None:
    try:
        value = json.loads(text, parse_float=str)
    except ValueError:
        value = [json.loads(line, parse_float=str) for line in text.split("\n") if line.strip()]
    if not (isinstance(value, dict) and "nbformat" in value and "cells" in value):
        _write_value(layout, "", value)
        return
    for number, cell in enumerate(value["cells"], start=1):
        layout.mark(f"cell {number}")
        write = write_markdown if cell["cell_type"] == "markdown" else Layout.code
        write(layout, "".join(cell["source"]))
        for output in cell.get("outputs", []):
            layout.code("".join(output.get("text") or output.get("data", {}).get("text/plain", "")))


def _write_value(layout: Layout, key: str, value: Any) -> None:
    if isinstance(value, dict):
        for name, inner in value.items():
            _write_value(layout, f"{key} {name}".strip(), inner)
    elif isinstance(value, list) and any(isinstance(inner, dict | list) for inner in value):
        layout.paragraph(f"{key}:" if key else "")
        layout.table(([_flat(inner)] for inner in value), has_header=False)
    elif key:
        layout.field(key, _flat(value))
    else:
        layout.paragraph(_flat(value))


def _flat(value: Any) -> str:
    if isinstance(value, dict):
        return " | ".join(f"{name}: {_flat(inner)}" for name, inner in value.items())
    if isinstance(value, list):
        return ", ".join(map(_flat, value))
    return value if isinstance(value, str) else json.dumps(value)


def write_xml(layout: Layout, text: str) -> None:
    _write_element(layout, parse_xml(text.strip().encode(), "utf-8"))


def _write_element(layout: Layout, element: Any) -> None:
    name = etree.QName(element).localname
    pairs = (f"{etree.QName(key).localname}: {value}" for key, value in element.items())
    layout.field(name, " | ".join(pairs))
    if not element.xpath("text()[normalize-space()]"):
        for child in element.iterchildren(etree.Element):
            _write_element(layout, child)
    elif re.search("</(?:p|div|a|li)>", text := element.xpath("string()")):
        write_html(layout, parse_html(text))
    else:
        layout.field(name, text)
