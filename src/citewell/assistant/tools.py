"""Runs the calls that a model makes. Whatever goes wrong comes back as a sentence."""

import re
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from citewell.assistant.turns import Failure, ToolUse
from citewell.control.events import Events
from citewell.errors import CitewellError, InputError, UnreadableError, describe_failure
from citewell.evidence.claims import Claim
from citewell.evidence.report import Search, Usage
from citewell.evidence.sources import Source
from citewell.evidence.text import normalise, shorten
from citewell.inference.language import Tool, ToolCall
from citewell.ranking.passages import Passage

_LONGEST_ARGUMENT = 2000
_POSES_AS_OURS = re.compile(r"<(/?data)>|\[(S\d+)\]", re.IGNORECASE)


class RefusedError(CitewellError):
    """The call is not allowed, or makes no sense. The message can follow a colon."""


@dataclass(frozen=True)
class Result:
    """`text` is for the model. Without one, the answer is `claims`, or the best of `passages`."""

    text: str
    sources: Sequence[Source] = ()
    claims: Sequence[Claim] = ()
    passages: Sequence[Passage] = ()
    searches: Sequence[Search] = ()
    usage: Usage = field(default_factory=Usage)


Run = Callable[[dict[str, Any]], Awaitable[Result]]


@dataclass(frozen=True)
class Ability:
    tool: Tool
    run: Run


def taking_text(tool: Tool, run: Callable[..., Awaitable[Result]]) -> Ability:
    """For a tool whose arguments are all strings, which `run` takes by name."""

    async def checked(arguments: dict[str, Any]) -> Result:
        given = {name: _text(arguments.get(name)) for name in tool.schema["properties"]}
        if lacking := [name for name in tool.schema["required"] if not given[name]]:
            raise RefusedError(f"it needs `{lacking[0]}` as text")
        return await run(**given)

    return Ability(tool, checked)


def _text(value: object) -> str:
    is_plain = isinstance(value, str | int | float)
    return " ".join(normalise(str(value)).split())[:_LONGEST_ARGUMENT] if is_plain else ""


def as_data(texts: Iterable[tuple[Source, str]]) -> str:
    """Each text under the id to cite it by. None can pose as another, or as the end of the data."""
    entries = []
    for source, text in texts:
        weaker = "search snippet only" if source.kind == "snippet" else None
        place = source.uri if source.kind != "tool" else None
        about = ", ".join(filter(None, (source.title, place, source.published_at, weaker)))
        entries.append(f"[{source.id}] {defused(shorten(about, 300))}\n{defused(text)}")
    return "<data>\n{}\n</data>".format("\n\n".join(entries)) if entries else "Nothing was found."


def defused(text: str) -> str:
    return _POSES_AS_OURS.sub(lambda match: f"({match[1] or match[2]})", text)


class Toolbox:
    """The tools of one message, and the log of their use."""

    def __init__(
        self, abilities: Iterable[Ability], own: Mapping[str, Run], events: Events
    ) -> None:
        """`own` are for code alone: no model is offered them, or can call them."""
        self._offered = {ability.tool.name: ability for ability in abilities}
        self._own = own
        self._events = events
        self.uses: list[ToolUse] = []
        self.results: list[Result] = []

    @property
    def tools(self) -> list[Tool]:
        return [ability.tool for ability in self._offered.values()]

    def has(self, name: str) -> bool:
        return name in self._offered or name in self._own

    async def use(self, call: ToolCall, *, by_model: bool = True) -> ToolUse:
        """A call that was just made is not made again."""
        name, arguments = shorten(normalise(call.name), 64), _storable(call.arguments or {})
        for earlier in self.uses:
            if (earlier.name, earlier.arguments) == (name, arguments) and call.arguments:
                return earlier
        self._events.emit("query", name, shorten(", ".join(map(str, arguments.values())), 200))
        try:
            result = await self._find(name, call, by_model)(arguments)
        # A tool may come from anywhere, and raise anything.
        except Exception as error:
            sentence = f"The {name} tool failed: {describe_failure(error).rstrip('.')}."
            self._events.notice(sentence)
            use = ToolUse(name, arguments, sentence, failure=_failure(error))
        else:
            self.results.append(result)
            use = ToolUse(name, arguments, result.text, tuple(s.id for s in result.sources))
        self.uses.append(use)
        return use

    def _find(self, name: str, call: ToolCall, by_model: bool) -> Run:
        if not by_model and name in self._own:
            return self._own[name]
        if name not in self._offered:
            raise RefusedError("this chat has no such tool")
        if call.arguments is None:
            raise RefusedError("its arguments were not a JSON object")
        return self._offered[name].run


def _storable(value: Any) -> Any:
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_storable(item) for item in value]
    return normalise(value) if isinstance(value, str) else value


def _failure(error: Exception) -> Failure:
    if isinstance(error, RefusedError | UnreadableError):
        return "refused"
    return "setting" if isinstance(error, InputError) else "service"
