"""Finds a condition that a claim drops, or a cause that it adds. Models read past both."""

import re

from citewell.checks.figures import find_figures
from citewell.checks.grammar import keywords
from citewell.checks.selection import Excerpt, Statement
from citewell.evidence.words import stem

# The rule applies only where the rest of the sentence holds this much of the claim.
_RESTS_ON = 0.5
# After these, as in "even if" and "asked if", no condition follows.
_NOT_AFTER = "".join(
    rf"(?<!\b{word})" for word in "even as ask asks asked see know check clear sure say".split()
)
CONDITION = re.compile(
    rf"(?:^(?:If|Among(?= \w+ (?:who|with|that) ))|{_NOT_AFTER} (?:only (?:if|when|after)|unless"
    r"|(?:as|so) long as|provid(?:ed|ing) that|on condition that|except (?:when|where|if)"
    r"|subject to(?= [^,;]*(?:approval|consent|availability))"
    r"|without(?= [^,;]*(?:consent|permission|approval))"
    r"|if(?! (?:any|ever|at all|not|necessary|needed|possible)\b)))\b"
    r"(?P<terms>(?:[^,;]|,\d)+)"
)
_OWN_CONDITION = re.compile(
    r"\b(?:if|unless|when\w*|where|once|should|provid(?:ed|ing)|long as|condition\w*|subject to|"
    r"depend\w*|except|only|case|event|who|without|certain|some\w*)\b",
    re.IGNORECASE,
)
_SOFTENER = re.compile(r"\b(?:can|could|may|might|would|expect\w*|plan\w*|likely)\b(?! not| never)")
_CAUSE = re.compile(r",? (?:because(?: of)?|due to|owing to|as a result of|caused by) ")
_POINTS_BACK = re.compile(r"(?:Th(?:is|at|ese|ey)|It|He|She)\b")


def dropped_condition(statement: Statement, sentence: str) -> str | None:
    claim, ours = statement.text, statement.weights.keys()
    for condition in CONDITION.finditer(sentence):
        outcome = sentence.replace(condition[0], "")
        terms = keywords(condition["terms"]) - keywords(outcome)
        if 2 * len(terms & ours) >= len(terms) or statement.share(keywords(outcome)) < _RESTS_ON:
            continue
        # A claim may put a condition in other words, but hardly a sole or a measured one.
        is_exact = "only" in condition[0] or (find_figures(condition[0]) and not statement.figures)
        is_reworded = _adds(_OWN_CONDITION, claim, outcome) and not is_exact
        if not (is_reworded or _adds(_SOFTENER, claim, outcome)):
            return f"the source says “{condition[0].strip(' .')}”, which the claim leaves out"
    return None


def _adds(words: re.Pattern[str], claim: str, sentence: str) -> bool:
    ours, theirs = ({stem(w.lower()) for w in words.findall(text)} for text in (claim, sentence))
    return bool(ours - theirs)


def added_cause(statement: Statement) -> str | None:
    """Two facts that the source has apart, joined by a "because"."""
    sides = _CAUSE.split(statement.text)
    if len(sides) != 2 or len(statement.chosen) < 2:
        return None
    effect, cause = (_holding(keywords(side), statement) for side in sides)
    if effect is None or cause is None or effect is cause or _POINTS_BACK.match(cause.text):
        return None
    # Neighbours may imply a cause, unless the source gives it for something else.
    adjoins = effect.page is cause.page and abs(effect.line.index - cause.line.index) <= 2
    explained = _CAUSE.split(cause.text)[:-1]
    if not adjoins or (explained and keywords(explained[0]).isdisjoint(keywords(sides[0]))):
        return f"the source does not give “{sides[1].rstrip('.')}” as the cause"
    return None


def _holding(keys: frozenset[str], statement: Statement) -> Excerpt | None:
    """The chosen sentence that has nearly all of these words."""
    best = max(statement.chosen, key=lambda e: statement.share(keys & statement.covered_by([e])))
    return best if 4 * len(keys & statement.covered_by([best])) >= 3 * len(keys) > 0 else None
