"""What was read: the text itself, and where and when it was found."""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal
from urllib.parse import urlsplit

from citewell.evidence.codec import to_json
from citewell.evidence.text import sha256

# A snippet is a search engine's excerpt of a page that could not be read: weaker evidence.
SourceKind = Literal["file", "web", "snippet", "tool"]


@dataclass(frozen=True)
class Mark:
    """From `start` until the next mark, the text is on this page, sheet or timestamp."""

    start: int
    label: str


@dataclass(frozen=True)
class Snapshot:
    """The text read from one source, in the layout that `evidence.sentences` describes."""

    text: str
    reader: str = "text"
    marks: tuple[Mark, ...] = ()

    @cached_property
    def sha256(self) -> str:
        return sha256(self.text)

    @cached_property
    def id(self) -> str:
        """Unlike `sha256`, this tells a PDF with its pages from a text file of the same words."""
        return sha256(to_json([self.sha256, self.reader, self.marks]))

    def locate(self, offset: int) -> str | None:
        position = bisect_right(self.marks, offset, key=lambda mark: mark.start)
        return self.marks[position - 1].label if position else None


@dataclass(frozen=True)
class Link:
    """A hyperlink or a footnote reference at a span of a snapshot.

    `target` is the link's address, or the footnote's text with the addresses in it.
    """

    start: int
    end: int
    target: str
    is_footnote: bool = False


@dataclass(frozen=True)
class Document:
    """What a reader makes of some bytes. Dates are ISO 8601, as precise as the source is."""

    snapshot: Snapshot
    title: str | None = None
    author: str | None = None
    published_at: str | None = None
    links: tuple[Link, ...] = ()
    # What is missing from the text, and why.
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Source:
    """Where and when a snapshot was read. `id` is given when a run first consults it."""

    id: str = ""
    uri: str
    title: str
    kind: SourceKind
    sha256: str | None = None
    snapshot_id: str | None = None
    retrieved_at: str | None = None
    published_at: str | None = None
    author: str | None = None
    note: str = ""


@dataclass(frozen=True)
class Quote:
    """A span of a source's snapshot: `snapshot.text[start:end] == text`, always."""

    source: str
    start: int
    end: int
    text: str
    locator: str | None = None

    def overlaps(self, other: "Quote") -> bool:
        return self.source == other.source and self.start < other.end and other.start < self.end


@dataclass(frozen=True)
class Reading:
    """A source together with its text."""

    source: Source
    snapshot: Snapshot

    @classmethod
    def of(cls, document: Document, uri: str, kind: SourceKind, untitled: str = "") -> "Reading":
        """A document read just now. `untitled` is the title to use if it has none."""
        source = Source(
            uri=uri,
            title=document.title or untitled or uri,
            kind=kind,
            sha256=document.snapshot.sha256,
            snapshot_id=document.snapshot.id,
            retrieved_at=timestamp(),
            published_at=document.published_at,
            author=document.author,
            note=document.note,
        )
        return cls(source, document.snapshot)

    def quote(self, start: int, end: int) -> Quote:
        text = self.snapshot.text[start:end]
        return Quote(self.source.id, start, end, text, self.snapshot.locate(start))


def is_address(name: str) -> bool:
    """Whether a source is named by a web address, valid or not, rather than by a path."""
    return name.lower().startswith(("http://", "https://"))


def is_valid_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
