"""Cuts the text around quotes out of a snapshot. A browser counts offsets differently, so it
is given pieces and never an offset."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from citewell.evidence.sources import Quote

CONTEXT = 280

_LINE = re.compile(r"[^\n]+")
_HEADING = re.compile(r"#{1,6} +")
_BULLET = re.compile(r" *[-*•] +")
_FENCE = re.compile(r"^```", re.MULTILINE)
# Where context may begin or end, best first: a line, a sentence, a word.
_BREAKS = (re.compile(r"\n"), re.compile(r"[.!?] |[。！？]"), re.compile(" "))


@dataclass(frozen=True)
class Piece:
    text: str
    is_quoted: bool


@dataclass(frozen=True)
class Line:
    kind: str
    pieces: tuple[Piece, ...]

    def repeats(self, title: str) -> bool:
        return self.kind == "heading" and self.pieces == (Piece(title, False),)


@dataclass(frozen=True)
class Passage:
    """A stretch of a source. It is cut at an end where the source goes on."""

    quotes: tuple[Quote, ...]
    lines: tuple[Line, ...]
    is_cut_before: bool = False
    is_cut_after: bool = False


def passages(quotes: Sequence[Quote], text: str) -> list[Passage]:
    """Quotes that stand close together share a passage. One that `text` lacks is shown alone."""
    groups: list[list[Quote]] = []
    alone = []
    for quote in sorted(set(quotes), key=lambda quote: (quote.start, quote.end)):
        if text[quote.start : quote.end] != quote.text:
            alone.append(_alone(quote))
        elif groups and _are_close(groups[-1], quote):
            groups[-1].append(quote)
        else:
            groups.append([quote])
    return [*(_around(group, text) for group in groups), *alone]


def _are_close(group: list[Quote], quote: Quote) -> bool:
    gap = quote.start - max(other.end for other in group)
    return gap < 0 or (gap <= 2 * CONTEXT and quote.locator == group[0].locator)


def _alone(quote: Quote) -> Passage:
    whole = replace(quote, start=0, end=len(quote.text))
    return Passage((quote,), tuple(_lines(quote.text, 0, whole.end, [whole])))


def _around(quotes: list[Quote], text: str) -> Passage:
    start = _opening(text, quotes[0].start)
    end = _closing(text, max(quote.end for quote in quotes))
    lines = list(_lines(text, start, end, quotes))
    while lines and lines[-1].kind == "heading" and not any(p.is_quoted for p in lines[-1].pieces):
        lines.pop()
    return Passage(tuple(quotes), tuple(lines), start > 0, end < len(text.rstrip()))


def _opening(text: str, start: int) -> int:
    earliest = start - CONTEXT
    if earliest <= 0:
        return 0
    found = (pattern.search(text, earliest, start - CONTEXT // 3) for pattern in _BREAKS)
    return next((match.end() for match in found if match), earliest)


def _closing(text: str, end: int) -> int:
    latest = end + CONTEXT
    if latest >= len(text):
        return len(text)
    found = (list(pattern.finditer(text, end + CONTEXT // 3, latest)) for pattern in _BREAKS)
    return next((matches[-1].end() for matches in found if matches), latest)


def _lines(text: str, start: int, end: int, quotes: list[Quote]) -> Iterator[Line]:
    in_code = len(_FENCE.findall(text, 0, start)) % 2 == 1
    for line in _LINE.finditer(text, start, end):
        kind, first = "prose", line.start()
        if _FENCE.match(text, first):
            in_code = not in_code
            continue
        if in_code:
            kind = "code"
        elif first == 0 or text[first - 1] == "\n":
            if marker := _HEADING.match(text, first, line.end()):
                kind, first = "heading", marker.end()
            elif marker := _BULLET.match(text, first, line.end()):
                kind, first = "item", marker.end()
        yield Line(kind, tuple(_pieces(text, first, line.end(), quotes)))


def _pieces(text: str, start: int, end: int, quotes: list[Quote]) -> Iterator[Piece]:
    for quote in quotes:
        first, last = max(quote.start, start), min(quote.end, end)
        if first < last:
            if start < first:
                yield Piece(text[start:first], False)
            yield Piece(text[first:last], True)
            start = last
    if start < end:
        yield Piece(text[start:end], False)
