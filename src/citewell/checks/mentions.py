"""What each figure in a sentence belongs to: the words of its own clause or table cell."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from citewell.checks.agreement import comparable
from citewell.checks.figures import Figure, find_figures
from citewell.checks.grammar import keywords, subject_of
from citewell.checks.qualifiers import Qualifiers
from citewell.checks.units import PERCENT, POINTS

# Where one figure's clause ends and the next one's begins, the surest sign first.
_BREAKS = [
    re.compile(pattern)
    for pattern in (
        r"; |[；。]",
        r",? (?:while|whereas|but|compared (?:with|to)|against|versus|vs\.?|up from|down from) ",
        r", and ",
        r" and ",
        r", |，",
    )
]
_NEW_SUBJECT = re.compile(r"(?:the|an?|its|his|her|their) |[A-Z]")


@dataclass(frozen=True)
class Mention:
    figure: Figure
    about: frozenset[str]


@lru_cache(maxsize=4096)
def mentions(sentence: str) -> tuple[Mention, ...]:
    figures = find_figures(sentence)
    about = _in_row if " | " in sentence else _in_prose
    return tuple(
        Mention(figure, about(sentence, figure, figures) - figure_keys(figure))
        for figure in figures
    )


def implied_changes(sentence: str) -> list[Mention]:
    """A rise "from 4% to 6%" is also one by 2 percentage points."""
    changes = []
    for first, second in pairwise(m for m in mentions(sentence) if m.figure.kind == "amount"):
        old, new = first.figure, second.figure
        roles = (old.qualifiers.role, new.qualifiers.role)
        if roles == ("from", "to") and old.unit == new.unit and old.value and new.value:
            size, unit = abs(new.value - old.value), POINTS if new.unit == PERCENT else new.unit
            how = Qualifiers(trend=1 if new.value > old.value else -1, role="by")
            text = f"going from {old.text} to {new.text}"
            change = replace(new, text=text, value=size, unit=unit, qualifiers=how, incidental=True)
            changes.append(Mention(change, first.about | second.about))
    return changes


def figure_keys(figure: Figure) -> frozenset[str]:
    return keywords(figure.qualifiers.wording + figure.text)


def _in_row(row: str, figure: Figure, figures: tuple[Figure, ...]) -> frozenset[str]:
    """Its own cell, and the cells that say what the row is: all but the other amounts."""
    kept, start = [], 0
    for cell in row.split(" | "):
        end = start + len(cell)
        has_amount = any(f.kind == "amount" and start <= f.start < end for f in figures)
        if start == 0 or start <= figure.start < end or not has_amount:
            kept.append(cell)
        start = end + len(" | ")
    return keywords(" ".join(kept))


def _in_prose(sentence: str, figure: Figure, figures: tuple[Figure, ...]) -> frozenset[str]:
    peers = [other for other in figures if other is figure or comparable(figure, other)]
    if "respectively" in sentence:
        return keywords(sentence)
    start, end = 0, len(sentence)
    for cut in filter(None, (_break(sentence, *pair) for pair in pairwise(peers))):
        if cut.end() <= figure.start:
            start = cut.end()
        else:
            end = min(end, cut.start())
    own = keywords(sentence[start:end])
    if start == 0:
        return own
    # A later clause leaves out what it shares with the first: "... and $97 million in 2023".
    lead = sentence[start : figure.start]
    if not keywords(lead) - figure_keys(figure):
        own |= keywords(sentence[: peers[0].start])
    elif not _NEW_SUBJECT.match(lead):
        own |= keywords(subject_of(sentence))
    return own if figure.qualifiers.counted else own | peers[0].qualifiers.counted


def _break(sentence: str, first: Figure, second: Figure) -> re.Match[str] | None:
    if sentence[max(0, first.start - 8) : first.start].lower() == "between ":
        return None
    for pattern in _BREAKS:
        if found := list(pattern.finditer(sentence, first.end, max(first.end, second.start))):
            return found[-1]
    return None
