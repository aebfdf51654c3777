"""What is done to the lines of a PDF before they are read: order, running heads, footnotes."""

import re
from collections import Counter
from itertools import groupby
from statistics import median

from citewell.readers.inline import Run, join_lines, raised
from citewell.readers.pdf_lines import Line

_PAGE_NUMBER = re.compile(r"\W*(?:page |p\. ?)?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?\W*", re.I)
_NUMBER = re.compile(r"\d+")
_NOTE_START = re.compile(r"(\d{1,3})[.)]? ?(?=\D)")


def without_running_heads(pages: list[list[Line]]) -> list[list[Line]]:
    """Drops page numbers, and lines that recur in the same place in the margins."""
    margins = [_margin_lines(page) for page in pages]
    seen = Counter(
        key
        for number, lines in enumerate(margins)
        for key in {key for line in lines for key in _keys(line, number)}
    )
    enough = 2 if len(pages) <= 4 else 3
    kept = []
    for number, (page, lines) in enumerate(zip(pages, margins, strict=True)):
        heads = {
            id(line)
            for line in lines
            if any(seen[key] >= enough for key in _keys(line, number))
            or (len(pages) == 1 and _PAGE_NUMBER.fullmatch(line.text) and "1" in line.text.split())
        }
        kept.append([line for line in page if id(line) not in heads] or page)
    return kept


def _margin_lines(page: list[Line]) -> list[Line]:
    """Up to two rows at the top and at the foot that a gap sets apart from the rest."""
    found: list[Line] = []
    for sign in (1, -1):
        ordered = sorted(page, key=lambda line: sign * line.baseline)
        rows = [list(row) for _, row in groupby(ordered, key=lambda line: round(line.baseline))]
        for count in (2, 1):
            if len(rows) > count:
                outer, inner = rows[count - 1][0], rows[count][0]
                if abs(outer.baseline - inner.baseline) > 1.7 * min(outer.size, inner.size):
                    found += [line for row in rows[:count] for line in row]
                    break
    return found


def _keys(line: Line, page_number: int) -> list[tuple[int, str]]:
    """A running head is the same on each page, but for one number that counts with the pages."""
    text, height = line.text, round(line.baseline / 4)
    counted = [
        f"{text[: n.start()]}<{int(n[0][:9]) - page_number}>{text[n.end() :]}"
        for n in _NUMBER.finditer(text)
    ]
    if _PAGE_NUMBER.fullmatch(text):
        counted.append("<page>")
    return [(height, key) for key in [text, *counted]]


def in_reading_order(page: list[Line]) -> list[Line]:
    """Files nearly always draw one column after the other. This mends those that draw across."""
    gutter = _gutter(page)
    if gutter is None:
        return page
    ordered: list[Line] = []
    columns: tuple[list[Line], list[Line]] = ([], [])
    for line in sorted(page, key=lambda line: -line.baseline):
        if any(piece.left < gutter < piece.right for piece in line.pieces):
            ordered += [*columns[0], *columns[1], line]
            columns = ([], [])
            continue
        for is_right, column in enumerate(columns):
            if pieces := [piece for piece in line.pieces if (piece.left >= gutter) == is_right]:
                column.append(Line(pieces, line.baseline, line.size))
    return [*ordered, *columns[0], *in_reading_order(columns[1])]


def _gutter(page: list[Line]) -> float | None:
    """The place between two columns of prose whose lines are drawn in turn."""
    pairs = [line.pieces for line in page if len(line.pieces) > 1]
    prose = [row for row in pairs if all(len(piece.text.split()) >= 4 for piece in row)]
    if len(prose) < max(3, len(pairs) / 2):
        return None
    # The cells of a table begin anew in each row; the lines of a column run on.
    if sum(not piece.text[0].isupper() for row in prose for piece in row) < len(prose) / 2:
        return None
    return median(row[1].left for row in prose) - 2


def take_footnotes(page: list[Line], body_size: float) -> list[str]:
    """Takes the notes off the foot of a page, and points their raised numbers at them."""
    pieces = [piece for line in page for piece in line.pieces]
    labels = {run.text for piece in pieces for run in piece.runs if run.is_footnote}
    if not labels:
        return []
    notes: dict[str, list[str]] = {}
    size = max(
        line.size for line in page if any(r.is_footnote for p in line.pieces for r in p.runs)
    )
    body: list[Line] = []
    note: list[str] | None = None
    for line in page:
        start = _NOTE_START.match(line.text)
        if line.size >= min(size, body_size):
            note = None
        elif start and start[1] in labels:
            note = notes.setdefault(start[1], [])
        if note is None:
            body.append(line)
        else:
            addresses = {run.target for piece in line.pieces for run in piece.runs if run.target}
            note.append(line.text[start.end() :] if start and not note else line.text)
            note += [address for address in sorted(addresses) if address not in line.text]
    page[:] = body
    texts = {label: join_lines(lines) for label, lines in notes.items()}
    for piece in pieces:
        piece.runs = [_reference(run, texts) if run.is_footnote else run for run in piece.runs]
    return [f"[{label}] {text}" for label, text in texts.items()]


def _reference(run: Run, notes: dict[str, str]) -> Run:
    if run.text in notes:
        return Run(f"[{run.text}]", notes[run.text], is_footnote=True)
    return raised([Run(run.text)])[0]
