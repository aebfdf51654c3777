"""The large files of `benchmarks.scale`, made of real text with one sentence planted in it."""

import re
import textwrap
from itertools import cycle, islice

from tests.readers.files import at, column, pdf

QUESTION = "How many passengers did the Orlex ferry carry?"
ANSWER = "The Orlex ferry carried 48,213 passengers in its last year."
PLANTED_PAGE = 871
_LINES_A_PAGE = 54


def paragraphs(source):
    """Those of its `.txt` files, over again if they run out."""
    paths = sorted(path for path in source.rglob("*.txt") if path.is_file())
    if not paths:
        raise SystemExit(f"{source} holds no .txt file.")
    for path in cycle(paths):
        yield from path.read_text("utf-8", "replace").split("\n\n")


def write_pdf(source, place):
    """Full pages of wrapped prose, each with a running head and its number."""
    prose = (" ".join(text.split()) for text in paragraphs(source) if text[:1].isupper())
    lines = (line for text in prose if text.isascii() for line in [*textwrap.wrap(text, 95), ""])
    pages = []
    for number in range(1, 1001):
        body = [re.sub(r"[()\\]", r"\\\g<0>", line) for line in islice(lines, _LINES_A_PAGE)]
        if number == PLANTED_PAGE:
            body[20:23] = ["", ANSWER, ""]
        pages.append(at(72, 760, "Collected manuals") + column(72, 720, body) + at(300, 40, number))
    (path := place / "manual.pdf").write_bytes(pdf(*pages))
    return path


def write_texts(source, place, megabytes):
    """One file, and a folder that holds the same text in many."""
    one, many, texts = place / "all.log", place / "many", paragraphs(source)
    many.mkdir()
    with one.open("wb") as whole:
        for number in range(10 * megabytes):
            part = bytearray(f"{ANSWER}\n\n".encode() if number == 7 * megabytes else b"")
            while len(part) < 100_000:
                part += f"{next(texts)}\n\n".encode()
            whole.write(part)
            (many / f"{number}.log").write_bytes(part)
    return one, many
