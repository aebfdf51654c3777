"""Words a question anew, once a name is known that it only described."""

import re

from citewell.evidence.words import terms
from citewell.loop.local.question import go_between, names_in
from citewell.ranking.names import find_names
from citewell.ranking.overlap import Rarity

_WORD = re.compile(r"\S+")
# The last word of "Where was her father born?" is what is asked, whatever the evidence has.
_ENDS_IN_VERB = re.compile(
    r"(?i:where|when|why|how) (?:was|were|did|does|do) (?!.* (?:that|who|which) ).* [a-z]+ ?\?*$"
)


def reworded(question: str, name: str, evidence: str, rarity: Rarity) -> str:
    """The question, with the stretch that the evidence has settled replaced by the name.

    "Who leads the team that runs billing?" becomes "Who leads the Payments team?".
    """
    settled = {term[:6] for term in terms(evidence)}
    pieces = list(_WORD.finditer(question.rstrip("?？ ")))
    if _ENDS_IN_VERB.match(question):
        pieces.pop()
    best, span = 0.0, None
    total, first = 0.0, 0
    for position, piece in enumerate(pieces):
        if total <= 0:
            total, first = 0.0, position
        total += sum(rarity(t) if t[:6] in settled else -0.4 * rarity(t) for t in terms(piece[0]))
        if total > best:
            best, span = total, (pieces[first].start(), piece.end())
    if span is None:
        return f"{name}: {question}"
    for whole in find_names(question):
        if whole.start < span[1] and span[0] < whole.end:
            span = min(span[0], whole.start), max(span[1], whole.end)
    before, after = question[: span[0]], question[span[1] :]
    if possessive := re.search(r"['’]s$", question[: span[1]]):
        after = possessive[0] + after
    if role := go_between(question):
        after = re.sub(rf"^\)?['’]s {role}\b", "", after)
        before = re.sub(rf"\bthe {role} of (?:\w+ )?$", "", before)
    before = re.sub(r"\b(?:the (?:\w+ )?(?:that|who|which) (?:\w+ )?|the )$", "", before)
    return f"{before}{name}{after}".strip()


def for_one_side(question: str, name: str, evidence: str) -> str:
    """What a comparison asks about one of the things compared: "Ana Ruiz born earlier"."""
    settled = {term[:6] for term in terms(" ".join([evidence, *names_in(question)]))}
    pieces = (piece.strip(",?") for piece in question.split())
    return " ".join([name, *(p for p in pieces if any(t[:6] not in settled for t in terms(p)))])
