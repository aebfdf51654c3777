"""Tells conversation, which needs no source, from a statement of fact.

When in doubt a sentence is a statement: withholding a pleasantry costs nothing.
"""

import re
from collections.abc import Sequence

from citewell.checks.names import find_names
from citewell.evidence.claims import Claim
from citewell.evidence.text import capitalised
from citewell.evidence.words import terms
from citewell.loop.local.question import is_greeting
from citewell.loop.model.wording import new_addresses, novelties

_REASON = "it is conversation, and states no fact"
_LONGEST = 300


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_PLEASANTRY = _any(
    r"(?:\W*(?:hi|hello|hey|sure|certainly|of course|ok|okay|great|thanks|thank you|no problem|"
    r"you['’]?re (?:very )?welcome|you are welcome|my pleasure|any ?time|good question|take care|"
    r"(?:i['’]m |i am )?(?:so )?(?:sorry|afraid)|i apologi[sz]e|unfortunately|however|hmm|"
    r"have a \w+ (?:day|evening|one)|one moment)\b(?: there| again)?(?:[,.!—–-]+|$)(?: but)?\s*)+"
)
# How a speaker begins to talk of itself, or to ask for something.
_ABOUT_THE_CHAT = _any(
    r"i(?: can| could| do| did| was|)(?: ?not|n?['’]t) (?!(?:think|believe|deny|doubt)\b)|"
    r"i (?:can |could |will |would |am |have )?(?:also |only |just )?(?:help|search|look|check|"
    r"read|fetch|research|answer|compare|calculate|try|need|found no(?:thing)?|no)\b|"
    r"i['’](?:ll|d|m|ve) (?:be )?(?:help|search|look|check|read|fetch|research|try|need|not)|"
    r"(?:i['’]m |i am |i was |i['’]d be )?(?:here|happy|glad|ready|unable|doing|citewell)\b(?! is)|"
    r"let me (?:know|check|look|search|find|see|read|fetch|calculate|work|try|get)\b|"
    r"(?:just |please )+(?:tell|let|name|give|say|specify|clarify|provide|check|try|ask)\b|"
    r"(?:tell me|feel free to (?!do|go)|ask me|try again)\b|(?:nice|good) to (?:meet|see|hear)\b|"
    r"(?:the|your|these|those|my) (?:[\w-]+ ){0,2}(?:sources?|documents?|files?|results?|report|"
    r"search|tool|service|page) (?:(?:do|does|did)(?: not|n['’]t) (?:say|mention|give|cover|"
    r"contain|include|find|answer)|(?:found|returned) no)"
)
# All that the rest of such a sentence may speak of, besides the topic that it names.
_CHAT_WORDS = frozenset(
    terms(
        """able access additional address again answer anything anytime arithmetic ask assist
        assistant assistance available back based calculate calculation chat check city clarify
        clear compare confirm context conversation correct current currently data date day detail
        different document down else enough exact exactly explain far feel fetch file find fine
        follow found further get give glad great happy hear help helpful hesitate information
        instead internet just kind know later let like live location look made math mean meet
        mention moment more name need new next no not nothing now one only online out page place
        please point provide query question quick quote read real reach refer related relevant
        reliable rephrase report request research result retrieve right search see service something
        sorry source specific specify spelling sum summarise summarize sure talk tell thank thing
        think time today tool topic town try understand unable up us use verify want way weather
        web well wish work working don m"""
    )
)
_TOPIC = _any(
    r"\b(?:about|regarding|whether|if|wh(?:at|ich|o|ere|en|y)|how|mention|cover|compare|"
    r"(?:find|check|give|provide|confirm|verify) (?:the|your)|look up|"
    r"(?:search\w*|look\w*|weather|information|details|data|results?|anything) (?:for|on|in))\b"
)
# To a question, these say yes or no.
_ASSENT = _any(
    r"^(?:(?:ok|okay|great|no problem|any ?time|unfortunately|feel free|please do|"
    r"(?:i['’]m|i am) afraid(?: so| not)?)\s*(?:[,.!—–]+\s*|$))+"
)
_IF_YOU = _any(r"^if (?:you|there)\b[^,]{0,80}, ")
_COUNT = _any(r"(?:(?<=the )|(?<=which )|(?<=what ))(?:two|three)\b")
_LEAD_IN = _any(r"here(?: is| are|['’]s) [^:]*:$|here(?: is|['’]s) what i found\W*$")
_ASKS = _any(
    r"([^,]{0,60}, )??(?:wh(?:at|ich|o|ere|en)|how|(?:can|could|may|shall|should) (?:i|you|we)|"
    r"(?:do|did|would|are|were|have) you|is there|anything|want)\b"
)
# Ways to slip a statement into a question or an offer.
_EMBEDS = _any(
    r"\b(?:because|since|although|though|given|despite|now that|fact|aware|you know|you hear|"
    r"believe|realise|realize|confirm|assure|surprised|(?:say|see|report|know|hear|you) that)\b|"
    r", (?:which|who|where|but|as|the)\b|\bbut\b|[;—(]|: |"
    r"\bwhy not\b|\byou (?:it|they)\b"
)
_OPEN_CLAUSE = _any(r"\b(?:if|whether|wh(?:at|ich|o|ere|en)|how)\b[^,]*")
_VERB = _any(
    r"(?<!\bi)(?<!\byou) (?:is|are|was|were|has|had|will|(?!need|named|called|provided|related)"
    r"[a-z]{3,}ed)\b"
)
_RECALLS = _any(
    r"(?:you (?:just |first |earlier )?(?:asked|said|mentioned|told me)|your name is)\b"
)
_RECALLING = frozenset(terms("just first earlier asked said mentioned told me name"))
_ASKS_OF_YOU = _any(r"\bwh(?:at|o|ich)\b.*\byour?\b|\byourself\b|\bhow (?:can|do) you\b")
_OF_AN_ASSISTANT = frozenset(
    terms(
        """ability able capable capability skill feature tool help work use name yourself tell
        introduce describe else kind sort thing exactly hi hello hey please"""
    )
)
_PRAISE = _any(
    r"\b(?:great|perfect|helpful|useful|helps?|awesome|brilliant|excellent|nice|cool|interesting|"
    r"got it|makes sense|very|really|cheers)\b"
)


def is_small_talk(message: str) -> bool:
    """Whether the user only greets, thanks, or asks about the assistant."""
    plain = message if "?" in message else _PRAISE.sub("", message)
    return is_greeting(plain) or is_about_the_assistant(message)


def is_about_the_assistant(message: str) -> bool:
    return bool(_ASKS_OF_YOU.search(message)) and set(terms(message)) <= _OF_AN_ASSISTANT


def remark(text: str) -> Claim:
    return Claim(text=text, verdict="unchecked", reason=_REASON)


def without_assent(sentence: str) -> str:
    return capitalised(_ASSENT.sub("", sentence)) if _ASSENT.match(sentence) else sentence


def is_remark(sentence: str, known: Sequence[str]) -> bool:
    """`known` is what the conversation has said. A remark may name nothing else."""
    known = [*known, "Citewell"]
    if len(sentence) > _LONGEST or new_addresses(sentence, known):
        return False
    if novelties(_COUNT.sub("", sentence), known):
        return False
    opening = _PLEASANTRY.match(sentence)
    text = sentence[opening.end() :] if opening else sentence
    if not text or _is_only_greeting(text):
        return True
    if _RECALLS.match(text):
        return set(terms(text)) <= _RECALLING.union(*map(terms, known))
    if text.endswith(("?", "？")):
        asks = _ASKS.match(text)
        is_question = _adds_nothing(asks[1] or "", known) if asks else text.startswith("¿")
        return is_question and not _EMBEDS.search(text)
    if condition := _IF_YOU.match(text):
        return _adds_nothing(condition[0], known) and is_remark(text[condition.end() :], known)
    frame = _ABOUT_THE_CHAT.match(text)
    if frame is None and not _LEAD_IN.match(text):
        return False
    rest = text[frame.end() if frame else len("Here is ") :]
    if _EMBEDS.search(rest) or _VERB.search(_OPEN_CLAUSE.sub("", rest)):
        return False
    # The frame's last word may be what opens the topic, as in "do not mention".
    return _adds_nothing(text, known, len(text) - len(rest))


def _adds_nothing(text: str, known: Sequence[str], start: int = 0) -> bool:
    """From `start`, it has only words about chatting, and then a topic in the thread's words."""
    topic = _TOPIC.search(text)
    cut = max(start, topic.end()) if topic else len(text)
    names = {term for name in find_names(text) for term in terms(name.text)}
    own, told = set(terms(text[start:cut])) - names, set(terms(text[cut:]))
    return own <= _CHAT_WORDS and told <= _CHAT_WORDS.union(*map(terms, known))


def _is_only_greeting(text: str) -> bool:
    """With the user's name, perhaps. "It is not" has only small words too, and is no greeting."""
    bare = re.sub(r",? [A-Z]\w+[.!]$", "", text)
    states = re.search(r"(?i)\b(?:is|was|are|it|that|they|he|she|we|do|does|can|may|will)\b", bare)
    return bool(terms(bare)) and is_greeting(bare) and not states
