"""Rich Text Format."""

import re
from itertools import groupby

from striprtf.striprtf import rtf_to_text

from citewell.evidence.sources import Document
from citewell.evidence.text import normalise
from citewell.readers.layout import Layout

# A link's address and its words. Striprtf keeps the address for only some writers' files.
_LINK = re.compile(
    r"""\{\s*\\\*\\fldinst[^"]{0,300}?HYPERLINK\s+"(\w+:[^"\s]+)".{0,2000}?"""
    r"\{\s*\\fldrslt((?:[^{}]|\{[^{}]*\})*+)\}",
    re.DOTALL,
)


def read_rtf(source: str) -> Document:
    text = rtf_to_text(_LINK.sub(r"{\2 (\1)}", source), errors="replace")  # type: ignore[no-untyped-call]
    # Characters beyond the first plane come out as the two halves that RTF writes.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    layout = Layout()
    # Striprtf ends each cell with a bar.
    lines = normalise(text).split("\n")
    for is_table, group in groupby(lines, key=lambda line: line.endswith("|")):
        if is_table:
            layout.table(line.split("|")[:-1] for line in group)
        else:
            for line in group:
                layout.paragraph(line)
    return layout.document("rtf")
