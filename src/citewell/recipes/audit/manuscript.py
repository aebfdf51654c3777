"""A report in any format, as the text that the parser takes, and the way back to its lines."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass, replace
from html import unescape
from pathlib import PurePath

from citewell.errors import InputError, UnreadableError
from citewell.evidence.sources import Document, Mark
from citewell.evidence.words import words
from citewell.readers.pool import ReaderPool
from citewell.readers.sniffing import binary_kind, text_format
from citewell.readers.text import decode
from citewell.recipes.audit.draft import Draft, Statement
from citewell.recipes.audit.own_reports import unreadable_run
from citewell.recipes.audit.parse import parse

_CONTAINER = re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0|\s*%PDF-")
_MARKDOWN = re.compile(r"^#{1,6} \S|\]\(http", re.MULTILINE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_NOT_SHOWN = re.compile(r"(?is)<title\b[^<]*+|<[^<>]*+>")
_COLUMN_NAME = re.compile(r"(?:^|\|)[^|:]*+: ")
_PHRASE = 3
_NOTE_WORDS = 8


@dataclass(frozen=True)
class Manuscript:
    """`text` is Markdown. If it was converted to that, its lines are not those of the file."""

    name: str
    text: str
    converted: bool = False
    # Here a mark's `start` is a line of `text`.
    pages: tuple[Mark, ...] = ()
    html: str = ""

    def draft(self) -> Draft:
        draft = parse(self.text)
        if not self.converted:
            return draft
        lines = _HtmlLines(self.html)

        def placed(statement: Statement) -> Statement:
            index = bisect_right(self.pages, statement.line or 0, key=lambda mark: mark.start)
            page = self.pages[index - 1].label if index else None
            return replace(statement, line=lines.find(statement.text), page=page)

        sections = (replace(s, statements=tuple(map(placed, s.statements))) for s in draft.sections)
        return replace(draft, sections=tuple(sections))


async def read_manuscript(
    content: bytes | str, name: str, pool: ReaderPool, limit_mb: float
) -> Manuscript:
    data = content if isinstance(content, bytes) else _SURROGATE.sub("", content).encode()
    if len(data) > limit_mb * 1_000_000:
        raise InputError(
            f"Cannot audit {name}: it is over the limit of {limit_mb:g} MB for a report. "
            "Divide it, or raise CITEWELL_MAX_REPORT_MB."
        )
    text = "" if _CONTAINER.match(data) or binary_kind(data) else decode(data)
    kind = _format_of(text, name) if text or not data else "binary"
    if kind == "json":
        raise InputError(f"Cannot audit {name}: it is JSON. Give the report as a reader sees it.")
    if kind not in ("binary", "html", "rtf", "mail", "table", "rst"):
        if not text.strip():
            raise InputError(f"Cannot audit {name}: it is empty.")
        _refuse_own(name, text)
        return Manuscript(name, text.replace("\0", ""))
    try:
        document = await pool.read_bytes(data, name, whole_page=True)
    except UnreadableError as error:
        raise InputError(f"Cannot audit {name}: {str(error).rstrip('.')}.") from error
    html = text if kind == "html" else ""
    _refuse_own(name, document.snapshot.text, document.snapshot.reader, html)
    markdown, pages = _as_markdown(document)
    return Manuscript(name, markdown, True, pages, html)


def _refuse_own(name: str, text: str, reader: str = "", html: str = "") -> None:
    if own := unreadable_run(text, reader, html):
        kind, run = own
        raise InputError(
            f"Cannot audit {name}: in {kind} that Citewell made, claims cannot be told from the "
            f"quotes and remarks around them. Audit its bundle: citewell show {run} -o bundle.zip"
        )


def _format_of(text: str, name: str) -> str:
    suffix = PurePath(name).suffix.lower()
    if suffix in ("", ".txt") and _MARKDOWN.search(text):
        suffix = ".md"
    kind = text_format(text, suffix, "")
    # Guessed from the content alone, these are likelier to be prose, whose lines are worth keeping.
    return "text" if kind in ("rst", "json") and suffix != f".{kind}" else kind


def _as_markdown(document: Document) -> tuple[str, tuple[Mark, ...]]:
    """The snapshot's layout is Markdown already, but for its links and footnotes."""
    text = document.snapshot.text
    notes: dict[str, int] = {}
    edits: list[tuple[int, int, str, str]] = []
    for link in document.links:
        if link.is_footnote:
            written = f"[^note-{notes.setdefault(link.target, len(notes) + 1)}]"
        else:
            written = f"[{text[link.start : link.end]}]({link.target})"
        edits.append((link.start, link.end, written, ""))
    for mark in document.snapshot.marks:
        is_midline = mark.start and text[mark.start - 1] == " "
        edits.append((mark.start, mark.start, "\n" if is_midline else "", mark.label))
    pieces, pages = [], []
    position, line = 0, 1
    for start, end, written, page in sorted(edits):
        if start >= position:
            pieces.append(text[position:start] + written)
            position, line = end, line + pieces[-1].count("\n")
        if page:
            pages.append(Mark(line, page))
    body = _without_notes("".join([*pieces, text[position:]]), list(notes))
    definitions = [f"[^note-{number}]: {note}" for note, number in notes.items()]
    return "\n\n".join([body, *definitions]), tuple(pages)


def _without_notes(markdown: str, notes: list[str]) -> str:
    """Blanks the lines on which a page prints its footnotes, which would pass for claims."""

    def opening(text: str) -> tuple[str, ...]:
        shown = re.sub(r"\]\([^\s()]*+\)|https?://\S++", " ", text[:400])
        return tuple([word for word in words(shown) if not word.isdigit()][:_NOTE_WORDS])

    def is_note(line: str) -> bool:
        # In Citewell's own files, a source's entry begins as the notes that cite it do.
        return "[^note-" not in line and not line.startswith("[S") and opening(line) in known

    known = set(filter(None, map(opening, notes)))
    return "\n".join("" if known and is_note(line) else line for line in markdown.split("\n"))


class _HtmlLines:
    """Finds the lines of a page's source on which its claims start, asked in reading order."""

    def __init__(self, html: str) -> None:
        shown = _NOT_SHOWN.sub(lambda tag: " " + "\n" * tag[0].count("\n"), html)
        lines = enumerate(re.split(r"\r\n|\r|\n", shown), 1)
        found = [(word, number) for number, line in lines for word in words(unescape(line))]
        self._lines = [number for _, number in found]
        self._words = [word for word, _ in found]
        self._places: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for place in range(len(found)):
            for length in (_PHRASE - 1, _PHRASE):
                self._places[tuple(self._words[place : place + length])].append(place)
        self._position = 0

    def find(self, claim: str) -> int | None:
        wanted = words(_COLUMN_NAME.sub(" ", claim) if " | " in claim else claim)
        for start in range(min(len(wanted), 8)):
            places = self._places.get(tuple(wanted[start : start + _PHRASE]), [])
            if (index := bisect_left(places, self._position)) < len(places):
                self._position = places[index] + 1
                return self._lines[places[index]]
        return None
