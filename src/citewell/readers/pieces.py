"""A large text file in pieces, which all the workers can read at once and in little memory."""

import re
from collections.abc import Callable, Iterator, Sequence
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


def joined(pieces: Sequence[Document]) -> Document:
    """The first piece gives the title, author and date."""
    pieces = [piece for piece in pieces if piece.snapshot.text]
    if not pieces:
        raise UnreadableError("it holds no text")
    links: list[Link] = []
    offset = 0
    for piece in pieces:
        links += [replace(k, start=k.start + offset, end=k.end + offset) for k in piece.links]
        offset += len(piece.snapshot.text) + 2
    text = "\n\n".join(piece.snapshot.text for piece in pieces)
    snapshot = Snapshot(text, pieces[0].snapshot.reader)
    return replace(pieces[0], snapshot=snapshot, links=tuple(links))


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
