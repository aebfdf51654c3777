"""Names that only place or describe a firm, and do not take the sentences after them."""

import re

from citewell.checks.grammar import opening_pronoun
from citewell.recipes.brief.cues import MONEY
from citewell.recipes.brief.names import Names

_TITLED = re.compile(r"\b(?:Dr|Mr|Mrs|Ms|Prof|Professor|Captain|Chef|Sir|Dame)\.? [A-ZÀ-Þ]")
# Past one of these, the firm may no longer be the subject, or is set against another.
_TURNS = re.compile(
    r"[,;:(–—]|\b(?:so|but|than|as|(?:un)?like|that|if|because|we|you|I|not|against|"
    r"(?:compet|compar|rival|replac|beat|undercut|los[eit]|bought|buy|acquir|own)\w*)\b"
)
_PLACES = re.compile(
    r"\b(?:near|opposite|behind|beside|(?:next|close) to|(?:integrat|sync|connect)\w* with) "
    r"(?:the )?$"
)
# "the Ardmore yard", and either name of "the Kilbrae to Torsay route"
_ARTICLE = re.compile(r"\bthe (?:[A-ZÀ-Þ][\w ]* to )?$")
_NOUN = re.compile(r"(?: to(?: [A-ZÀ-Þ]\w*)+)? ([a-z]{3,})(?:[.,]|$| (?:in|on|at|from|and)\b)")
_SAYS_MORE = re.compile(r"\b(?:which|who|whose|where)\b|\b(?!(?:19|20)\d\d\b)\d")
_POINTS_BACK = re.compile(r"(?:That|Those|They|Their|Both)\b|There,|.* there\b")
_PERSONAL = re.compile(r"(?:He|She|His|Her)\b")


def is_in_passing(name: re.Match[str], names: Names) -> bool:
    """Group 2 is the name, in a sentence that has "it" for each competitor."""
    text, (start, end) = name.string, name.span(2)
    subject = opening_pronoun(text)
    if not subject or _TURNS.search(text, subject.end(), start):
        return False
    if re.search(MONEY, text) or _SAYS_MORE.search(text, end):
        return False
    noun = _NOUN.match(text, end) if _ARTICLE.search(text, 0, start) else None
    is_described = noun and not names.is_firm_noun(noun[1])
    return bool(is_described or _TITLED.match(name[2]) or _PLACES.search(text, 0, start))


def points_at(name: str, following: str) -> bool:
    """Whether the next sentence may be about a name that was given in passing."""
    return bool(
        _POINTS_BACK.match(following) or (_TITLED.match(name) and _PERSONAL.match(following))
    )
