"""What a page is made of, in no particular format. `layout` makes these; PDF and Word set them."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from citewell.evidence.text import normalise

# A span with a colour is a flag: a verdict in words.
Colour = Literal["red", "yellow", "cyan", "green"]
Style = Literal["plain", "strong", "quiet", "struck"] | Colour
Role = Literal[
    "title",
    "subtitle",
    "heading",
    "subheading",
    "body",
    "callout",
    "finding",  # a claim of an audit
    "detail",  # what stands under it
    "entry",  # a source
    "small",
]

# How much of a table's width its first column takes. The others share the rest equally.
LABEL_SHARE = 0.18
# Ink, quiet ink, accent, rules, and the ground of a box.
PALETTE = ("1B1F24", "5A6470", "1F4E79", "C9CFD6", "F3F5F7")
# Each flag's ink and ground.
FLAG_COLOURS = {
    "red": ("9B1C1C", "FBE3E1"),
    "yellow": ("7A4B00", "FCEFCB"),
    "cyan": ("3B4A5E", "E6EBF1"),
    "green": ("17603A", "DFF2E5"),
}


_SPACES = re.compile(r"[ \n\t]+")


@dataclass(frozen=True)
class Span:
    text: str
    style: Style = "plain"
    link: str | None = None


@dataclass(frozen=True)
class Note:
    """A footnote, whose mark stands here."""

    spans: tuple[Span, ...]


Inline = Span | Note


@dataclass(frozen=True)
class Paragraph:
    inlines: tuple[Inline, ...]
    role: Role = "body"


@dataclass(frozen=True)
class Items:
    """A list. Each item is one or more paragraphs."""

    items: tuple[tuple[Paragraph, ...], ...]
    numbered: bool = False


@dataclass(frozen=True)
class Table:
    """All rows are equally long. The first row and the first column hold labels."""

    rows: tuple[tuple[Paragraph, ...], ...]


Block = Paragraph | Items | Table


def paragraph(role: Role, *parts: Inline | str) -> Paragraph:
    return Paragraph(tuple(Span(p) if isinstance(p, str) else p for p in parts if p), role)


def printable(text: str) -> str:
    """On one line, and without the control characters that neither a font nor XML can hold."""
    kept = (c for c in normalise(text) if c in "\n\t" or unicodedata.category(c) != "Cc")
    return _SPACES.sub(" ", "".join(kept))


def is_right_to_left(text: str) -> bool:
    """Whether most of its letters are, as in Arabic or Hebrew."""
    directions = [] if text.isascii() else [unicodedata.bidirectional(c) for c in text]
    return directions.count("R") + directions.count("AL") > directions.count("L")


def text_of(block: Paragraph) -> str:
    """Its words, without its footnotes."""
    return "".join(inline.text for inline in block.inlines if isinstance(inline, Span))
