"""Checks that words in quotation marks are really in the source."""

import re

from citewell.checks.finding import Finding, failed, not_applicable, passed
from citewell.checks.grammar import keywords
from citewell.checks.pages import letters
from citewell.checks.selection import Statement
from citewell.evidence.text import shorten
from citewell.evidence.words import STOP_WORDS

NAME = "quotation"
_QUOTED = re.compile(
    r'(?<![\w"])"([^\s"][^"]*)"|“([^“”]+)”|„([^„“”]+)[“”]|«([^«»]+)»|「([^「」]+)」'
    r"|(?<![\w'’])['‘]([^\s'‘’](?:[^'‘’]|(?<=\w)['’](?=\w))*)['’](?!\w)"
)
# A quotation may leave words out, and put its own in square brackets.
_OMISSION = re.compile(r"\[[^\[\]]*\]\w*|…|\.(?: ?\.){2}")
_LONGEST_OMISSION = 600


def check_quotations(statement: Statement) -> Finding:
    quotations = ["".join(groups) for groups in _QUOTED.findall(statement.text)]
    if not quotations:
        return not_applicable(NAME)
    for quotation in quotations:
        pieces = [piece for piece in map(letters, _OMISSION.split(quotation)) if piece]
        if _is_title(quotation) and _has_words(quotation, statement):
            continue
        if not any(_has_in_order(page.letters, pieces) for page in statement.pages):
            reason = f"the words “{shorten(quotation, 80)}” are not in the source"
            # Marks around a title or a term may claim no more than that it is one.
            is_speech = len(quotation.split()) >= 4 and not _is_title(quotation)
            return failed(NAME, "unsupported" if is_speech else "partial", reason)
    return passed(NAME)


def _is_title(quotation: str) -> bool:
    spelled = re.findall(r"\w{2,}", quotation)
    return quotation[0].isupper() and all(w in STOP_WORDS or not w.islower() for w in spelled)


def _has_words(quotation: str, statement: Statement) -> bool:
    """A source may give a long title in pieces."""
    return all(
        any(key in page.lines_with for page in statement.pages) for key in keywords(quotation)
    )


def _has_in_order(text: str, pieces: list[str]) -> bool:
    if not pieces:
        return True
    start = text.find(pieces[0])
    while start >= 0:
        end = start + len(pieces[0])
        for piece in pieces[1:]:
            found = text.find(piece, end, end + _LONGEST_OMISSION + len(piece))
            if found < 0:
                break
            end = found + len(piece)
        else:
            return True
        start = text.find(pieces[0], start + 1)
    return False
