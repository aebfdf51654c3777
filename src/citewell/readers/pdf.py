"""PDF: paragraphs, headings and tables are worked out from where the lines stand."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low

import pypdfium2

from citewell.errors import UnreadableError
from citewell.evidence.sources import Document
from citewell.readers.inline import Run, joint
from citewell.readers.layout import Layout
from citewell.readers.pdf_lines import Line, PageReader
from citewell.readers.pdf_pages import in_reading_order, take_footnotes, without_running_heads
from citewell.readers.wrapping import FIELD, ITEM, SENTENCE_END, wrapped

_HYPHENATED = re.compile(r"([^\W\d_]+)-$")
_FIRST_WORD = re.compile(r"[^\W\d_]+(-)?")
_WORDS = re.compile(r"\w+(?:-\w+)*")


def read_pdf(data: bytes) -> Document:
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        is_locked = "password" in str(error).lower() or "security" in str(error).lower()
        reason = "it is locked with a password" if is_locked else "it is a damaged PDF"
        raise UnreadableError(reason) from error
    with pdf:
        pages = [_page_lines(pdf, number) for number in range(len(pdf))]
        if sum(len(line.text) for page in pages for line in page) < 20 * len(pages):
            _refuse_scan(pdf, has_text=any(pages))
        about = pdf.get_metadata_value
        title, author, created = about("Title"), about("Author"), about("CreationDate")
    writer = _Writer(pages)
    for number, page in enumerate(without_running_heads(pages), start=1):
        writer.write_page(number, in_reading_order(page))
    return writer.layout.document("pdf", title, author, created)


def _page_lines(pdf: pypdfium2.PdfDocument, number: int) -> list[Line]:
    page = pdf[number]
    try:
        return PageReader(pdf, page).lines()
    finally:
        page.close()


def _refuse_scan(pdf: pypdfium2.PdfDocument, has_text: bool) -> None:
    """A scan may carry a stamp or a page number as its only text."""
    images = [pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]
    pictured = sum(any(True for _ in page.get_objects(filter=images)) for page in pdf)
    if pictured and (not has_text or pictured == len(pdf)):
        raise UnreadableError("it is a scan with no text layer")


class _Writer:
    def __init__(self, pages: list[list[Line]]) -> None:
        self.layout = Layout()
        sizes: Counter[float] = Counter()
        self._words: set[str] = set()
        for line in (line for page in pages for line in page):
            sizes[line.size] += len(line.text)
            self._words.update(_WORDS.findall(line.text.lower()))
        self._body_size = sizes.most_common(1)[0][0] if sizes else 0
        self._heading_sizes = sorted((s for s in sizes if s > 1.12 * self._body_size), reverse=True)
        # The last line of the last page, if its sentence has not ended.
        self._unfinished: Line | None = None

    def write_page(self, number: int, lines: list[Line]) -> None:
        self.layout.mark(f"p. {number}")
        notes = take_footnotes(lines)
        blocks = list(_blocks(lines))
        for block in blocks:
            self._write_block(block)
            self._unfinished = None
        last = blocks[-1] if blocks and not notes else []
        if last and not _is_table(last) and last[-1].size not in self._heading_sizes:
            self._unfinished = None if SENTENCE_END.search(last[-1].text) else last[-1]
        for note in notes:
            self.layout.paragraph(note)

    def _write_block(self, block: list[Line]) -> None:
        if _is_table(block):
            self.layout.table(_table_rows(block))
            return
        first, runs = block[0], self._joined(block)
        is_short = sum(len(line.text) for line in block) < 200
        if first.size in self._heading_sizes and is_short:
            self.layout.heading(runs, min(3, self._heading_sizes.index(first.size) + 1))
        elif self._unfinished and first.text[0].islower():
            self.layout.continue_paragraph(runs, joint(self._unfinished.text, first.text))
        elif (item := ITEM.match(first.text)) and not item[1]:
            self.layout.item([runs[0]._replace(text=runs[0].text[1:]), *runs[1:]])
        else:
            self.layout.paragraph(runs)

    def _joined(self, block: list[Line]) -> list[Run]:
        runs = _runs(block[0])
        for line, after in pairwise(block):
            following = _runs(after)
            if self._is_broken_word(line.text, after.text):
                runs[-1] = runs[-1]._replace(text=runs[-1].text[:-1])
            else:
                target = runs[-1].target if runs[-1][1:] == following[0][1:] else None
                runs.append(Run(joint(line.text, after.text), target))
            runs += following
        return runs

    def _is_broken_word(self, line: str, after: str) -> bool:
        """Whether the typesetter added the hyphen, going by how the file spells the word."""
        head, tail = _HYPHENATED.search(line[-40:]), _FIRST_WORD.match(after)
        if not head or not tail or not after[0].islower() or "://" in line.rpartition(" ")[2]:
            return False
        start, end = head[1].lower(), tail[0].rstrip("-")
        if start + end in self._words:
            return True
        return f"{start}-{end}" not in self._words and not tail[1]


def _runs(line: Line) -> list[Run]:
    return [run for piece in line.pieces for run in (Run(" "), *piece.runs)][1:]


def _blocks(lines: list[Line]) -> Iterator[list[Line]]:
    """Paragraphs and tables."""
    steps = [a.baseline - b.baseline for a, b in pairwise(lines) if a.baseline - b.baseline > 4]
    leading = sorted(steps)[len(steps) // 4] if steps else 0
    groups: list[list[Line]] = []
    for line in lines:
        if groups and _stand_together(groups[-1], line, leading):
            groups[-1].append(line)
        else:
            groups.append([line])
    for group in groups:
        yield from [group] if _is_table(group) else _paragraphs(group)


def _stand_together(group: list[Line], line: Line, leading: float) -> bool:
    last = group[-1]
    step = last.baseline - line.baseline
    if _is_row(line) and _is_row(group[0]):
        return 0 < step < 4 * line.size
    if abs(line.size - last.size) > 0.08 * line.size:
        return False
    if _is_row(group[0]) and len(group) > 1 and _is_table(group):
        is_wrapped_cell = line.left > group[0].pieces[0].right
        return is_wrapped_cell and 0 < step < 1.5 * line.size
    runs_on = line.text[0].islower() and not SENTENCE_END.search(last.text)
    if _is_row(line) and not runs_on:
        return False
    if step < -line.size:  # the top of the next column
        return runs_on
    usual = min(max(leading, 1.15 * line.size), 2.2 * line.size)
    return step < 1.25 * usual or (runs_on and step < 2.6 * line.size)


def _paragraphs(group: list[Line]) -> Iterator[list[Line]]:
    start = 0
    width = max(line.right - line.left for line in group)
    is_prose = any(wrapped([line.text for line in group])) or len(group) <= 3
    for position, (line, after) in enumerate(pairwise(group), start=1):
        if _ends_paragraph(line, after, width) or not (is_prose or line.text.endswith("-")):
            yield group[start:position]
            start = position
    yield group[start:]


def _ends_paragraph(line: Line, after: Line, width: float) -> bool:
    is_ended = bool(SENTENCE_END.search(line.text))
    if item := ITEM.match(after.text):
        return is_ended or not item[1] or line.right - line.left < 0.85 * width
    if FIELD.match(line.text) and FIELD.match(after.text):
        return True
    if after.text[0].islower() and not is_ended:
        return False
    if is_ended and 0.8 * line.size < after.left - line.left < 4 * line.size:
        return True
    next_word = after.text.split()[0] if joint(line.text, after.text) else after.text[0]
    room_needed = (len(next_word) + 1) * (after.right - after.left) / len(after.text)
    return line.right - line.left + room_needed < 0.85 * width or width < 12 * line.size


def _is_row(line: Line) -> bool:
    is_item = len(line.pieces) == 2 and ITEM.match(line.text)
    return len(line.pieces) > 1 and not is_item


def _is_table(block: list[Line]) -> bool:
    return _is_row(block[0]) and sum(map(_is_row, block)) >= max(2, len(block) / 3)


def _table_rows(block: list[Line]) -> list[list[list[Run]]]:
    """Each piece goes to the column that it overlaps most, so that empty cells keep their place."""
    count = median_low(sorted(len(line.pieces) for line in block)[len(block) // 2 :])
    full = [line.pieces for line in block if len(line.pieces) == count]
    columns = [
        (min(piece.left for piece in column), max(piece.right for piece in column))
        for column in zip(*full, strict=True)
    ]
    rows: list[list[list[Run]]] = []
    for line in block:
        if _is_row(line) or not rows:
            rows.append([[] for _ in columns])
        for piece in line.pieces:
            overlaps = [min(piece.right, right) - max(piece.left, left) for left, right in columns]
            rows[-1][overlaps.index(max(overlaps))] += [Run(" "), *piece.runs]
    return rows
