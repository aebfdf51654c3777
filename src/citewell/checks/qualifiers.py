"""The words around an amount that change what it says: "nearly", "fell by", "a month"."""

import re
from dataclasses import dataclass
from typing import Literal

from citewell.checks.units import any_of
from citewell.evidence.words import terms

Bound = Literal["", "about", "nearly", "over", "at least", "under", "at most"]

_BOUNDS: dict[Bound, str] = {
    "about": "about,around,roughly,approximately,approx.,some,circa,an estimated,close to,near,~,≈",
    "nearly": "nearly,almost,just under,just short of,just below",
    "over": "more than,over,above,exceed,exceeds,exceeded,exceeding,in excess of,greater than,"
    "higher than,longer than,older than,upwards of,topped,surpassed,>",
    "at least": "at least,no fewer than,no less than,a minimum of,≥",
    "under": "less than,fewer than,under,below,lower than,shorter than,younger than,<",
    "at most": "up to,at most,no more than,not more than,as much as,as many as,a maximum of,≤,"
    "not exceed,not exceeding,not to exceed,cannot exceed,never exceed",
}
_BOUND_OF = {phrase: bound for bound, phrases in _BOUNDS.items() for phrase in phrases.split(",")}
_BOUND = re.compile(rf"(?<![a-z])({any_of(_BOUND_OF)}) ?$")
_LIMIT = re.compile(r"\b(?:maximum|cap|capped|limit|limited|ceiling)\b[^,;\d]*$")
_OR_MORE = re.compile(r"\+|-plus\b| or (?:more|over|above|older|higher)\b")
_UP = (
    r"ris(?:e|es|en|ing)|rose|gr[eo]w(?:s|n|th|ing)?|increas\w+|climb\w*|jump\w*|gain\w*|up"
    r"|surg(?:e|es|ed|ing)|soar\w*|expand\w*|boost\w*|higher"
)
_DOWN = (
    r"f[ae]ll(?:s|en|ing)?|drop\w*|declin\w+|decreas\w+|shr[aiu]nk\w*|down|cuts?|reduc\w+|lower\w*"
    r"|slid|slipp\w+|plung\w+|dipp\w+|slump\w*|contracted|loss|lost|deficit"
)
_CHANGE = (
    rf"\b(?:(?P<up>{_UP})|(?P<down>{_DOWN})|went|moved|changed|raised(?= (?:its|the|their) ))\b"
)
_CHANGE_BEFORE = re.compile(rf".*{_CHANGE}(?P<gap>(?:(?! and | but | while )[^;|])*)$")
_CHANGE_AFTER = re.compile(rf" {_CHANGE}(?! from| to)")
_PERIODS = {"annum": "year", "annually": "year", "daily": "day", "mo": "month", "yr": "year"}
_PER = re.compile(
    r"(?: [a-z]+){0,2}?(?:(?: (?:an?|per|each|every) | ?/ ?)"
    r"(second|minute|hour|day|week|month|quarter|year|annum|mo|yr)"
    r"| (hourly|daily|weekly|monthly|quarterly|yearly|annually))\b"
)
_NOUN = re.compile(r"[ -]([^\W\d]+(?: [^\W\d]+)?)")


@dataclass(frozen=True)
class Qualifiers:
    bound: Bound = ""
    # The words of the bound as written, to show with the amount.
    wording: str = ""
    # Of a change: 1 for up and -1 for down, and whether it is "by", "from" or "to" the amount.
    trend: int = 0
    role: str = ""
    per: str = ""
    # The stems of the next words, which may say what is counted; for "PEP 8", of the word before.
    counted: frozenset[str] = frozenset()
    # "The maximum is 2 g" has no bound, and yet says the same as "at most 2 g".
    is_limit: bool = False


def around(sentence: str, start: int, end: int) -> Qualifiers:
    before, after = sentence[max(0, start - 80) : start].lower(), sentence[end : end + 40].lower()
    bound: Bound = "at least" if _OR_MORE.match(after) else ""
    wording = ""
    found = _BOUND.search(before)
    if found and not re.search(rf"\b(?:went|{_UP}) up to $", before):
        bound, wording = _BOUND_OF[found[1].replace("-", " ")], found[0]
        before = before[: found.start()]
    per, noun = _PER.match(after), _NOUN.match(after)
    period = (per[1] or per[2]) if per else ""
    return Qualifiers(
        bound,
        wording,
        *_change(before, after),
        per=_PERIODS.get(period, period.removesuffix("ly")),
        counted=frozenset(terms(noun[1]) if noun and terms(noun[1].split()[0]) else ()),
        is_limit=bool(_LIMIT.search(before)),
    )


def _change(before: str, after: str) -> tuple[int, str]:
    if change := _CHANGE_AFTER.match(after):
        return _trend(change), "by"
    if change := _CHANGE_BEFORE.match(before):
        gap = change["gap"].split()
        if _trend(change) and gap in ([], ["of"]):
            return _trend(change), "by"
        if gap and gap[-1] in ("by", "from", "to"):
            return _trend(change), gap[-1]
    return 0, ""


def _trend(change: re.Match[str]) -> int:
    return 1 if change["up"] else -1 if change["down"] else 0
