"""What the wording of a message asks for, for when no model chooses the tools."""

import re
from collections.abc import Callable, Sequence

from citewell.assistant import catalogue
from citewell.assistant.outbound import addresses_in
from citewell.assistant.references import LIKEWISE, PLACES, PRONOUN, standalone, turns_followed
from citewell.assistant.remarks import is_small_talk
from citewell.assistant.sums import split_formula
from citewell.assistant.turns import KIND, ToolUse, tool_uses
from citewell.checks.comparatives import compares
from citewell.evidence.report import Report
from citewell.evidence.words import terms
from citewell.inference.language import ToolCall
from citewell.loop.local.question import names_in

LOOKUP = "lookup"

_MOST_CALLS = 3
_WEATHER = re.compile(
    r"(?:\bweather|^(?:what(?:['’]s| is) the )?(?:current )?(?:temperature|humidity)|"
    r"\bhow (?:hot|cold|warm|humid|windy) is it|\bis it (?:raining|snowing|sunny|hot|cold))"
    rf"(?: like| today| now| right now)* (?:in|for|at) {PLACES}",
    re.IGNORECASE,
)
_WHICH = re.compile(
    r"(?:(?:and|so|ok|okay),? )?(?:which|who(?! \w+ the))"
    r"(?: one| of (?:them|these|those|the \w+)| city| place| \w+(?=.* or ))?"
    r" ((?:is|was|are|were) (?:the )?(?:more |most |less |least )?\w+"
    r"(?: (?:for|on|in|at) [\w ]{1,60}(?=[,:] .* or ))?|"
    r"ha[sd] (?:the |an? )?\w+(?: \w+){1,3}?)"
    r"(?: right now| now| today)?"
    r"(?:\W*$|[,:] (?=.* or ))",
    re.IGNORECASE,
)
_THAN = re.compile(
    r"(?:(?:and|so|ok|okay),? )?(is|was|are|were) (.{1,80}?) ((?:more |less )?\w+) than (.+)",
    re.IGNORECASE,
)
_NOW = re.compile(r"(?: right now| now| today)?[?!. ]{0,5}$", re.IGNORECASE)
_ONLY_POINTS = re.compile(
    rf"\W*(?:(?:and|what about|how about) (?:there|that|{PRONOUN})|"
    r"(?:(?:what|how)(?:['’]s| is) the )?weather(?: like| there| today| now| right now)*)\W*",
    re.IGNORECASE,
)
# The weather tool knows only the present.
_NOT_NOW = re.compile(
    r"\b(?:tomorrow|tonight|yesterday|forecast|(?:this|next|last) \w+|on \w+day|in \d{4})\b", re.I
)
_TELLS = re.compile(r"(?:i(?! want| need| would|['’]d)|my|remember|note)\b", re.IGNORECASE)
_YES_OR_NO = re.compile(r"(?:(?:and|so),? )?(?:is|are|was|were|do|does|did|ha[sd]|have|can) ", re.I)
_SUM_WORDS = frozenset(terms("calculate compute work please equal tell me exactly result"))


def asked_comparison(message: str) -> str | None:
    """The "is hotter" of "Which is hotter?"."""
    match = _WHICH.match(message)
    if match is None or names_in(f"it {match[1]}"):
        return None
    # "Has better reviews" compares, as "is better" does.
    as_a_quality = re.sub(r"^ha[sd] (?:an? )?", "is ", match[1])
    return match[1] if compares(f"it {match[1]}") or compares(f"it {as_a_quality}") else None


def sides_compared(message: str, named: Sequence[str]) -> tuple[str, list[str]] | None:
    """The predicate and the things of "Is Oslo hotter than Lima?" or "Which is hotter, A or B?".

    There are no things if it names none. `named` are those of the thread, which need no capitals.
    """
    if (than := _THAN.fullmatch(_NOW.sub("", message))) and compares(f"it is {than[3]}"):
        predicate, sides = f"{than[1]} {than[3]}".lower(), [than[2], than[4]]
    elif (asked := asked_comparison(message)) and (which := _WHICH.match(message)):
        predicate, sides = asked, re.split(r",? or |, ", _NOW.sub("", message[which.end() :]))
    else:
        return None
    known = {tuple(terms(name)): name for name in named}
    things = [known.get(tuple(terms(side)), side) for side in sides if side]
    # "It" is the latest thing besides.
    meant = next((name for name in named if name not in things), "")
    things = [thing if terms(thing) else meant for thing in things]
    return (predicate, things) if all(things) else None


def asks_nothing(message: str) -> bool:
    """A greeting, or the user telling something: nothing to send to a search engine."""
    return is_small_talk(message) or ("?" not in message and bool(_TELLS.match(message)))


def asks_yes_or_no(message: str) -> bool:
    return bool(_YES_OR_NO.match(message)) and not is_request(message)


def is_request(message: str) -> bool:
    """As in "Book me a table" or "Can you book a table?"."""
    is_question = "?" in message or _YES_OR_NO.match(message) or re.match("(?i)wh|how ", message)
    return not is_question or bool(re.search(r"(?i)\b(?:can|could|will|would) you\b", message))


def lacks_its_subject(message: str, earlier: Sequence[Report]) -> bool:
    """Whether it points back at things, in a thread that has named none."""
    points_back = asked_comparison(message) or _ONLY_POINTS.fullmatch(message)
    has_named = any(
        not is_small_talk(turn.question) and not lacks_its_subject(turn.question, ())
        for turn in earlier
    )
    return bool(points_back) and " or " not in message and not has_named


def things_named(message: str, uses: Sequence[ToolUse], earlier: Sequence[Report]) -> list[str]:
    """Newest first. `uses` are those for this message."""
    found = [*names_in(message), *_towns_looked_up(uses)]
    for turn in reversed(earlier):
        found += [*_towns_looked_up(tool_uses(turn)), *reversed(names_in(turn.question))]
    return list(dict.fromkeys(found))


def _towns_looked_up(uses: Sequence[ToolUse]) -> list[str]:
    """People type them without capitals."""
    towns = (use.arguments.get("city") for use in reversed(uses) if use.sources)
    return [str(town).partition(",")[0].title() for town in towns if town]


def route(message: str, earlier: Sequence[Report], has: Callable[[str], bool]) -> list[ToolCall]:
    """`has` tells which tools the chat has."""
    if is_small_talk(message):
        return []
    if addresses := addresses_in(message):
        wanted = " ".join(word for word in message.split() if not addresses_in(word))
        return _calls(catalogue.FETCH.name, [{"url": a, "looking_for": wanted} for a in addresses])
    if (found := split_formula(message)) and set(terms(f"{found[0]} {found[2]}")) <= _SUM_WORDS:
        return _calls(catalogue.CALCULATE.name, [{"expression": found[1]}])
    if has(catalogue.WEATHER.name) and (towns := _towns(message, earlier)):
        return _calls(catalogue.WEATHER.name, [{"city": town} for town in towns])
    if (question := standalone(message, earlier)) is None:
        return []
    is_about_a_run = any(turn.kind != KIND for turn in earlier[:1])
    recall = _calls(catalogue.RECALL.name, [{"query": question}]) if is_about_a_run else []
    return recall + (_calls(LOOKUP, [{"question": question}]) if has(LOOKUP) else [])


def _towns(message: str, earlier: Sequence[Report]) -> list[str]:
    last = [use.name for turn in turns_followed(message, earlier)[-1:] for use in tool_uses(turn)]
    match = _WEATHER.search(message)
    if match is None and catalogue.WEATHER.name in last:
        match = LIKEWISE.fullmatch(message)
    towns = re.split(r",? (?:and|or|vs\.?) (?:in )?", match[1]) if match else []
    return [] if _NOT_NOW.search(message) else towns


def _calls(name: str, arguments: Sequence[dict[str, str]]) -> list[ToolCall]:
    return [ToolCall("", name, dict(given)) for given in arguments[:_MOST_CALLS]]
