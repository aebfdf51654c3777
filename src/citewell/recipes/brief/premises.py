"""Tells what an opportunity or a risk states from what it concludes. What is in doubt is stated."""

import re
from collections.abc import Collection
from itertools import pairwise

from citewell.evidence.words import STOP_WORDS, terms
from citewell.recipes.brief.clauses import clauses_of
from citewell.recipes.brief.names import Names

_MODAL = r"(?:could|can|may|might|would|should)\b"
_LEADS_TO = "mean|leav|mak|giv|set|let|put|creat|suggest|indicat|present|pos|allow|limit|threaten"
_JUDGEMENT = r"an? (?:\w+ )?(?:opportunity|opening|chance|gap|risk|threat|rival|competitor)\b"
# What stands after `so` is a conclusion, and so is what stands before `because`.
_LINK = re.compile(
    rf"(?P<so>(?:[,;]| [–—])? (?:and )?(?:so|therefore),? (?!far|many|much)"
    rf"|(?:[,;:]| [–—]|,? and|,? but) (?=you {_MODAL}|{_JUDGEMENT})"
    rf"|(?:, which|; this|; that) (?={_MODAL}|your? |(?:{_LEADS_TO})e?s |is {_JUDGEMENT})"
    rf"|, (?=(?:{_LEADS_TO})t?ing ))"
    r"|(?P<because>,? because (?!of )|, (?:as|since) (?=[A-Z]|it )|: (?=[A-Z]))"
)
_JOINT = re.compile(r"[.,;]?(?: (?:and|but|while|whereas|although|though))? ?$")
_FIRM = re.compile(r"\b(?:(?P<owner>its|their|it['’]s)|it|they|them)\b", re.IGNORECASE)
_OWNED = re.compile(rf"(?: (?!(?:may|{'|'.join(sorted(STOP_WORDS))})\b)[^\s,;.]+)+")
_ADVISES = re.compile(rf"\b(?:{_MODAL}|to \w+ |you will |will (?:\w+ ){{1,2}}you )|^\w+ $")
_ENDS_OBJECT = re.compile(r"\.?$| (?:on|in|at|by|for|with|to)\b")
# "You could win climbers it cannot serve" only says whom to aim at.
_UNSERVED = re.compile(
    r" (?:(?:cannot|can['’]t|do(?:es)?(?: not|n['’]t)) (?:serve|reach|suit|cater (?:for|to))|"
    r"turns? away|miss(?:es)?)\.?$"
)
# Any firm has these, whereas "its bankruptcy" is news.
_ANY_FIRMS = frozenset(
    terms(
        """reputation brand name position lead advantage appeal popularity strength weakness
        audience base market share trade regulars patients subscribers quality score
        low lower high higher strong good long longer existing loyal"""
    )
)
_SUPPOSES = re.compile(
    rf" {_MODAL}| (?:is |are |will be )?(?:{_JUDGEMENT}|worth [a-z]+ing\b|"
    r"(?:hard(?:er)?|difficult|tough|easy|easier)(?: to\b|\.?$))"
)


def statements_in(text: str, names: Names, quoted: Collection[str]) -> list[str]:
    """The parts that must pass as facts: at least one. `quoted` has the terms of its quotes."""
    # A name alone is no premise: "Pulse, which may be bankrupt, charges £30".
    links = [m for m in _LINK.finditer(text) if terms(names.without(text[: m.start()]))]
    stated = []
    for before, after in zip([None, *links], [*links, None], strict=True):
        part = text[before.end() if before else 0 : after.start() if after else None]
        is_conclusion = before["so"] if before else after and after["because"]
        if not is_conclusion or _tells_of_firm(names.without(part), names, quoted):
            stated.append(part)
    return [clause for part in stated or [text] for clause in _by_firm(part, names)]


def _by_firm(text: str, names: Names) -> list[str]:
    """ "A is open, while B is shut" is two statements. No word is left out of them."""
    starts = [clause.start for clause in clauses_of(text, names)[1:] if clause.competitor]
    pieces = (text[start:end] for start, end in pairwise([0, *starts, len(text)]))
    return [f"{_JOINT.sub('', piece)}." for piece in pieces]


def _tells_of_firm(said: str, names: Names, quoted: Collection[str]) -> bool:
    """A conclusion may say what to do about a firm, or what it might do, and nothing else of it."""
    for firm in _FIRM.finditer(said):
        owned = _OWNED.match(said, firm.end()) if firm["owner"] else None
        new = set(terms(owned[0] if owned else "")).difference(quoted, _ANY_FIRMS)
        end = (owned or firm).end()
        says_no_more = _ENDS_OBJECT.match(said, end) or _UNSERVED.match(said, end)
        is_object = says_no_more and _ADVISES.search(said[: firm.start()])
        if not all(map(names.is_common, new)) or not (is_object or _SUPPOSES.match(said, end)):
            return True
    return False
