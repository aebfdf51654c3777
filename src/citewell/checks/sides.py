"""The sides of a comparison: which name it is said of, and which name a figure stands with."""

import re

from citewell.checks.comparatives import Comparative
from citewell.checks.figures import Figure
from citewell.checks.names import Name

_OWNED_AFTER = re.compile(r"(?:['’]s)?,?(?: which| where it)?(?: is| has)?(?: at| with)?[ (:]*")
_OWNED_BEFORE = re.compile(r"(?: \w+)? (?:in|for|at) (?:the )?")
_SUBJECT_FOLLOWS = re.compile(r"(?: (?!than )\w+){0,4} (?:in|is|at) (?:the )?")
_RIVAL_FOLLOWS = re.compile(r"(?i:\b(?:to|with|than|against|versus|vs\.?) (?:the )?)$")
_CLAUSE_OPENS = re.compile(r"(?:,|\bso|\bmaking) (?:the )?$")
_OPENS_A_PAIR = re.compile(r",? (?:vs\.?|versus|against|compared (?:to|with)|to) ")


def subject_compared(text: str, comparative: Comparative, names: list[Name]) -> str | None:
    """The name before "hotter", or else the one in "it is hotter in Dubai than in Oslo"."""
    end = comparative.start + len(comparative.text)
    for name in names:
        if name.start > end and _SUBJECT_FOLLOWS.fullmatch(text, end, name.start):
            return name.text
    before = [name for name in names if name.end <= comparative.start]
    if not before or _RIVAL_FOLLOWS.search(text, 0, before[-1].start):
        return None
    # "Compared to Oslo, Dubai is hotter" has one subject. "Dubai and Oslo are" has two.
    is_alone = len(before) == 1 or _CLAUSE_OPENS.search(text, 0, before[-1].start)
    return before[-1].text if is_alone else None


def owner_of(text: str, figure: Figure, names: list[Name]) -> str | None:
    for name in names:
        if figure.end < name.start and _OWNED_BEFORE.fullmatch(text, figure.end, name.start):
            return name.text
    for name in (name for name in names if name.end <= figure.start):
        between = text[name.end : figure.start - len(figure.qualifiers.wording)]
        # After "Dubai is hotter than Oslo", both ", at 38 °C" and "(38 °C vs 9 °C)" are Dubai's.
        goes_back = _RIVAL_FOLLOWS.search(text, 0, name.start) and (
            between.startswith((", at", ", with")) or _OPENS_A_PAIR.match(text, figure.end)
        )
        if _OWNED_AFTER.fullmatch(between) and not goes_back:
            return name.text
    return None
