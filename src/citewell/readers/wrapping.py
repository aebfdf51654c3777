"""Tells a line that was wrapped from a line that was ended."""

import re
from collections.abc import Sequence
from itertools import pairwise

from citewell.readers.inline import joint

ITEM = re.compile(r"(?:[-*+•◦▪‣●○■–]|(\d{1,3})[.)]) +(?=\S)")
FIELD = re.compile(r"([^\W\d][\w/()'’-]*(?: [\w/()'’-]+){0,3})(?::(?: +|$)|：)")
SENTENCE_END = re.compile(r"""[.!?:…。！？؟।]["'”’»)\]」]*(?:\[\w{1,3}\])*$""")
_RECORD = re.compile(
    r"\[?(?:\d{4}[-/]\d\d[-/]\d\d|\d\d?:\d\d:\d\d|\w{3} +\d\d? \d\d:\d\d|\d+(?:\.\d+){3}\b"
    r"|(?:DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b)|[\w.-]+ ?= ?\S|\[\w{1,3}\] "
)
_PUNCTUATED = re.compile(r"[.!?](?:\s|$)|[。！？，、]")
_UNFINISHED = re.compile(
    r"(?:[,，、(]|\b(?:the|an?|of|to|and|or|by|for|with|from|that|as|at|in|is|are|was|were))$"
)
_LONGEST_ENDING = 5
_WRAP_WIDTHS = range(50, 140)


def wrapped(lines: Sequence[str]) -> list[bool]:
    """For each line of a block but the last, whether the next one continues it."""
    if len(lines) < 2:
        return []
    width = max(map(_width, lines))
    is_prose = _is_prose(lines, width)
    return [_continues(line, after, width, is_prose) for line, after in pairwise(lines)]


def _is_prose(lines: Sequence[str], width: int) -> bool:
    """Prose has sentences that run over line ends; a list of facts has one to a line."""
    if sum(bool(_RECORD.match(line)) for line in lines) > len(lines) / 2:
        return False
    if any(map(_is_unfinished, lines[:-1])):
        return True
    open_ends = [after for line, after in pairwise(lines) if not SENTENCE_END.search(line)]
    if not open_ends:
        return False
    runs_on = sum(not after[:1].isupper() for after in open_ends)
    if not any(_PUNCTUATED.search(line) for line in lines):
        return (
            width in _WRAP_WIDTHS
            and lines[0][:1].isupper()
            and all(a[:1].islower() for a in open_ends)
        )
    if runs_on >= len(open_ends) / 3:
        return True
    # Names put capitals at the start of wrapped lines too. Then the lines are all full.
    are_full = all(len(line) + len(after.split()[0]) >= width for line, after in pairwise(lines))
    is_ended = bool(SENTENCE_END.search(lines[-1]))
    return width in _WRAP_WIDTHS and is_ended and (len(open_ends) <= 3 or are_full)


def _continues(line: str, after: str, width: int, is_prose: bool) -> bool:
    if not is_prose or (_RECORD.match(after) and _RECORD.match(line)):
        return False
    if _is_unfinished(line):
        return True
    is_ended = bool(SENTENCE_END.search(line))
    if FIELD.match(after) and (FIELD.match(line) or (is_ended and after[0].isupper())):
        return False
    if after[0].islower():
        return True
    next_word = after.split()[0] if joint(line, after) else after[0]
    return _width(line) + 1 + len(next_word) >= 0.8 * width


def _is_unfinished(line: str) -> bool:
    return _UNFINISHED.search(line, max(0, len(line) - _LONGEST_ENDING)) is not None


def _width(line: str) -> int:
    """Columns on a screen, where a Chinese or Japanese character takes two."""
    return len(line) if line.isascii() else sum(1 + (c >= "\u2e80") for c in line)
