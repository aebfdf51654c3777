"""What a follow-up points back at, for when no model follows the conversation."""

import re
from collections.abc import Iterable, Sequence

from citewell.assistant.remarks import is_small_talk
from citewell.assistant.turns import only_ranks
from citewell.evidence.report import Report
from citewell.evidence.words import STOP_WORDS, terms
from citewell.loop.local.question import names_in

PRONOUN = r"\b(?:it|its|he|she|his|her|they|their|them)\b"
# The rest of a message, which names a place or a few.
PLACES = (
    r"([^\W\d][\w .,'’-]{1,80}?)"
    r"(?: (?:right now|now|today|currently|at the moment|like))*\W*$"
)
LIKEWISE = re.compile(rf"(?:and|(?:and )?(?:what|how) about) (?:in |for |at )?{PLACES}", re.I)

_PERSONAL = ("he", "she", "his", "her")
# "Where is that team?", but neither "the team that runs it" nor "that report".
_POINTER = re.compile(
    r"(?:^|\b(?:is|are|was|were|do|does|did|ha[sd]|have|can|will|of|in|on|at|for|to|by|with|about|"
    r"from|big|large|old|long|(?:who|what) \w+) )(?P<phrase>(?P<word>that|those|this|these) "
    r"(?!(?:report|page|document|source|file)s?\b)(?P<noun>[a-z]+))",
    re.IGNORECASE,
)
_TURNS_FOLLOWED = 8
# A message with no more terms than this has no subject of its own for "it" to stand for.
_FEW_TERMS = 2


def standalone(message: str, earlier: Sequence[Report]) -> str | None:
    """With what is meant in place of "it" or "that team", or None if that is in doubt.

    "And Oslo?" becomes the question before it.
    """
    turns = turns_followed(message, earlier)
    if not turns:
        return message
    *before, last = turns
    asked = standalone(last.question, before) or last.question
    answer = "\n".join(claim.text for s in last.sections[:1] for claim in s.claims if claim.quotes)
    if pointer := _POINTER.search(message):
        if meant := _only(_called(pointer["noun"], f"{asked}\n{answer}")):
            return message.replace(pointer["phrase"], f"the {meant}", 1)
        # "This year" and "this company" need nothing before them.
        if pointer["word"].lower() in ("that", "those"):
            return None
    if (likewise := LIKEWISE.fullmatch(message)) and (new := names_in(f"the {likewise[1]}")):
        return asked.replace(old[-1], new[0]) if (old := names_in(asked)) else message
    pronoun = None if names_in(message) else re.search(PRONOUN, message, re.IGNORECASE)
    if pronoun is None:
        return message
    if meant := _antecedent(pronoun[0].lower(), asked, answer):
        return message[: pronoun.start()] + meant + message[pronoun.end() :]
    return message if len(terms(message)) > _FEW_TERMS else None


def turns_followed(message: str, earlier: Sequence[Report]) -> list[Report]:
    """Those that it may point back at. "And Oslo?" does not go on from "Which is hotter?"."""
    goes_on = LIKEWISE.fullmatch(message)
    turns = [turn for turn in earlier if not (_is_aside(turn) or (goes_on and only_ranks(turn)))]
    return turns[-_TURNS_FOLLOWED:]


def _is_aside(turn: Report) -> bool:
    """A greeting, or a message that got only a question back, leaves the subject as it was."""
    asked_back = not turn.quotes() and any(claim.text.endswith("?") for claim in turn.claims())
    return asked_back or is_small_talk(turn.question)


def _called(noun: str, text: str) -> Iterable[str]:
    """For "team", each "Tollgate team" or "billing team" that the text has."""
    pattern = rf"\b(?:[Tt]he ((?:[\w-]+ ){{1,2}})|((?:[A-Z][\w-]* ){{1,3}}))((?i:{noun}))\b"
    for match in re.finditer(pattern, text):
        before = match[1] or match[2]
        if STOP_WORDS.isdisjoint(before.lower().split()):
            yield before + match[3]


def _antecedent(pronoun: str, asked: str, answer: str) -> str | None:
    """After "Who leads it?", "she" is the person in the answer. Else it is what was asked about."""
    if pronoun in _PERSONAL and re.match(r"(?i)who (?!(?:is|was) (?-i:[A-Z]))", asked):
        names = (name for line in answer.splitlines() for name in names_in(line))
        new = (name for name in names if " " in name and name not in asked)
        return _only(name for name in new if f"the {name}".lower() not in answer.lower())
    return next(reversed(names_in(asked)), None)


def _only(phrases: Iterable[str]) -> str | None:
    distinct = list({phrase.lower(): phrase for phrase in phrases}.values())
    return distinct[0] if len(distinct) == 1 else None
