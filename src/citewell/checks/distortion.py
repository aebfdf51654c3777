"""Finds a claim that is surer or wider than its source, or bends it in ways that models miss."""

import re

from citewell.checks.clauses import CONDITION, dropped_condition
from citewell.checks.grammar import is_negated, is_past, keywords, swapped_around
from citewell.checks.selection import Excerpt, Statement

# The rules apply only where one sentence holds this much of the claim.
_CLOSE = 0.6


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


_DOUBT = (
    r"(?-i:may)|might|could(?! not)|possibly|perhaps|probably|likely|allegedly|reportedly"
    r"|supposedly|apparently|rumou?red|(?:expect|project|forecast|predict)(?:s|ed)?(?=[^,;]* to )"
    r"|(?:plan|intend|aim|hope|propose)(?:s|ned|ed|d)? to|(?:appear|seem)(?:s|ed)? to"
    r"|(?:thought|believed|alleged) to|claim(?:s|ed)? (?:that|to)|proposes"
)
_HEDGE = _any(_DOUBT)
_DISOWNED = _any(r"den(?:y|ies|ied|ying)|myth|legend(?= has| says|,)|falsely|wrongly|disputed?")
_ANY_CAUTION = _any(
    rf"{_DOUBT}|can|could|would|should|if|unless|when|provided|must|according|said|says?|some"
    r"|(?:right|entitled|able|free) to|plan(?:s|ned|ning)? an?"
    r"|(?:plan|aim|hope|claim|report|project)(?:s|ed|ned|d|ing|ning|ion|ions)? (?:to|that|of|for)"
    r"|(?:suggest|expect|forecast|predict|intend|intention|propos|alleg|estimat|possib|potential"
    r"|believ|allow|permit|optional|consider|argu|indicat|likel|planned|projected)\w*"
)
# Each pair is a strong wording, and the weaker ones that do not back it.
_STRONGER = [
    (
        _any(r"(?<!at )(?<!not )all|every|each|always|everyone|entirely"),
        _any(r"some|many|most|several|few|often|sometimes|usually|partly"),
    ),
    (_any(r"(?<!the )(?<!s )most|majority|mostly"), _any(r"some|several|few|minority")),
    (
        _any(r"caus(?:e|es|ed|ing)|le(?:ads?|d) to|results? in|because|due to|prevents?"),
        _any(r"associated with|association|linked (?:to|with)|correlat\w+"),
    ),
    (
        _any(r"must|required|requires?|mandatory|ha(?:s|ve) to|needs? to"),
        _any(r"should|(?-i:may)|recommended|optional|encouraged"),
    ),
    (
        _any(r"(?:is|was|are|were) the (?:\w+['’]s )?(?:\w+est|most|leading)"),
        _any(r"(?:one of|among) the (?:\w+['’]s )?(?:\w+est|most|leading)"),
    ),
]
# Measures that sound alike to a model, and are not the same.
_MEASURES = [
    [_any(spellings) for spellings in group.split(", ")]
    for group in (
        "net, gross, operating, pre-?tax",
        "revenues?|sales|turnover, profits?|earnings|income",
        "median, mean|average",
        "imports?|imported, exports?|exported",
        "minimum, maximum",
        "nominal, real",
    )
]
_WILL = re.compile(r"\bwill (?:be )?(\w+)")
_FUTURE = _any(r"will|shall|to be|due|scheduled|set to|announced")
_PAST = re.compile(
    r"(?<!\bis )(?<!\bare )(?<!\bbe )\b[a-z]+ed\b|\b(?:was|were|ha(?:s|ve|d) been) [a-z]+"
)
_ENDED = _any(
    r"until (?:\d\d? )?(?:[a-z]+ )?[12]\d{3}|from [12]\d{3} to [12]\d{3}|formerly|previously"
    r"|at the time"
)
_ASIDE_OR_NOW = re.compile(r"(?<!\d), | \| | \(|\b(?:now|since|today)\b")
_CLAUSE_END = re.compile(r"; |, (?:and|but|though|although|while|which) | but ")


def distortion(statement: Statement) -> str | None:
    """The reason, if every sentence that fits the claim best says something weaker."""
    best = statement.closeness
    if best < _CLOSE:
        return None
    closest = [e for e in statement.candidates if statement.relevance(e) >= best - 0.1]
    reasons = [_weaker(statement, excerpt) for excerpt in closest]
    return reasons[0] if all(reasons) else None


def differing_measures(first: str, second: str) -> tuple[str, str] | None:
    """A measure that only the first text has, and its look-alike that only the second has."""
    for group in _MEASURES:
        ours = [m[0] for p in group if (m := p.search(first)) and not p.search(second)]
        theirs = [m[0] for p in group if (m := p.search(second)) and not p.search(first)]
        if ours and theirs:
            return ours[0], theirs[0]
    return None


def is_hedged(text: str) -> bool:
    return bool(_HEDGE.search(text) or CONDITION.search(text))


def _weaker(statement: Statement, excerpt: Excerpt) -> str | None:
    claim = statement.text
    clause = max(_CLAUSE_END.split(excerpt.text), key=lambda c: statement.share(keywords(c)))
    for strong, weak in () if is_negated(claim) else _STRONGER:
        ours, theirs = strong.search(claim), weak.search(clause)
        if ours and theirs and not strong.search(clause) and not weak.search(claim):
            return f"the source says “{theirs[0]}”, the claim “{ours[0]}”"
    if statement.figures and (measures := differing_measures(excerpt.text, claim)):
        return "the source says “{}”, the claim “{}”".format(*measures)
    if verb := swapped_around(claim, clause):
        return f"the source has “{verb}” the other way round"
    dropped = _dropped_hedge(statement, clause) or dropped_condition(statement, clause)
    return dropped or _done_already(claim, excerpt.text) or _over_by_now(statement, clause)


def _done_already(claim: str, sentence: str) -> str | None:
    """A promise is no outcome: "will be removed" does not back "was removed"."""
    promised = _WILL.search(sentence)
    if promised and not _ANY_CAUTION.search(claim) and not _FUTURE.search(claim):
        verb = keywords(promised[1])
        elsewhere = keywords(sentence.replace(promised[0], ""))
        if not verb & elsewhere and any(verb & keywords(past) for past in _PAST.findall(claim)):
            return f"the source says “{promised[0]}”, the claim that it has happened"
    return None


def _over_by_now(statement: Statement, clause: str) -> str | None:
    """ "Held a star until 2019" does not back "has a star"."""
    claim = statement.text
    is_dated = any(figure.kind == "date" for figure in statement.figures)
    if is_dated or is_past(claim) or _ENDED.search(claim) or "former" in statement.weights:
        return None
    pieces = _ASIDE_OR_NOW.split(clause)
    for piece in pieces:
        if (ended := _ENDED.search(piece)) and is_past(piece):
            rest = keywords(" ".join(other for other in pieces if other != piece))
            if statement.share(keywords(piece) - rest) >= _CLOSE:
                return f"the source says “{ended[0]}”, the claim that it is still so"
    return None


def _dropped_hedge(statement: Statement, clause: str) -> str | None:
    hedge = None if _ANY_CAUTION.search(statement.text) else _HEDGE.search(clause)
    if not (is_negated(statement.text) or _DISOWNED.search(statement.text)):
        hedge = hedge or _DISOWNED.search(clause)
    if hedge:
        # A hedge qualifies what follows it, so the claim must take words from there.
        governed = statement.share(
            keywords(clause[hedge.end() :]) - keywords(clause[: hedge.end()])
        )
        if governed >= 0.25:
            return f"the source says “{hedge[0].strip()}”, which the claim leaves out"
    return None
