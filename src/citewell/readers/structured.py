"""JSON, notebooks and XML. A record is one line, so that its values are quoted together."""

import json
import re
from typing import Any

from lxml import etree
from lxml.etree import _Element as Element

from citewell.readers.layout import Layout
from citewell.readers.markdown import write_markdown
from citewell.readers.markup import parse_html, write_html
from citewell.readers.package import local_name, parse_xml
from citewell.readers.text import without_colours

_HOLDS_HTML = re.compile("</(?:p|div|a|li)>")
_PARAGRAPHS = ("p", "para", "simpara")
# A record with a longer value is written a value to a line, so that its prose has sentences.
_SHORT = 300


def write_json(layout: Layout, text: str) -> None:
    # Numbers stay as they are written.
    parse = json.JSONDecoder(parse_float=str, parse_int=str, strict=False).decode
    try:
        value = parse(text)
    except ValueError:
        value = [parse(line) for line in text.split("\n") if line.strip()]
    if isinstance(value, dict) and "nbformat" in value and "cells" in value:
        _write_notebook(layout, value["cells"])
    else:
        _write_value(layout, "", value)


def _write_notebook(layout: Layout, cells: list[dict[str, Any]]) -> None:
    for number, cell in enumerate(cells, start=1):
        layout.mark(f"cell {number}")
        write = write_markdown if cell["cell_type"] == "markdown" else Layout.code
        write(layout, "".join(cell["source"]))
        for output in cell.get("outputs", []):
            forms = output.get("data", {})
            if "<table" in (page := "".join(forms.get("text/html", ""))):
                write_html(layout, parse_html(page))
            elif not any(form.startswith("image/") for form in forms):
                text = output.get("text") or forms.get("text/plain", "")
                layout.code(without_colours("".join(text)))


def _write_value(layout: Layout, key: str, value: Any) -> None:
    if isinstance(value, dict):
        for name, inner in value.items():
            _write_value(layout, f"{key} {name}".strip(), inner)
    elif isinstance(value, list) and not all(map(_is_short, value)):
        for inner in value:
            layout.end_group()
            _write_value(layout, key, inner)
    elif isinstance(value, list) and any(isinstance(inner, dict | list) for inner in value):
        layout.paragraph(f"{key}:" if key else "")
        for inner in value:
            layout.row([_flat(inner)])
    elif key:
        layout.field(key, _flat(value))
    else:
        layout.paragraph(_flat(value))


def _is_short(value: Any) -> bool:
    if isinstance(value, dict):
        return all(map(_is_short, value.values()))
    if isinstance(value, list):
        return all(map(_is_short, value)) and sum(isinstance(inner, dict) for inner in value) < 3
    return not isinstance(value, str) or len(value) <= _SHORT


def _flat(value: Any, prefix: str = "") -> str:
    if isinstance(value, dict):
        return " | ".join(
            _flat(inner, f"{prefix}{name} ")
            if isinstance(inner, dict)
            else f"{prefix}{name}: {_flat(inner)}"
            for name, inner in value.items()
            if inner not in ("", [], {})
        )
    if isinstance(value, list):
        return ", ".join(map(_flat, value))
    return without_colours(value) if isinstance(value, str) else json.dumps(value)


def write_xml(layout: Layout, text: str) -> None:
    _write_element(layout, parse_xml(text.strip().encode(), "utf-8"))


def _write_element(layout: Layout, element: Element) -> None:
    name, children = local_name(element), list(element.iterchildren(etree.Element))
    if children and not element.xpath("text()[normalize-space()]") and name not in _PARAGRAPHS:
        if _is_record(element, children):
            cells = [*_attributes(element), *(v for child in children for v in _values(child))]
            layout.row(cells)
            return
        layout.end_group()
        layout.row(_attributes(element))
        for child in children:
            _write_element(layout, child)
    elif _HOLDS_HTML.search(text := element.xpath("string()")):
        write_html(layout, parse_html(text))
    elif name in _PARAGRAPHS:
        layout.paragraph(text)
    else:
        layout.row(_values(element))


def _is_record(element: Element, children: list[Element]) -> bool:
    """Whether it holds a few short values, each of another kind."""
    names = set(map(local_name, children))
    is_flat = not any(len(child) or len(child.text or "") > _SHORT for child in children)
    is_inner = element.getparent() is not None
    return is_inner and is_flat and len(names) > len(children) / 2 and names.isdisjoint(_PARAGRAPHS)


def _values(element: Element) -> list[str]:
    text = element.xpath("string()").strip()
    return [*([f"{local_name(element)}: {text}"] if text else []), *_attributes(element)]


def _attributes(element: Element) -> list[str]:
    name = local_name(element)
    return [f"{name} {key.rpartition('}')[2]}: {value}" for key, value in element.items()]
