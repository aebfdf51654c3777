"""Firms that a sentence speaks of without a name: "its rival", "the council gym"."""

import re
from collections.abc import Iterator

from citewell.evidence.words import terms
from citewell.recipes.brief.names import Names
from citewell.recipes.brief.vocabulary import COMMON

_OTHERS = re.compile(
    r"\b(?:rivals?|competitors?|competition|neighbou?rs?|elsewhere|next door|others|another|"
    r"the latter|sister \w+|other (?!than)\w+s|(?:market|industry|national|town|city) average|"
    r"(?:most|many) (?:\w+s )?(?:in|charge|cost)|across the (?:street|road)|"
    r"(?:average|typical) \w+ charges|the (?:going|average|typical) (?:rate|price|fee))\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d]+")
_NOT_DESCRIBING = "the|an?|its|our|their|is|was|are|and|but|while|whereas|at|in|on|of|for|to|with"
# The words before a noun, back to its article or to the start of its clause.
_BEFORE = re.compile(
    r"(?:(?<!\bis )(?<!\bwas )(?P<at>\b(?:at|than|for|try|join) )?"
    r"\b(?P<article>the|an?|my|your|some) |^|(?<=[;,] )|(?<=\bbut )|(?<=\bwhile )|(?<=\bwhereas ))"
    rf"(?P<describing>(?:(?!(?:{_NOT_DESCRIBING}) )[\w'’-]+ ){{0,3}})$",
    re.IGNORECASE,
)
# The words after a noun that make it, or something of its own, the subject.
_AFTER = re.compile(
    r"(?:['’]s(?: \w+){1,2}?)?"
    r"(?P<place> (?:in|on|at|by|down|up|a?round|near|nearby|across|opposite|behind|outside)"
    r"(?: (?!and |that |which )[\w'’]+){0,3}?)?(?: only| just| now| still)? "
    r"(?:(?P<trades>charges|asks)(?= [^a-z]| (?:only|just|about|from) )|is|are|was|were|has|have|"
    r"does|(?:charge|ask|want|sell|cost|open|close|shut|offer|start|stay)s?)\b"
)
# "For a gym membership" speaks of no gym.
_PHRASE_END = re.compile(r"$|[.,;:)]| (?:for|in|on|at|it|you|and|but|instead)\b")
_SAME_FIRM = re.compile(r"\b(?:main|whole|entire|same) ", re.IGNORECASE)
_LONGEST_PHRASE = 80


def speaks_of_others(text: str, names: Names, start: int = 0) -> bool:
    return bool(_OTHERS.search(text, start)) or any(at >= start for at in others_in(text, names))


def others_in(text: str, names: Names) -> Iterator[int]:
    """Where each description of a firm begins. "The gym" alone is the one just spoken of."""
    for noun in _WORD.finditer(text):
        after = _AFTER.match(text, noun.end())
        is_firm = names.is_firm_noun(noun[0])
        # Whatever charges a price is a firm, unless it is a plan or the like.
        if not (is_firm or (after and after["trades"] and not COMMON.issuperset(terms(noun[0])))):
            continue
        before = _BEFORE.search(text, max(0, noun.start() - _LONGEST_PHRASE), noun.start())
        if not before or not (after or (before["at"] and _PHRASE_END.match(text, noun.end()))):
            continue
        article = (before["article"] or "").lower()
        is_noun = article or (is_firm and noun[0].endswith("s"))
        describing = _SAME_FIRM.sub("", before["describing"])
        is_set_apart = (
            article != "the"
            or not is_firm
            or (after and after["place"])
            or (describing and not names.is_kind(describing))
        )
        if is_noun and is_set_apart and not names.mentions(text[before.start() : noun.end()]):
            yield before.start()
