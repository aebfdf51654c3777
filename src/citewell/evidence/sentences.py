"""Divides a snapshot into the pieces that can be quoted, keeping their offsets.

Readers lay every format out the same way, so nothing here knows about formats:

    # A heading, with one # for each level
    A paragraph is one line, however it was wrapped. Blank lines stand between blocks.
    - A list item, or "1. " for a numbered one
    Key: value
    Column: cell | Column: cell
    ```
    code, with its lines kept
    ```
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

Kind = Literal["prose", "heading", "item", "field", "row", "code"]

# Longer pieces are divided, so that text with no punctuation is still quotable.
MAX_SENTENCE = 700

_LINE = re.compile(r"[^\n]+")
_HEADING = re.compile(r"(#{1,6}) +")
_ITEM = re.compile(r" *(?:[-*•]|\d{1,3}[.)]) +")
_FIELD = re.compile(r"[^\W\d][\w/()'’-]*(?: [\w/()'’-]+){0,3}(?:: |：)")
_STOP = re.compile(
    r"""(?<![.!?…])[.!?…]++["'”’»)\]]*+(?:\[\d{1,3}\])*+(?=\s)|[。！？؟।]+[」』”’）]*"""
)
_NEXT_CHARACTER = re.compile(r"""\s*+["'“‘«(\[`]{0,3}\s*+(\S)""")
_LAST_WORD = re.compile(r"[\w.]+(?:['’][a-z])?$")
_NEXT_WORD = re.compile(r"\s+(\w+)\b(?!\.)")
_INITIALS = re.compile(r"(?:[^\W\d_]\.)*[^\W\d_]|Ph\.D")
# Units and labels that look like an initial or a title: "38 °C", "5 ms", "km/h", "Plan B".
_UNIT_OR_LABEL = re.compile(
    r"(?:[°º] ?[CFKNSEW]|\bdegrees [CFK]|\w/[a-zA-Z]|\d (?:[ghlmst]|ms|ft)"
    r"|(?<![\d.])(?!(?:1[5-9]|20)\d\d )[\d.]*\d [ABCFJKLMNTVW]"
    r"|\b(?i:vitamins?|hepatitis|influenza|plan|option|type|class|grade|group|series|phase|stage"
    r"|model|appendix|annex|exhibit|schedule|section|part|table|figure|category|tier|zone|block"
    r"|building|terminal|gate|war) [A-Z]|[A-Z]{2}-[A-Z]|&[A-Z])$"
)
_NEXT_INITIAL = re.compile(r"\s+[A-Z]\.")
_TITLES = frozenset(
    "mr mrs ms dr prof st mt ft gen col lt sgt capt maj gov sen rep rev hon fr pres vs cf "
    "e.g i.e viz approx ca z.b bzw".split()
)
_BEFORE_NUMBER = frozenset(
    "no nos nr fig figs eq vol pp p art sec ch op est jan feb mar apr jun jul aug sep sept oct "
    "nov dec rs al".split()
)
_AMBIGUOUS = frozenset("inc ltd co corp bros jr sr etc dept univ".split())
_OPENERS = frozenset(
    "The A An It Its He She His Her They Their This That These Those We In On At As But However "
    "There After Before When While If For Since".split()
)


@dataclass(frozen=True)
class Sentence:
    start: int
    end: int
    kind: Kind
    # The depth of a heading; 0 for everything else.
    level: int = 0


def sentences(text: str) -> Iterator[Sentence]:
    """The quotable pieces of a snapshot, without their heading, list or fence markers."""
    code_start: int | None = None
    for line in _LINE.finditer(text):
        is_fence = line[0].startswith("```")
        if code_start is None and not is_fence:
            yield from _line_sentences(text, line.start(), line.end())
        elif code_start is None:
            code_start = line.end()
        elif is_fence:
            yield from (
                Sentence(*span, "code") for span in _bounded(text, code_start, line.start())
            )
            code_start = None
    if code_start is not None:
        yield from (Sentence(*span, "code") for span in _bounded(text, code_start, len(text)))


def split_prose(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[int, int]]:
    """The spans of the sentences in one paragraph. Line breaks count as spaces."""
    end = len(text) if end is None else end
    for stop in _STOP.finditer(text, start, end):
        if _ends_sentence(text, stop, end):
            yield from _bounded(text, start, stop.end())
            start = stop.end()
    yield from _bounded(text, start, end)


def _line_sentences(text: str, start: int, end: int) -> Iterator[Sentence]:
    if heading := _HEADING.match(text, start, end):
        spans = _bounded(text, heading.end(), end)
        yield from (Sentence(*span, "heading", len(heading[1])) for span in spans)
    elif item := _ITEM.match(text, start, end):
        yield from (Sentence(*span, "item") for span in split_prose(text, item.end(), end))
    elif text.find(" | ", start, end) >= 0:
        yield from (Sentence(*span, "row") for span in _bounded(text, start, end))
    else:
        kind: Kind = "field" if _FIELD.match(text, start, end) else "prose"
        for span in split_prose(text, start, end):
            yield Sentence(*span, kind)
            kind = "prose"


def _ends_sentence(text: str, stop: re.Match[str], end: int) -> bool:
    if stop[0][0] not in ".!?…":
        return True
    following = _NEXT_CHARACTER.match(text, stop.end(), end)
    if following is None or following[1].islower() or following[1] in ",;:)":
        return False
    last = _LAST_WORD.search(text[max(0, stop.start() - 12) : stop.start()])
    if stop[0] != "." or last is None:
        return True
    if len(last[0]) <= 2 and _UNIT_OR_LABEL.search(text, max(0, stop.start() - 14), stop.start()):
        # These go on: "5 ft. 3 in." and "the group J. K. Ash founded".
        more_length = last[0] == "ft" and following[1].isdigit()
        return not (more_length or _NEXT_INITIAL.match(text, stop.end(), end))
    word = last[0].lower()
    if word in _TITLES or (word in _BEFORE_NUMBER and following[1].isdigit()):
        return False
    if word in _AMBIGUOUS or _INITIALS.fullmatch(last[0]):
        next_word = _NEXT_WORD.match(text, stop.end(), end)
        return next_word is not None and next_word[1] in _OPENERS
    return True


def _bounded(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The span without outer space, in pieces of at most MAX_SENTENCE."""
    while start < end:
        if text[start].isspace():
            start += 1
            continue
        cut = end if end - start <= MAX_SENTENCE else _best_cut(text, start)
        yield start, start + len(text[start:cut].rstrip())
        start = cut


def _best_cut(text: str, start: int) -> int:
    for separator in ("\n", " | ", "; ", ", ", "，", " "):
        position = text.rfind(separator, start + MAX_SENTENCE // 2, start + MAX_SENTENCE)
        if position >= 0:
            return position + len(separator)
    return start + MAX_SENTENCE
