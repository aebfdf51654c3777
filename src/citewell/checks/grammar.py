"""The little English grammar that checking needs: subjects, pronouns and clauses."""

import re
from collections.abc import Iterator
from functools import lru_cache

from citewell.checks.names import find_names
from citewell.checks.units import CARDINALS
from citewell.evidence.sentences import split_prose
from citewell.evidence.words import STOP_WORDS, stem, words

_IRREGULAR = dict(
    pair.split(":")
    for pair in """won:win lost:lose sold:sell bought:buy built:build led:lead held:hold ran:run
    made:make took:take taken:take gave:give given:give began:begin begun:begin became:become
    wrote:write written:write grew:grow grown:grow rose:rise risen:rise fell:fall fallen:fall
    said:say told:tell paid:pay spent:spend sent:send left:leave met:meet kept:keep sank:sink
    went:go came:come saw:see seen:see chose:choose chosen:choose fought:fight taught:teach
    brought:bring stood:stand flew:fly drew:draw shot:shoot spoke:speak broke:break died:die
    death:die born:birth children:child women:woman men:man""".split()
)
_IRREGULAR_PAST = "|".join(list(_IRREGULAR)[:-6])
_VERB = (
    r"(?:is|are|was|were|has|have|had|will|would|can|could|may|might|must|should|does|did|"
    rf"[a-z]{{2,}}ed|{_IRREGULAR_PAST}|cut|set|put|beat|hit|found)\b"
)
_ADVERB = r"(?:(?:also|then|later|now|still|never|not|first|[a-z]+ly) )?"
_OPENERS = "According|In|On|At|By|As|After|Before|During|Since|From|Today|However|Later"
_INTRO = rf"(?:(?:{_OPENERS})\b[^,]{{0,60}}, )?"
_PRONOUN = re.compile(rf"{_INTRO}(?i:(it|he|she|they)|(its|his|her|their))\b")
# In "It is clear that", the pronoun stands for nothing.
_EMPTY_IT = re.compile(
    r"(?:['’]s| is| was| seems| appears| takes| took)(?: \w+){0,3} (?:that|whether|"
    r"(?<!next )(?<!close )(?<!open )(?<!similar )to(?! (?:the|an?|its|[A-Z\d]\w*)\b))\b"
)
_CONTRACTED = {r"^['’]s(?= been| got)|^['’]ve": " has", r"^['’]s": " is", r"^['’]re": " are"}
_SUBJECT = re.compile(
    rf"{_INTRO}((?:[^\s,;:(]+ ){{0,6}}?(?!(?i:the|an?) )[^\s,;:(]+)(?:,| \(| {_ADVERB}{_VERB})"
)
_PRESENT_SUBJECT = re.compile(
    r"((?:The \w+|[A-Z]\S*(?: [A-Z\d]\S*){0,4})) [a-z]+s\b(?! (?:are|were|have|had|can|will)\b)"
)
_LINK = re.compile(
    r"^(?:(?:Additionally|Also|Alternatively|Besides|Consequently|Conversely|Finally|Firstly"
    r"|Secondly|Thirdly|Furthermore|Hence|However|Importantly|Indeed|Instead|Interestingly|Lastly"
    r"|Likewise|Meanwhile|Moreover|Nevertheless|Nonetheless|Notably|Similarly|Specifically"
    r"|Therefore|Thus|Ultimately|For (?:example|instance)|On the other hand|By contrast"
    r"|In (?:addition|conclusion|contrast|fact|particular|short|summary)), )+(?=\S)"
)
_JOINT = re.compile(
    rf"(?P<verb>,? (?:and|but) (?={_ADVERB}{_VERB} \w))"
    rf"|(?P<clause>; |(?::|, (?:and|but|while|whereas|although)) (?=(?:[^\s,]+ ){{1,5}}{_VERB}))"
    rf"|(?P<relative>, (?:which|who) (?={_ADVERB}{_VERB}[^,]*$))"
)
# In "was built in 1908 and named after a queen", the second verb may or may not share the "was".
_PASSIVE = re.compile(rf" (?:was|were|is|are|has|have|had|been?) {_ADVERB}(?:{_VERB}|born)")
_PARTICIPLE = re.compile(rf"{_ADVERB}(?!(?:is|are|was|were|has|have|had|will) )\w+ ")
_PREDICATE = re.compile(rf"\b(?:{_VERB}|[a-z]+s) \w")
_CONDITION = re.compile(r"\b(?:if|unless|whether|that|said|says|not|no)\b", re.IGNORECASE)
_NEGATION = re.compile(r"\b(?:not(?! only)|no(?!\.)|never|neither|cannot|none)\b|n['’]t\b", re.I)
_PIVOT = re.compile(
    r"\b(?!(?:is|are|was|were|ha[sd]|have|married|met|joined|merged|played|faced|said|called|named)\b)"
    rf"(?:{_VERB}|causes|owns|beats|precedes|follows|replaces|requires)\b(?! by| with)"
)
_IS = re.compile(rf"\b(?:is|are|was|were|been?|being) {_ADVERB}$")
_PAST = re.compile(
    rf"(?<!\bis )(?<!\bare )(?<!\bbe )(?<!-)"
    rf"\b(?:was|were|had|did|[a-z]{{2,}}ed|{_IRREGULAR_PAST})\b"
)
_PIECE = re.compile(r"\S+")
_LETTER = re.compile(r"(?<=\w )[A-Z]\b(?![.'’])")


@lru_cache(maxsize=8192)
def keywords(text: str) -> frozenset[str]:
    """The stems that carry meaning, with "won" as "win", "seven" as "7" and the A of "Plan A"."""
    return frozenset(key for key, _, _ in keyword_spans(text))


def keyword_spans(text: str) -> Iterator[tuple[str, int, int]]:
    """Each keyword in order, with the span of the piece of text that it comes from."""
    for piece in _PIECE.finditer(text):
        start, end = piece.span()
        is_letter = _LETTER.match(text, start)
        for key in (text[start].lower(),) if is_letter else _keys_of(piece[0]):
            yield key, start, end


@lru_cache(maxsize=50_000)
def _keys_of(piece: str) -> tuple[str, ...]:
    plain = (_IRREGULAR.get(word) or str(CARDINALS.get(word, word)) for word in words(piece))
    return tuple(stem(word) for word in plain if word not in STOP_WORDS)


def is_negated(text: str) -> bool:
    return len(_NEGATION.findall(text)) % 2 == 1


def is_past(text: str) -> bool:
    return _PAST.search(text) is not None


def without_link(sentence: str) -> str:
    """The sentence without a "However," that ties it to its neighbours, and states nothing."""
    rest = _LINK.sub("", sentence)
    is_plain = rest != sentence and rest.split()[0].islower()
    return rest[0].upper() + rest[1:] if is_plain else rest


def opening_pronoun(sentence: str) -> re.Match[str] | None:
    """Group 1 is a pronoun such as "it", or else group 2 is one such as "its"."""
    match = _PRONOUN.match(sentence)
    empty = match and (match[1] or "").lower() == "it" and _EMPTY_IT.match(sentence, match.end())
    return None if empty else match


def subject_of(sentence: str) -> str:
    """The words before the verb, or "" if no verb is recognised."""
    sentence = without_link(sentence)
    matches = [m for m in (_PRESENT_SUBJECT.match(sentence), _SUBJECT.match(sentence)) if m]
    return min((match[1] for match in matches), key=len, default="")


def resolutions(claim: str, context: str) -> list[str]:
    """The claim with its opening pronoun replaced by each thing it may mean, likeliest first."""
    pronoun = opening_pronoun(claim)
    if pronoun is None:
        return [claim]
    start, end = pronoun.span(1 if pronoun[1] else 2)
    is_person = claim[start:end].lower() in ("he", "she", "his", "her")
    suffix = "" if pronoun[1] else "'s"
    meanings = _antecedents(context[-1500:], is_person)
    rest = claim[end:]
    for short, verb in _CONTRACTED.items():
        rest = re.sub(short, verb, rest)
    return [claim[:start] + meaning + suffix + rest for meaning in meanings] or [claim]


def _antecedents(context: str, is_person: bool) -> list[str]:
    for start, end in reversed(list(split_prose(context))):
        sentence = context[start:end]
        if not opening_pronoun(sentence):
            subject = subject_of(sentence)
            names = [name.text for name in find_names(sentence)]
            if is_person and not subject.rpartition(" ")[2][:1].isupper():
                subject = ""
            return [found for found in dict.fromkeys([subject, *names]) if keywords(found)][:4]
    return []


def parts_of(claim: str) -> list[str]:
    """The statements that a compound claim joins, each with a subject. A simple claim is one."""
    parts: list[str] = []
    subject, lead, start = subject_of(claim), "", 0
    for joint in _JOINT.finditer(claim):
        before = claim[start : joint.start()]
        # A part of "X said that A and B" or "if A, then B and C" asserts nothing by itself.
        if _CONDITION.search(claim, 0, joint.start()) or not _PREDICATE.search(before):
            continue
        if joint[0] == ": " and not re.search(rf" {_VERB} ", before):
            continue
        if joint["verb"] and _PASSIVE.search(before) and _PARTICIPLE.match(claim, joint.end()):
            continue
        following = {"clause": "", "verb": subject, "relative": _last_name(before)}
        next_lead = following[joint.lastgroup or "clause"]
        if next_lead or joint.lastgroup == "clause":
            parts.append(f"{lead} {before}".strip())
            lead, start = next_lead, joint.end()
            subject = lead or subject_of(claim[start:])
    parts.append(f"{lead} {claim[start:]}".strip())
    return [f"{p[0].upper()}{p[1:].rstrip('.')}." for p in parts if p] if start else [claim]


def clauses_of(sentence: str) -> list[str]:
    """Like `parts_of`, but rougher: it cuts before whatever may be a second verb."""
    first, *others = re.split(rf",? (?:and|but) (?={_ADVERB}(?:{_VERB}|[a-z]+s ))", sentence)
    return [first, *(f"{subject_of(sentence)} {other}" for other in others)]


def _last_name(text: str) -> str:
    names = find_names(text)
    return names[-1].text if names and names[-1].end == len(text) else ""


def swapped_around(claim: str, sentence: str) -> str | None:
    """The verb, if the claim has before it what the sentence has after it, and the reverse."""
    for pivot in _PIVOT.finditer(claim):
        halves = re.split(rf"\b{pivot[0]}\b(?! by| with)", sentence)
        if len(halves) == 2 and not any(map(_IS.search, (halves[0], claim[: pivot.start()]))):
            left, right = keywords(claim[: pivot.start()]), keywords(claim[pivot.end() :])
            before, after = map(keywords, halves)
            crossed = left <= after and not left & before and right & before and not right & after
            if left and crossed:
                return pivot[0]
    return None
