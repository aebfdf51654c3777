"""Builds the one layout that `evidence.sentences` describes. Every reader writes through it."""

import re
import textwrap
from collections.abc import Iterable, Sequence

from citewell.evidence.sources import Document, Link, Mark, Snapshot
from citewell.evidence.text import normalise, shorten
from citewell.readers.dates import iso_date
from citewell.readers.inline import Inline, Run, joint, runs_of, split_lines, text_of, tidy
from citewell.readers.tables import Cell, table_lines
from citewell.readers.wrapping import FIELD, wrapped

# What programs fill in when the writer gave nothing.
_NO_TITLE = re.compile(
    r"(?:untitled|unknown|anonymous|unspecified|title|(?:word )?document|(?:powerpoint )?"
    r"presentation|slide|python-\w+)[ \d]*|microsoft \w+ - .*|\W*"
    r"|.*\.(?:docx?|pdf|dvi|tex|indd|pptx?|xlsx?|odt|rtf|txt|html?|qxd)",
    re.IGNORECASE,
)
_SUBSECTION = re.compile(r"\d\.\d\.? [^\W\d]")
_FENCE = re.compile("^```", re.MULTILINE)
# Text that begins like this is set in by a space, so that it is not taken for a fence or heading.
_LIKE_MARKUP = re.compile("```|#{1,6} ")
# Headers further down than this describe something other than the document.
_HEAD = 1500


class Layout:
    def __init__(self) -> None:
        self._parts: list[str] = []
        self._length = 0
        self._group: str | None = None
        self._label: str | None = None
        self._marks: list[Mark] = []
        self._links: list[Link] = []
        self._headers: dict[str, str] = {}
        self._first_heading: str | None = None

    def mark(self, label: str) -> None:
        """What is written next is on this page, slide or sheet."""
        self._label = label

    def heading(self, inline: Inline, level: int = 1) -> None:
        if self._length < _HEAD and not _SUBSECTION.match(text := text_of(inline)):
            self._first_heading = self._first_heading or text
        self._line(inline, prefix="#" * max(1, min(level, 6)) + " ")

    def paragraph(self, inline: Inline) -> None:
        self._line(inline)

    def item(self, inline: Inline, number: int | None = None, depth: int = 0) -> None:
        marker = "- " if number is None else f"{number}. "
        self._line(inline, "items", "  " * depth + marker)

    def field(self, key: str, value: Inline) -> None:
        if text := text_of(value):
            self._note_header(f"{key}: {text}")
            self._line([Run(f"{key}: "), *runs_of(value)], "fields")

    def row(self, cells: Iterable[str]) -> None:
        """A line of cells that carry their own names."""
        line = " | ".join(filter(None, cells))
        self._note_header(text_of(line))
        self._line(line, "fields")

    def end_group(self) -> None:
        """Sets what comes next apart from the items, fields or rows before it."""
        self._group = None

    def lines(self, inline: Inline) -> None:
        """A block with line breaks, of which those that only wrap a sentence are taken out."""
        if isinstance(inline, str):  # most text, for which this is much the quicker way
            texts = [text for text in map(text_of, inline.split("\n")) if text]
            lines = [[Run(text)] for text in texts]
        else:
            lines = [line for line in map(tidy, split_lines(inline)) if line]
            texts = ["".join(run.text for run in line) for line in lines]
        joined = lines[:1]
        for position, is_wrapped in enumerate(wrapped(texts), start=1):
            if is_wrapped:
                space = joint(texts[position - 1], texts[position])
                joined[-1] += [Run(space), *lines[position]]
            else:
                joined.append(lines[position])
        self._block(joined)

    def table(self, rows: Iterable[Sequence[Cell]], heads: int | None = None) -> None:
        """`heads` counts the rows of the header; None has it guessed."""
        self._block(table_lines(rows, heads))

    def code(self, text: str) -> None:
        lines = textwrap.dedent(normalise(text)).split("\n")
        if body := "\n".join(line.rstrip() for line in lines).strip("\n"):
            self._begin(None)
            self._write("```\n" + _FENCE.sub(" ```", body) + "\n```")

    def continue_paragraph(self, inline: Inline, space: str) -> None:
        """Adds to the last line, for a sentence that runs on to the next page."""
        self._write(space)
        self._place_mark()
        self._write_runs(tidy(inline))

    def document(
        self,
        reader: str,
        title: str | None = None,
        author: str | None = None,
        date: str | None = None,
    ) -> Document:
        """The arguments are the file's metadata; its own headers fill in what that lacks."""
        header = self._headers.get
        title = _sensible(title) or header("title") or self._first_heading
        dates = (date, header("date"), header("published"), header("created"))
        return Document(
            Snapshot("".join(self._parts), reader, tuple(self._marks)),
            title=shorten(title, 300) if title else None,
            author=_sensible(author) or header("author") or header("authors"),
            published_at=next(filter(None, map(iso_date, dates)), None),
            links=tuple(self._links),
        )

    def _block(self, lines: Iterable[Inline]) -> None:
        self.end_group()
        for line in lines:
            if self._length < _HEAD:
                self._note_header(text_of(line))
            self._line(line, "block")

    def _note_header(self, line: str) -> None:
        field = FIELD.match(line)
        if field and self._length < _HEAD and " | " not in line:
            is_late_title = field[1].lower() == "title" and self._first_heading
            if not is_late_title:
                self._headers.setdefault(field[1].lower(), line[field.end() :])

    def _line(self, inline: Inline, group: str | None = None, prefix: str = "") -> None:
        if runs := tidy(inline):
            self._begin(group)
            self._write(prefix or (" " if _LIKE_MARKUP.match(runs[0].text) else ""))
            self._write_runs(runs)

    def _begin(self, group: str | None) -> None:
        """Lines of one group stand together; anything else gets a blank line before it."""
        if self._length:
            self._write("\n" if group and group == self._group else "\n\n")
        self._group = group
        self._place_mark()

    def _place_mark(self) -> None:
        if self._label:
            self._marks.append(Mark(self._length, text_of(self._label)))
            self._label = None

    def _write_runs(self, runs: list[Run]) -> None:
        for text, target, is_footnote in runs:
            if target and (words := text.strip()):
                start = self._length + text.index(words)
                self._links.append(Link(start, start + len(words), text_of(target), is_footnote))
            self._write(text)

    def _write(self, text: str) -> None:
        self._parts.append(text)
        self._length += len(text)


def _sensible(value: str | None) -> str | None:
    text = text_of(value or "")
    return None if _NO_TITLE.fullmatch(text) else text
