"""Sentences that are left out with no warning, since the user misses no fact.

A mistake here costs a warning, and lets nothing out. `remarks` decides what may be shown.
"""

import re
from collections.abc import Sequence

from citewell.assistant.remarks import is_small_talk
from citewell.assistant.routing import asks_nothing
from citewell.checks.grammar import is_negated, keywords, subject_of
from citewell.checks.names import find_names
from citewell.loop.model.wording import new_addresses, novelties

_YES_OR_NO = re.compile(
    r"\b(?:\w+n['’]t|cannot|not|no|yes|never|always|sure|indeed|right|correct|true|case|fact|"
    r"(?:certain|definite|absolute|real|actual|sad|unfortunate)ly|(?<=has )one|though|however)\b",
    re.IGNORECASE,
)
_SPEAKER = re.compile(r"\bI\b|\b[Mm][ey]\b")
_SOURCES = re.compile(r"\b(?:sources?|pages?|results?|documents?|files?|information)\b")
_ADDRESSES = re.compile(r"\b[Yy]our?\b|[?？]$")
_DECLINES = re.compile(r"\bI(?: can['’]t| cannot|(?:['’]m| am) (?:unable|not able))\b")


def substance(sentence: str) -> frozenset[str]:
    """Its keywords, less those that only say yes or no. "It does not" has none."""
    return keywords(_YES_OR_NO.sub("", sentence))


def is_own_account(sentence: str) -> bool:
    """Whether the assistant speaks of itself, or of what its sources lack."""
    return bool(_SPEAKER.search(sentence) or (_SOURCES.search(sentence) and is_negated(sentence)))


def declines(sentence: str) -> bool:
    return bool(_DECLINES.search(sentence))


def brings_nothing_new(sentence: str, known: Sequence[str]) -> bool:
    known = [*known, "Citewell AI"]
    # "Unfortunately I'm" has the capitals of a name.
    return not (new_addresses(sentence, known) or novelties(re.sub(r"\bI\b", "i", sentence), known))


def is_courtesy(sentence: str, message: str) -> bool:
    """Said to the user, and no try at an answer, as "You can bring your dog" may be."""
    shared = keywords(sentence) & keywords(message)
    if is_small_talk(message) or (asks_nothing(message) and not shared):
        return True
    if sentence.endswith("!") and not subject_of(sentence) and not find_names(sentence):
        return len(shared) < min(2, len(keywords(sentence)))
    return sentence.endswith(":") or (not shared and bool(_ADDRESSES.search(sentence)))
