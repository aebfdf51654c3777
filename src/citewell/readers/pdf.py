"""PDF: paragraphs, headings and tables are worked out from where the lines stand."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pypdfium2

from citewell.errors import UnreadableError
from citewell.evidence.sources import Document
from citewell.readers.inline import Run, joint
from citewell.readers.layout import Layout
from citewell.readers.pdf_blocks import blocks_of, is_table, table_rows, top_to_bottom
from citewell.readers.pdf_lines import Line, PageReader
from citewell.readers.pdf_pages import in_reading_order, take_footnotes, without_running_heads
from citewell.readers.pdf_scans import unread_pages
from citewell.readers.tables import heads_by_emphasis
from citewell.readers.wrapping import FIELD, ITEM, SENTENCE_END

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
        unread = unread_pages(pdf, pages)
        about = pdf.get_metadata_value
        title, author, created = about("Title"), about("Author"), about("CreationDate")
    writer = _Writer(pages)
    for number, page in enumerate(without_running_heads(pages), start=1):
        writer.write_page(number, in_reading_order(page))
    document = writer.layout.document("pdf", title, author, created)
    return replace(document, note=unread) if unread else document


def _page_lines(pdf: pypdfium2.PdfDocument, number: int) -> list[Line]:
    page = pdf[number]
    try:
        return PageReader(pdf, page).lines()
    finally:
        page.close()


class _Writer:
    def __init__(self, pages: list[list[Line]]) -> None:
        self.layout = Layout()
        sizes: Counter[float] = Counter()
        self._words: set[str] = set()
        bold = 0
        for line in (line for page in pages for line in page):
            sizes[line.size] += len(line.text)
            bold += len(line.text) * line.is_bold
            self._words.update(_WORDS.findall(line.text.lower()))
        self._body_size = sizes.most_common(1)[0][0] if sizes else 0
        self._is_body_bold = bold > sizes.total() / 2
        self._heading_sizes = sorted((s for s in sizes if s > 1.12 * self._body_size), reverse=True)
        # The last line of the last page, if its sentence has not ended.
        self._unfinished: Line | None = None

    def write_page(self, number: int, lines: list[Line]) -> None:
        self.layout.mark(f"p. {number}")
        notes = take_footnotes(lines, self._body_size)
        blocks = top_to_bottom(list(blocks_of(lines)))
        for block in blocks:
            self._write_block(block)
            self._unfinished = None
        last = blocks[-1] if blocks and not notes else []
        if last and not is_table(last) and last[-1].size not in self._heading_sizes:
            self._unfinished = None if SENTENCE_END.search(last[-1].text) else last[-1]
        for note in notes:
            self.layout.paragraph(note)

    def _write_block(self, block: list[Line]) -> None:
        if is_table(block):
            is_form = heads_by_emphasis([[p.is_bold for p in line.pieces] for line in block]) == 0
            self.layout.table(table_rows(block), 0 if is_form else None)
            return
        first, runs = block[0], self._joined(block)
        is_short = sum(len(line.text) for line in block) < 200
        if first.size in self._heading_sizes and is_short:
            self.layout.heading(runs, min(3, self._heading_sizes.index(first.size) + 1))
        elif is_short and self._is_bold_heading(block):
            self.layout.heading(runs, min(4, len(self._heading_sizes) + 1))
        elif self._unfinished and first.text[0].islower():
            self.layout.continue_paragraph(runs, joint(self._unfinished.text, first.text))
        elif _is_bullet(first.text):
            self.layout.item([runs[0]._replace(text=runs[0].text[1:]), *runs[1:]])
        else:
            self.layout.paragraph(runs)

    def _is_bold_heading(self, block: list[Line]) -> bool:
        text = block[0].text
        is_phrase = not (SENTENCE_END.search(text) or FIELD.match(text) or text[0].islower())
        is_set_apart = (
            block[0].is_bold and not self._is_body_bold and block[0].size >= self._body_size
        )
        return len(block) == 1 and is_phrase and is_set_apart and not _is_bullet(text)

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


def _is_bullet(text: str) -> bool:
    item = ITEM.match(text)
    return item is not None and not item[1]


def _runs(line: Line) -> list[Run]:
    return [run for piece in line.pieces for run in (Run(" "), *piece.runs)][1:]
