"""What the wording of a question tells about how to research it."""

import re

from citewell.evidence.text import capitalised
from citewell.evidence.words import STOP_WORDS, terms, words
from citewell.ranking.names import find_names

_WH = r"(?:who|whom|whose|what|which|when|where|why|how)"
_PLEASANTRIES = frozenset(
    """hi hello hey hiya howdy greetings good morning afternoon evening night day thanks thank
    cheers bye goodbye ok okay please going doing today everyone citewell lot nice meet hola
    bonjour hallo ciao 你好 您好 谢谢 こん んに にち ちは""".split()
)
_PREAMBLE = re.compile(
    r"^(?:(?:hi|hello|hey|please)\b[\s,!.]*|(?:can|could|would) you\b\s*|"
    rf"(?:tell me|do you know|i (?:want|would like|need) to know)\s+(?={_WH}\b))+",
    re.IGNORECASE,
)
_NEXT_QUESTION = re.compile(rf"(?<=\?)\s+(?={_WH}\b)|[,;]? and (?={_WH}\b)", re.IGNORECASE)
_ASKS_AGAIN = re.compile(
    rf"(?:what|which|when|where|why|how)\b.*\b(?:is|are|was|were|do|does|did|can|will)\b|{_WH}\b.*\?",
    re.IGNORECASE,
)
_PRONOUN = re.compile(r"\b(?:it|its|he|she|his|her|they|their|them)\b", re.IGNORECASE)
_REQUEST = re.compile(
    r"^(?:explain|describe|summari[sz]e|discuss|outline|analy[sz]e|research|review|compare|"
    r"(?:tell me|what do (?:we|you) know|what is known) about|"
    r"(?:(?:give|write)(?: me)? )?(?:an? )?(?:overview|summary|report|survey) (?:of|on|about)|"
    r"what (?:is|are) the differences? between)\s+",
    re.IGNORECASE,
)
_OPEN_ENDED = re.compile(
    r"^how (?:has|have)\b|^how (?:do|does|did)\b.*\b(?:work|differ|compare|evolve|change)\b|"
    r"\b(?:pros and cons|trade-?offs|implications|state of|history of|evolution of|versus|vs\b)|"
    r"^what (?:are|were) the (?:\w+ )?(?:benefits|advantages|risks|challenges|arguments|"
    r"approaches|options|effects|impacts|changes|trends|features|\w+(?:,| and) )",
    re.IGNORECASE,
)
_HOW_IT_WORKS = re.compile(r"^how (?:do|does|did) (.+) work\b(.*)$", re.IGNORECASE)
_ASKS = re.compile(
    rf"\b{_WH}\b|\?|？|^(?:is|are|was|were|do|does|did|can|has|have|name|list)\b", re.IGNORECASE
)
_LISTED_ASPECTS = re.compile(r"\bthe ((?:[\w -]+?, )*[\w -]+?,? and [\w -]+?) (of|for|in) (.+)")
_COMPARED = re.compile(
    r"^(?:compare|what (?:is|are) the differences? between|how do) (.+?)(?: differ| compare)?$|"
    r"^(.+ (?:vs\.?|versus) .+)$",
    re.IGNORECASE,
)
_LIST_SEPARATOR = re.compile(r",? (?:and|with|vs\.?|versus) |, ")
_SIDE_BY_SIDE = re.compile(
    r"\b(?:or|both|same|shared?|in common|out of|than|either|between)\b|"
    r"^(?:are|were|do|did)\b.* and ",
    re.IGNORECASE,
)
_DESCRIBES = re.compile(
    r"\w.*\b(?:that|who|whom|whose|which|where)\b|"
    r"\bthe (?:[\w-]+ ){1,3}(?:of|for|behind)\b|\w['’]s\b|"
    r"\bthe [\w-]+ [a-z]+(?:ing|ed)\b",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"(.*)\bthe (?:[\w-]+ ){1,2}(?:that|which|who) (.*)")
_WHICH = re.compile(r"\b(?:which|what) $", re.IGNORECASE)
_PERSON = r"([a-z]{3,}(?:er|or|ist|ent)|wife|husband|spouse|son|child|head|boss)"
_GO_BETWEEN = re.compile(rf"['’]s {_PERSON}\b|\bthe {_PERSON} of (?:\w+ ){{0,2}}[A-Z]")
# A question with more terms than this nearly always describes something.
_PLAIN_TERMS = 6
# Words that frame a question and that no answer has to repeat.
_FRAMING = frozenset(terms("name named called kind type located place date year long get use"))


def is_greeting(question: str) -> bool:
    found = set(words(question))
    return found <= _PLEASANTRIES | STOP_WORDS and bool(
        found & _PLEASANTRIES or not terms(question)
    )


def is_broad(question: str) -> bool:
    """Whether it asks for an account of a topic, and not for a fact."""
    text = _PREAMBLE.sub("", question)
    return bool(_REQUEST.match(text) or _OPEN_ENDED.search(text) or not _ASKS.search(text))


def topic_of(question: str) -> str:
    topic = _REQUEST.sub("", _PREAMBLE.sub("", question)).rstrip("?.! ")
    return _HOW_IT_WORKS.sub(r"\1\2", topic) or question


def named_aspects(question: str) -> dict[str, str]:
    """The aspects that a broad question lists itself, each with its query."""
    text = _PREAMBLE.sub("", question).rstrip("?.! ")
    if listed := _LISTED_ASPECTS.search(text):
        aspects = _LIST_SEPARATOR.split(listed[1])
        return {capitalised(aspect): f"{aspect} {listed[2]} {listed[3]}" for aspect in aspects}
    if compared := _COMPARED.match(text):
        sides = _LIST_SEPARATOR.split(compared[1] or compared[2])
        return {capitalised(side): side for side in sides} if len(sides) > 1 else {}
    return {}


def parts_of(question: str) -> list[str]:
    """The separate questions in one. A later one that says "it" gets the first one's subject."""
    text = _PREAMBLE.sub("", question) or question
    first, *later = _NEXT_QUESTION.split(text)
    if not later or not re.match(_WH, first, re.IGNORECASE):
        return [text]
    if not all(_ASKS_AGAIN.match(part) and terms(part) for part in later):
        return [text]
    names = [name.text for name in find_names(first)]
    described = f"the {first.rstrip('?').rpartition(' the ')[2]}"
    subject = (
        names[-1] if names and not (" the " in first and names[-1] in described) else described
    )

    def referent(pronoun: re.Match[str]) -> str:
        return f"{subject}'s" if pronoun[0].lower() in ("its", "his", "their") else subject

    parts = [first, *(_PRONOUN.sub(referent, part, count=1) for part in later)]
    return [capitalised(part.rstrip("? ")) + "?" for part in parts]


def sets_side_by_side(question: str) -> bool:
    """Whether it may ask about two named things at once, as in "Which is older, A or B?"."""
    return _SIDE_BY_SIDE.search(question) is not None


def describes_something(question: str) -> bool:
    """Whether it points at a thing without naming it, as in "the team that runs billing"."""
    return _DESCRIBES.search(question) is not None or len(terms(question)) > _PLAIN_TERMS


def go_between(question: str) -> str | None:
    """The person through whom it asks, as "author" in "Where was the author of Emma born?"."""
    role, besides = _role_and_rest(question)
    asks_more = re.match(r"wh(?:en|ere)|how", question, re.IGNORECASE) or len(besides) > 1
    return role if asks_more or (besides and "who" not in words(question)) else None


def asks_who_has_role(question: str) -> bool:
    """As "Who is Ann's manager?" does. The manager's own page would name someone else."""
    role, besides = _role_and_rest(question)
    return bool(role) and not besides and "who" in words(question)


def _role_and_rest(question: str) -> tuple[str | None, set[str]]:
    roles = [match[1] or match[2] for match in _GO_BETWEEN.finditer(question)]
    named = " ".join([*roles[-1:], *names_in(question)])
    return roles[-1] if roles else None, set(terms(question)) - set(terms(named))


def split_at_clause(question: str) -> tuple[list[str], list[str]]:
    """The terms before and after "the team that", in "Who leads the team that runs billing?"."""
    match = _CLAUSE.match(question)
    if match is None:
        return [], []
    return [term for term in terms(match[1]) if term not in _FRAMING], terms(match[2])


def names_in(question: str) -> list[str]:
    """Leaves out a lone word at the start ("Tell me") and a kind ("which British University")."""
    names = (name for name in find_names(question) if name.start or " " in name.text)
    return [n.text for n in names if terms(n.text) and not _WHICH.search(question[: n.start])]


def needed_terms(question: str) -> list[str]:
    """The terms that evidence for an answer should have."""
    found = terms(question)
    return [term for term in found if term not in _FRAMING] or found
