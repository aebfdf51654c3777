"""A report as PDF. Its text reaches `pdf.typ` as JSON, so none of it is ever read as markup."""

import json
import re
from collections.abc import Callable, Iterator
from importlib.resources import files
from typing import Any

import typst

from citewell.errors import InputError
from citewell.evidence.report import Report, signature
from citewell.evidence.text import shorten
from citewell.render.blocks import (
    FLAG_COLOURS,
    LABEL_SHARE,
    PALETTE,
    Block,
    Inline,
    Items,
    Note,
    Table,
    is_right_to_left,
    paragraph,
    printable,
    text_of,
)
from citewell.render.glyphs import missing_glyphs, warning, with_stand_ins
from citewell.render.layout import lay_out
from citewell.render.naming import without_folders

_KANA = re.compile("[\u3040-\u30ff]")


def to_pdf(report: Report, tell: Callable[[str], None]) -> bytes:
    """`tell` gets the warning, if the PDF has stand-ins for characters that no font covers."""
    report, fonts = without_folders(report), typst.Fonts()
    blocks = [_block(block) for block in lay_out(report)]
    spans = list(_spans(blocks))
    # Chinese and Japanese draw the same characters differently.
    region = "JP" if any(_KANA.search(span["text"]) for span in spans) else "SC"
    if missing := missing_glyphs((span["text"] for span in spans), fonts):
        for span in spans:
            span["text"] = with_stand_ins(span["text"], missing)
        opening = 2 if blocks[1]["role"] == "subtitle" else 1
        blocks.insert(opening, _block(paragraph("callout", warning(missing))))
        tell(warning(missing))
    data = {
        "title": shorten(printable(report.question), 200),
        "signature": signature(report.id),
        "region": region,
        "palette": PALETTE,
        "flags": FLAG_COLOURS,
        "label_share": LABEL_SHARE,
        "blocks": blocks,
    }
    template = files(__package__).joinpath("pdf.typ").read_bytes()
    compiler = typst.Compiler(template, font_paths=fonts, sys_inputs={"report": json.dumps(data)})
    try:
        pdf = compiler.compile()
    except typst.TypstError as error:
        raise InputError(f"Cannot make a PDF: {shorten(error.message, 200)}.") from error
    assert isinstance(pdf, bytes)
    return pdf


def _block(block: Block) -> dict[str, Any]:
    if isinstance(block, Items):
        items = [list(map(_block, item)) for item in block.items]
        rtl = is_right_to_left("".join(text_of(item[0]) for item in block.items))
        return {"role": "numbers" if block.numbered else "bullets", "items": items, "rtl": rtl}
    if isinstance(block, Table):
        return {"role": "table", "rows": [list(map(_block, row)) for row in block.rows]}
    inlines = list(map(_inline, block.inlines))
    return {"role": block.role, "inlines": inlines, "rtl": is_right_to_left(text_of(block))}


def _inline(inline: Inline) -> dict[str, Any]:
    if isinstance(inline, Note):
        return {"note": list(map(_inline, inline.spans))}
    return {"text": printable(inline.text), "style": inline.style, "link": inline.link}


def _spans(data: object) -> Iterator[dict[str, Any]]:
    """Every piece of text, however deep it lies."""
    if isinstance(data, dict) and "text" in data:
        yield data
    elif isinstance(data, dict | list):
        for child in data.values() if isinstance(data, dict) else data:
            yield from _spans(child)
