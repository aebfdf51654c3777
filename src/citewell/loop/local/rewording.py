"""Words a question anew, once a name is known that it only described."""

import re

from citewell.evidence.words import terms
from citewell.loop.local.question import go_between, names_in
from citewell.ranking.names import find_names
from citewell.ranking.overlap import Rarity

_WORD = re.compile(r"\S+")
# The last word of "Where was her father born?" is what is asked, whatever the evidence has.
_ENDS_IN_VERB = re.compile(
    r"(?i:where|when|why|how) (?:was|were|did|does|do) (?!.* (?:that|who|which) )"
    r".*?( [a-z]+(?: (?:at|in|for|from|to))? ?\?*)$"
)
_POSSESSIVE = re.compile(r"['’]s$")
_ARTICLE = re.compile(r"(?i:the|an?|this) ")
# How a description begins: "the big", "the team that runs", "the head of".
_OPENING = re.compile(
    rf"\b{_ARTICLE.pattern}(?:(?:[\w-]+ ){{1,2}}(?:that|who|which) (?:\w+ )?|"
    r"[\w-]+ of (?:\w+ )?|(?:[\w-]+ ){0,2})$"
)
_LEFT_DANGLING = re.compile(r"\b[Tt]he (?:(?:\w+ )?(?:that|who|which) (?:\w+ )?)?$")
_ASKS = re.compile(r"\b(?:what|how|(?<![a-z] )which)\b", re.IGNORECASE)
_NEEDS_VERB = re.compile(r"\bd(?:id|oes|o) (?:the )?$")
# One step on from a person, their grandfather or father-in-law is someone's father.
_SECOND_STEP = re.compile(
    r"(?:[pm]aternal )?grand(?=father|mother|parent|child|son|daughter)|-in-law"
)
_MOST_TERMS_LOST = 2


def reworded(question: str, name: str, evidence: str, rarity: Rarity) -> str:
    """The question, with the description that the evidence has settled replaced by the name.

    "Who leads the team that runs billing?" becomes "Who leads the Payments team?". Where that
    would garble it, the name is put before the whole question.
    """
    settled = _beginnings(evidence)
    start, end = _settled_span(question, settled, rarity)
    before, after = question[:start], question[end:]
    if possessive := _POSSESSIVE.search(question[:end]):
        after = possessive[0] + after
    if role := go_between(question):
        after = re.sub(rf"^\)?['’]s {role}\b", "", after)
        before = re.sub(rf"\bthe {role} of (?:\w+ )?$", "", before)
    replaced = question[len(before) : len(question) - len(after)]
    is_description = role or possessive or _OPENING.search(before) or _ARTICLE.match(replaced)
    lost = [term for term in terms(replaced) if term[:6] not in settled]
    keeps_verb = terms(after) or (terms(before) and not _NEEDS_VERB.search(before))
    keeps_question = keeps_verb and not _ASKS.search(replaced)
    if not (replaced and is_description and keeps_question and len(lost) <= _MOST_TERMS_LOST):
        return f"{name}: {question}"
    before, after = _LEFT_DANGLING.sub("", before), _SECOND_STEP.sub("", after)
    return f"{_SECOND_STEP.sub('', before)}{name}{after}".strip()


def for_one_side(question: str, name: str, evidence: str) -> str:
    """What a comparison asks about one of the things compared: "Ana Ruiz born earlier"."""
    settled = _beginnings(" ".join([evidence, *names_in(question)]))
    pieces = (piece.strip(",?()") for piece in question.split())
    return " ".join([name, *(p for p in pieces if not _beginnings(p) <= settled)])


def _settled_span(question: str, settled: set[str], rarity: Rarity) -> tuple[int, int]:
    """The stretch that is most made of the evidence's words, with no name cut in two."""
    verb = _ENDS_IN_VERB.match(question)
    best, start, end = 0.0, 0, 0
    total, first = 0.0, 0
    for word in _WORD.finditer(question[: verb.start(1)] if verb else question.rstrip("?？ ")):
        if total <= 0:
            total, first = 0.0, word.start()
        total += sum(rarity(t) if t[:6] in settled else -0.4 * rarity(t) for t in terms(word[0]))
        if total > best:
            best, start, end = total, first, word.end()
    for whole in find_names(question):
        if whole.start < end and start < whole.end:
            start, end = min(start, whole.start), max(end, whole.end)
    return start, end


def _beginnings(text: str) -> set[str]:
    """So that "directed" settles "director"."""
    return {term[:6] for term in terms(text)}
