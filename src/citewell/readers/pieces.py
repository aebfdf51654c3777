"""A large text file in pieces, which all the workers can read at once and in little memory."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from citewell.errors import UnreadableError
from citewell.evidence.sources import Document, Link, Snapshot
from citewell.readers.formats import naming_faults, prose_format, read_text, text_in

_PIECE_BYTES = 500_000
# A fence, or the empty line before a block at the margin.
_LANDMARK = re.compile(rb"^```|(^\r?\n)(?=\S)", re.MULTILINE)


def pieces_of(path: Path) -> list[Callable[[], Document]]:
    """A read for each piece. There are none if the format has to be read as a whole."""
    with naming_faults(), path.open("rb") as file:
        kind = prose_format(file.read(_PIECE_BYTES).rpartition(b"\n")[0], path.name)
        return [partial(_read_piece, path, *span, kind) for span in _spans(file)] if kind else []


class Whole:
    """Takes the pieces in order. The first gives the title, author and date."""

    def __init__(self) -> None:
        self._first: Document | None = None
        # One buffer, since the memory of many freed strings is not given back to the system.
        self._text = bytearray()
        self._length = 0
        self._links: list[Link] = []

    def add(self, piece: Document) -> None:
        if text := piece.snapshot.text:
            gap = "\n\n" if self._first else ""
            at = self._length + len(gap)
            self._links += [replace(k, start=at + k.start, end=at + k.end) for k in piece.links]
            self._text += (gap + text).encode()
            self._first, self._length = self._first or piece, at + len(text)

    def document(self) -> Document:
        if self._first is None:
            raise UnreadableError("it holds no text")
        snapshot = Snapshot(self._text.decode(), self._first.snapshot.reader)
        return replace(self._first, snapshot=snapshot, links=tuple(self._links))


def _spans(file: BinaryIO) -> Iterator[tuple[int, int]]:
    """Where each piece starts, and its size."""
    start = file.seek(0)
    while data := file.read(_PIECE_BYTES) + file.readline():
        size = _last_break(data) if file.read(1) else len(data)
        yield start, size
        start = file.seek(start + size)


def _last_break(data: bytes) -> int:
    """Between two blocks and outside code, unless that would leave most of the data over."""
    last, in_code = 0, False
    for landmark in _LANDMARK.finditer(data):
        if not landmark[1]:
            in_code = not in_code
        elif not in_code:
            last = landmark.end()
    return last if last > len(data) // 10 else len(data)


def _read_piece(path: Path, start: int, size: int, kind: str) -> Document:
    with naming_faults(), path.open("rb") as file:
        file.seek(start)
        return read_text(text_in(file.read(size)), kind)
