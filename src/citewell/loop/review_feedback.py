"""Reads what a person says about a run: commands, plain words, or both."""

import re
from dataclasses import dataclass, replace
from difflib import get_close_matches

from citewell.errors import InputError
from citewell.evidence.text import normalise, shorten
from citewell.evidence.words import terms

_ITEM = r"#?s?\d{1,4}(?: ?[-–] ?s?\d{1,4})?\b"
_ITEMS = rf"{_ITEM}(?:(?:,? and |, ?| ){_ITEM})*"
_DROP = r"(?:drop|remove|delete|skip)(?: quer(?:y|ies)| sources?)?"
# These commands have a fixed end, so more may follow them after a comma, "and" or "then".
_CLOSED = re.compile(
    r"(?:(?P<accept>accept(?: all)?|approved?|ok(?:ay)?|y(?:es)?|go(?: on| ahead)?|continue|"
    r"proceed|looks good|lgtm)|(?P<write>write(?: it| the report)?(?: now)?)|"
    rf"{_DROP} (?P<drop>all|{_ITEMS}))(?: please)?(?:[,.!]*$|(?:[,.!]|,? and|,? then) )",
    re.IGNORECASE,
)
_BEFORE_COMMAND = re.compile(
    rf"[;\n]|(?:[,.]|,? and|,? then) (?=drop {_ITEMS}\.?(?:$|[;,\n])|edit \d+\b)|"
    r"(?:,? and|,)? then (?=write\.?$)",
    re.IGNORECASE,
)
_EDIT = re.compile(r"edit (?:query )?#?(\d{1,4})(?:: ?|\.? (?:to )?)(.+)", re.IGNORECASE)
_ADD = re.compile(r"add(?:(?: a)? query(?: for| on| about)?)?(?:: ?| )(.+)", re.IGNORECASE)
_FILLER = re.compile(
    r"(?:(?:and|but|then|also|now|please|(?:can|could|would) you|you should)(?:,? |$))*",
    re.IGNORECASE,
)
_WANTS = re.compile(
    r"(?:cover|include|consider|investigate|explore|look (?:at|into|for|up)|search for|"
    r"find out(?: about)?|(?:focus|concentrate|expand)(?: more)? on|(?:go|dig) deeper (?:on|into)|"
    r"(?:what|how|write|tell me(?: more)?) about|(?:do not|don['’]t) forget(?: about)?|"
    r"(?:say )?(?:more(?: details?)?|details?|a section) (?:on|about)):? (.+?)(?: too| as well)?",
    re.IGNORECASE,
)
_SHUNS = re.compile(
    r"(?:ignore|skip|drop|remove|exclude|avoid|forget(?: about)?|leave out|less (?:on|about)|"
    r"(?:do not|don['’]t|never)(?: \w+(?: at| into| for| on| about)?)?|no more(?: on| about)?|"
    r"nothing (?:on|about)) (.+)",
    re.IGNORECASE,
)
_ABOUT_STYLE = re.compile(r"(?:re)?write |(?:keep|make) (?:it|the report) |be \w+$", re.IGNORECASE)
_USAGE = {
    "accept": "`accept` goes on as shown",
    "drop": "`drop` takes numbers or source ids alone, as in `drop 2 3` or `drop S3`",
    "edit": "`edit` takes a number and the new query, as in `edit 1 price of copper`",
    "add": "`add` takes a query, as in `add price of copper`",
    "write": "`write` goes straight to the report",
}


@dataclass(frozen=True)
class Feedback:
    """Queries are named by their number in the review, from 1. `words` are all but commands."""

    accept: bool = False
    write: bool = False
    drop_all: bool = False
    drop: tuple[int, ...] = ()
    edit: tuple[tuple[int, str], ...] = ()
    add: tuple[str, ...] = ()
    drop_sources: tuple[str, ...] = ()
    words: tuple[str, ...] = ()

    @property
    def settles_queries(self) -> bool:
        """Whether it says what to do with the queries on show."""
        return bool(self.accept or self.drop_all or self.drop or self.edit or self.add)

    @property
    def skips_queries(self) -> bool:
        return self.drop_all or (self.write and not self.settles_queries)


def parse_feedback(text: str) -> Feedback:
    """Raises InputError for what looks like a mistyped command."""
    feedback = Feedback()
    for part in _BEFORE_COMMAND.split(normalise(text).strip()):
        clause = " ".join(part.split())
        while closed := _CLOSED.match(clause := _without_filler(clause)):
            feedback, clause = _with_closed(feedback, closed), clause[closed.end() :]
        if edit := _EDIT.fullmatch(clause):
            feedback = replace(feedback, edit=(*feedback.edit, (int(edit[1]), _query(edit[2]))))
        elif add := _ADD.fullmatch(clause):
            feedback = replace(feedback, add=(*feedback.add, _query(wanted(add[1]) or add[1])))
        elif clause:
            _refuse_mistyped(clause)
            feedback = replace(feedback, words=(*feedback.words, clause))
    if feedback == Feedback():
        raise InputError("The feedback is empty. To go on as shown, say `accept`.")
    return feedback


def wanted(words: str) -> str | None:
    """The topic that words such as "also cover X" ask for."""
    found = _WANTS.fullmatch(words.rstrip(".! "))
    return found[1] if found else None


def shunned(words: str) -> str | None:
    """The topic that words such as "leave out X" turn down."""
    found = None if wanted(words) else _SHUNS.fullmatch(words.rstrip(".! "))
    return found[1] if found else None


def as_topic(words: str) -> str | None:
    """The query to make of some words when there is no language model to read them."""
    is_no_topic = shunned(words) or _ABOUT_STYLE.match(words)
    return wanted(words) or (None if is_no_topic else words.rstrip(".! "))


def _without_filler(clause: str) -> str:
    return _FILLER.sub("", clause, count=1)


def _with_closed(feedback: Feedback, command: re.Match[str]) -> Feedback:
    if command["accept"]:
        return replace(feedback, accept=True)
    if command["write"]:
        return replace(feedback, write=True)
    if command["drop"].lower() == "all":
        return replace(feedback, drop_all=True)
    for source, first, last in re.findall(
        r"(s?)(\d+)(?: ?[-–] ?s?(\d+))?", command["drop"].lower()
    ):
        low, high = sorted((int(first), int(last or first)))
        numbers = range(low, high + 1)
        if source or "source" in command[0].lower():
            named = (f"S{number}" for number in numbers)
            feedback = replace(feedback, drop_sources=(*feedback.drop_sources, *named))
        else:
            feedback = replace(feedback, drop=(*feedback.drop, *numbers))
    return feedback


def _query(text: str) -> str:
    if len(text) > 1 and text[0] + text[-1] in ('""', "''", "“”") and text[0] not in text[1:-1]:
        text = text[1:-1].strip()
    if not terms(text):
        raise InputError(f"{text!r} has no word to search for.")
    return text


def _refuse_mistyped(clause: str) -> None:
    first, _, rest = clause.lower().rstrip(".!:").partition(" ")
    numbered = re.match(r"#?s?\d\d?\b", rest) is not None
    shown = repr(shorten(clause, 60))
    meant = [first] if first in _USAGE and (numbered or not rest) else []
    if numbered and not meant:
        meant = get_close_matches(first, ("drop", "edit"), n=1, cutoff=0.75)
    elif not rest and not meant:
        meant = get_close_matches(first, ("accept", "write"), n=1, cutoff=0.8)
    if meant:
        raise InputError(f"The feedback {shown} is not understood: {_USAGE[meant[0]]}.")
    is_no_command = re.fullmatch(rf"(?:keep )?{_ITEMS}|no?|stop|quit", clause.lower())
    if is_no_command or not terms(clause):
        raise InputError(
            f"The feedback {shown} is not understood. Say accept, drop N, edit N TEXT, add TEXT "
            "or write, or name a topic."
        )
