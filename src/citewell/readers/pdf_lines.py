"""The lines of a PDF page, with where they stand and what they link to."""

import ctypes
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pypdfium2.raw as pdfium

from citewell.readers.inline import Run

# PDFium puts one of these, and no line end, for a hyphen that ends a line.
_LINE = re.compile("[^\r\n\x02\ufffe]+[\x02\ufffe]?")
_BREAK = re.compile(r"(?<=\S) ?\r\n(?=\S)")
_LEADER = re.compile(r"(?:\. ?){6,}")
_WORD = re.compile(r"\S+")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_SHAPED = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]+")
_NOTE_MARK = re.compile(r"(?<=[\w.,;:)”\"%\0])[−-]?\d{1,3}(?=[\s.,;:)\0]|$)")
_BOLD = re.compile(rb"(?i:bold|black|heavy|demi)|-Medi|\+?(?:CM|SF)BX")
# A gap of this many times the height of the text parts two cells or columns.
_GAP = 1.0
# Justified prose may leave more than that after a full stop.
_STOP_GAP = 2.5

Box = tuple[float, float, float, float]


@dataclass
class Piece:
    """Words that stand together on one line."""

    runs: list[Run]
    left: float
    right: float
    is_bold: bool = False

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)


@dataclass
class Line:
    pieces: list[Piece]
    baseline: float
    size: float

    @property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces)

    @property
    def is_bold(self) -> bool:
        return all(piece.is_bold for piece in self.pieces)

    @property
    def left(self) -> float:
        return min(piece.left for piece in self.pieces)

    @property
    def right(self) -> float:
        return max(piece.right for piece in self.pieces)


class PageReader:
    def __init__(self, document: Any, page: Any) -> None:
        self._textpage = page.get_textpage()
        self._handle = self._textpage.raw
        self._rect = pdfium.FS_RECTF()
        self._text = self._characters()
        self._turn = self._upright()
        # Each of these keeps the length of the text, and so PDFium's indexes.
        self._text = _BREAK.sub(self._true_break, self._text)
        self._text = _LEADER.sub(lambda dots: " " * len(dots[0]), self._text)
        self._links = [(self._turned(box), uri) for box, uri in _links(document, page)]

    def lines(self) -> list[Line]:
        """In the order in which the file draws them."""
        lines = (self._line(*match.span()) for match in _LINE.finditer(self._text))
        return [line for line in lines if line]

    def _true_break(self, match: re.Match[str]) -> str:
        """PDFium also ends a line where the text steps up or down for a raised or lowered sign."""
        before, after = match.start() - 1, match.end()
        size = max(self._size(before), self._size(after))
        if abs(self._baseline(before) - self._baseline(after)) < 0.6 * size:
            gap = self._edges(after)[0] - self._edges(before)[1]
            if gap > -0.3 * size:
                return (" " if gap > 0.15 * size else "\0") * len(match[0])
        return match[0]

    def _upright(self) -> complex:
        """The turn that sets the text level. Wide tables and slides are often on their side."""
        turns: Counter[complex] = Counter()
        for word in islice(_WORD.finditer(self._text), 0, None, 40):
            matrix = self._matrix(word.start())
            if abs(matrix.b) > abs(matrix.a):
                turns[-1j if matrix.b > 0 else 1j] += 1
            else:
                turns[1] += 1
        return max(turns, key=lambda turn: turns[turn], default=1)

    def _turned(self, box: Box) -> Box:
        a, b = complex(*box[:2]) * self._turn, complex(*box[2:]) * self._turn
        return min(a.real, b.real), min(a.imag, b.imag), max(a.real, b.real), max(a.imag, b.imag)

    def _characters(self) -> str:
        """The text, with one character for each of PDFium's indexes."""
        count = self._textpage.count_chars()
        text: str = self._textpage.get_text_range(errors="replace")
        if len(text) == count:
            return text
        codes = (pdfium.FPDFText_GetUnicode(self._handle, n) for n in range(count))
        return "".join(chr(code) if code < 0x110000 else "\0" for code in codes)

    def _line(self, start: int, end: int) -> Line | None:
        words = [word.span() for word in _WORD.finditer(self._text, start, end)]
        if not self._text[start:end].replace("\0", "").strip():
            return None
        longest = max(words, key=lambda word: word[1] - word[0])[0]
        size, baseline = self._size(longest), self._baseline(longest)
        if _RIGHT_TO_LEFT.search(self._text, start, end):
            edges = [x for word in words for n in (word[0], word[1] - 1) for x in self._edges(n)]
            runs = [Run(_unshaped(self._mend_ligatures(start, end)))]
            return Line([Piece(runs, min(edges), max(edges))], baseline, size)
        pieces: list[Piece] = []
        first, left = words[0][0], self._edges(words[0][0])[0]
        for (_, word_end), following in zip(words, [*words[1:], None], strict=True):
            right = self._edges(word_end - 1)[1]
            next_left = self._edges(following[0])[0] if following else 0.0
            is_stop = self._text[word_end - 1] in ".!?" and self._text[word_end - 2].isalpha()
            if following is None or next_left - right > (_STOP_GAP if is_stop else _GAP) * size:
                runs = self._runs(first, word_end, size, baseline)
                is_bold = self._is_bold(first) and self._is_bold(word_end - 1)
                if "".join(run.text for run in runs).strip():
                    pieces.append(Piece(runs, left, right, is_bold))
                first, left = following[0] if following else 0, next_left
        return Line(pieces, baseline, size) if pieces else None

    def _runs(self, start: int, end: int, size: float, baseline: float) -> list[Run]:
        """The text between two indexes, divided at links and at raised footnote numbers."""
        links = [(box, uri) for box, uri in self._links if box[1] <= baseline + size / 3 <= box[3]]
        raised = {}
        for mark in _NOTE_MARK.finditer(self._text, start, end):
            first = mark.end()
            while first > mark.start() and self._baseline(first - 1) > baseline + size / 6:
                first -= 1
            if first < mark.end():
                raised[first] = mark.end()
        if not links and not raised:
            return [Run(_whole(self._text[start:end]))]
        runs: list[Run] = []
        while start < end:
            middle = sum(self._edges(start)) / 2
            target = next((uri for box, uri in links if box[0] <= middle <= box[2]), None)
            stop = raised.get(start, start + 1)
            text = self._text[start:stop]
            if start in raised:
                runs.append(Run(f"[{text}]", target) if target else Run(text, None, True))
            elif runs and runs[-1][1:] == (target, False):
                runs[-1] = Run(runs[-1].text + text, target)
            else:
                runs.append(Run(text, target))
            start = stop
        return [run._replace(text=_whole(run.text)) for run in runs]

    def _mend_ligatures(self, start: int, end: int) -> str:
        """PDFium reverses the two letters of lam-alef, which are one glyph and share a box."""

        def mended(pair: re.Match[str]) -> str:
            index = start + pair.start()
            return pair[0][::-1] if self._edges(index) == self._edges(index + 1) else pair[0]

        return re.sub("[اأإآ]ل", mended, self._text[start:end])

    def _edges(self, index: int) -> tuple[float, float]:
        rect = self._rect
        pdfium.FPDFText_GetLooseCharBox(self._handle, index, rect)
        if self._turn == 1:
            return rect.left, rect.right
        return self._turned((rect.left, rect.bottom, rect.right, rect.top))[::2]

    def _baseline(self, index: int) -> float:
        x, y = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetCharOrigin(self._handle, index, x, y)
        return (complex(x.value, y.value) * self._turn).imag

    def _is_bold(self, index: int) -> bool:
        name = ctypes.create_string_buffer(128)
        pdfium.FPDFText_GetFontInfo(self._handle, index, name, len(name), None)
        return bool(_BOLD.search(name.value))

    def _matrix(self, index: int) -> Any:
        matrix = pdfium.FS_MATRIX()
        pdfium.FPDFText_GetMatrix(self._handle, index, matrix)
        return matrix

    def _size(self, index: int) -> float:
        matrix = self._matrix(index)
        scale = abs(complex(matrix.c, matrix.d))
        return float(round(pdfium.FPDFText_GetFontSize(self._handle, index) * scale, 1)) or 10.0


def _links(document: Any, page: Any) -> list[tuple[Box, str]]:
    links: list[tuple[Box, str]] = []
    position, link, rect = ctypes.c_int(0), pdfium.FPDF_LINK(), pdfium.FS_RECTF()
    while pdfium.FPDFLink_Enumerate(page.raw, position, link):
        action = pdfium.FPDFLink_GetAction(link)
        length = pdfium.FPDFAction_GetURIPath(document.raw, action, None, 0) if action else 0
        if length > 1 and pdfium.FPDFLink_GetAnnotRect(link, rect):
            buffer = ctypes.create_string_buffer(length)
            pdfium.FPDFAction_GetURIPath(document.raw, action, buffer, length)
            box = (rect.left, rect.bottom, rect.right, rect.top)
            links.append((box, buffer.value.decode(errors="ignore")))
    return links


def _whole(text: str) -> str:
    """Joins the halves of surrogate pairs, and spells PDFium's line-end hyphen as one."""
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return text.replace("\0", "").replace("\x02", "-").replace("\ufffe", "-")


def _unshaped(text: str) -> str:
    """Arabic as it is typed, not as the glyphs that were drawn."""
    return _SHAPED.sub(lambda match: unicodedata.normalize("NFKC", match[0]), _whole(text))
