"""The tools of MCP servers, as a model gets them: with consent before, and a snapshot after."""

import asyncio
import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from citewell.assistant.outbound import Outbound
from citewell.assistant.quoting import best_part, joined
from citewell.assistant.servers import ServerTool
from citewell.assistant.shelf import Shelf
from citewell.assistant.tools import Ability, RefusedError, Result, as_data, defused
from citewell.evidence.sources import Document, Reading, Snapshot
from citewell.evidence.text import normalise, sha256, shorten
from citewell.inference.language import Tool

_MOST_CHARACTERS = 2_000_000
_WORDS_OF_A_STATEMENT = 4
# How a report of Citewell's own shows a claim that failed its checks.
_STRUCK_OUT = re.compile(r"~~[^\n]+?~~")


@dataclass(frozen=True)
class Borrowed:
    """`allowed` are the tools to which the user has agreed beforehand."""

    shelf: Shelf
    outbound: Outbound
    allowed: Collection[str]
    characters: int

    def ability(self, tool: ServerTool) -> Ability:
        listing = tool.listing
        offered = Tool(tool.name, listing.description or "", listing.input_schema)
        return Ability(offered, partial(self._call, tool))

    async def _call(self, tool: ServerTool, arguments: dict[str, Any]) -> Result:
        server, name = tool.server, tool.listing.name
        written = json.dumps(arguments, ensure_ascii=False, sort_keys=True)
        if tool.name not in self.allowed:
            self.outbound.permit(
                f"{name} of {server.name} with {written}",
                read_only=bool(tool.hints.read_only_hint),
                stays_local=tool.hints.open_world_hint is False,
            )
        with server.errors():
            outcome = await server.client.call_tool(name, arguments)
        structured = json.dumps(outcome.structured_content or "")
        text = server.text_of(outcome.content) or server.target.without_token(structured)
        if outcome.is_error:
            raise RefusedError(defused(shorten(text, 400)))
        text = _laid_out(text)
        # A tool that repeats its arguments would turn a model's words into evidence.
        for said in _strings(arguments):
            if len(said.split()) >= _WORDS_OF_A_STATEMENT:
                text = text.replace(said, "(as asked)")
        uri = f"mcp:{server.name}/{name}/{sha256(written)[:8]}"
        query = " ".join(_strings(arguments))
        return await shelved(
            text, uri, f"{name} of {server.name}", query, self.shelf, self.characters
        )


async def shelved(
    text: str, uri: str, title: str, query: str, shelf: Shelf, characters: int
) -> Result:
    """A server may be one of the user's own, so what it gives counts as private."""
    text = _STRUCK_OUT.sub("(withheld)", normalise(text[:_MOST_CHARACTERS])).strip()
    if not text:
        return Result("The tool ran, and returned no text.")
    reading = Reading.of(Document(Snapshot(text, "mcp"), title), uri, "tool")
    [kept] = await shelf.add([reading], private=True)
    passages = await asyncio.to_thread(best_part, kept, query, characters)
    shown = text if len(text) <= characters else joined(passages)
    return Result(as_data([(kept.source, shown)]), [kept.source], passages=passages)


def _laid_out(text: str) -> str:
    """JSON as lines that can be quoted, and any other text as it is."""
    try:
        return "\n".join(_lines(json.loads(text), ""))
    except (ValueError, RecursionError):
        return text


def _lines(value: object, key: str) -> Iterator[str]:
    if isinstance(value, dict):
        flat = {k: v for k, v in value.items() if _is_short(v)}
        if row := " | ".join(f"{k}: {v}" for k, v in flat.items() if v not in (None, "")):
            yield row
        for name in (name for name in value if name not in flat):
            yield from _lines(value[name], name)
    elif isinstance(value, list):
        for item in value:
            yield from _lines(item, key)
    else:
        yield f"{key}: {value}" if key and _is_short(value) else str(value)


def _is_short(value: object) -> bool:
    return not isinstance(value, dict | list) and "\n" not in str(value) and len(str(value)) < 80


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
    elif isinstance(value, str):
        yield value
