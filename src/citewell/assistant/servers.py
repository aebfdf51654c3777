"""The MCP servers of a chat: their tools, resources and prompts."""

import asyncio
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from mcp import Client, MCPError, types
from mcp.client.oauth import OAuthError

from citewell.assistant.catalogue import BUILT_IN
from citewell.assistant.connecting import Target, not_started, parse_target
from citewell.assistant.routing import LOOKUP
from citewell.errors import InputError, ServiceError
from citewell.evidence.text import normalise, shorten

_START_SECONDS = 60
_MOST_PAGES = 20


@dataclass(frozen=True)
class Server:
    name: str
    client: Client
    target: Target

    async def listed(self, what: str) -> list[Any]:
        """`what` is tools, prompts, resources or resource_templates."""
        offer = "resources" if what == "resource_templates" else what
        if getattr(self.client.server_capabilities, offer) is None:
            return []
        found, cursor = [], None
        with self.errors():
            for _ in range(_MOST_PAGES):
                page = await getattr(self.client, f"list_{what}")(cursor=cursor)
                found += getattr(page, what)
                if not (cursor := page.next_cursor):
                    break
        return found

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except OAuthError as error:
            raise self.target.refusal(error) from None
        except MCPError as error:
            said = shorten(normalise(self.target.without_token(str(error))), 300)
            raise ServiceError(f"{self.name}: {said}") from None

    def text_of(self, contents: Sequence[object]) -> str:
        """Images and other binary parts are left out."""
        parts = (getattr(part, "resource", part) for part in contents)
        text = "\n\n".join(filter(None, (getattr(part, "text", "") for part in parts)))
        return normalise(self.target.without_token(text))


@dataclass(frozen=True)
class ServerTool:
    """`name` is the one in this chat, which has the server's before it if it was taken."""

    name: str
    server: Server
    listing: types.Tool

    @property
    def hints(self) -> types.ToolAnnotations:
        return self.listing.annotations or types.ToolAnnotations()


class Servers:
    """Each connection lives in a task of its own, so that it lasts from message to message."""

    def __init__(self) -> None:
        self.connected: list[Server] = []
        self.tools: list[ServerTool] = []
        self._closing = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []

    async def connect(self, given: str, environment: Mapping[str, str]) -> None:
        """`given` is what follows --mcp."""
        target = parse_target(given, environment)
        ready: asyncio.Future[Server] = asyncio.get_running_loop().create_future()
        self._tasks.append(asyncio.create_task(self._hold(target, ready)))
        server = await ready
        self.connected.append(server)
        for listing in await server.listed("tools"):
            taken = {LOOKUP, *(tool.name for tool in BUILT_IN), *(t.name for t in self.tools)}
            names = (listing.name, f"{server.name}_{listing.name}", f"t{len(taken)}_{listing.name}")
            free = next(name for name in map(_tool_name, names) if name not in taken)
            self.tools.append(ServerTool(free, server, listing))

    async def aclose(self) -> None:
        self._closing.set()
        for task in self._tasks[len(self.connected) :]:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def read_resource(self, uri: str) -> str:
        refusals = []
        for server in self.connected:
            try:
                with server.errors():
                    return server.text_of((await server.client.read_resource(uri)).contents)
            except ServiceError as error:
                refusals.append(str(error).rstrip("."))
        raise InputError(f"Cannot read {uri} ({'; '.join(refusals) or 'no --mcp is given'}).")

    async def prompt(self, name: str, words: Sequence[str]) -> str:
        """`words` are its arguments, as `name=value` or in their order."""
        for server in self.connected:
            for prompt in (p for p in await server.listed("prompts") if p.name == name):
                with server.errors():
                    filled = await server.client.get_prompt(name, _arguments(prompt, words))
                return server.text_of([message.content for message in filled.messages])
        raise InputError(f"There is no prompt {name!r}. /prompts lists them.")

    async def _hold(self, target: Target, ready: "asyncio.Future[Server]") -> None:
        # A server's log would otherwise run through the conversation.
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
            try:
                client = target.client(log)
                async with asyncio.timeout(_START_SECONDS) as starting, client:
                    starting.reschedule(None)
                    name = client.server_info.name if client.server_info else ""
                    ready.set_result(
                        Server(_tool_name(name or target.label).lower(), client, target)
                    )
                    await self._closing.wait()
            # The SDK raises groups of whatever its transports do.
            except Exception as error:
                if not ready.done():
                    ready.set_exception(not_started(target, error, log))


def _arguments(prompt: types.Prompt, words: Sequence[str]) -> dict[str, str]:
    names = [argument.name for argument in prompt.arguments or ()]
    named = [word for word in words if "=" in word and word.partition("=")[0] in names]
    given = {name: value for name, _, value in (word.partition("=") for word in named)}
    free, rest = [n for n in names if n not in given], [w for w in words if w not in named]
    given |= dict(zip(free, rest, strict=False))
    lacking = [a.name for a in prompt.arguments or () if a.required and a.name not in given]
    if lacking or len(rest) > len(free):
        raise InputError(f"Write it as: /prompt {usage(prompt)}")
    return given


def usage(prompt: types.Prompt) -> str:
    arguments = (f"{a.name}=…" if a.required else f"[{a.name}=…]" for a in prompt.arguments or ())
    return " ".join([prompt.name, *arguments])


def _tool_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64]
