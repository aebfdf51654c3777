"""The MCP servers of a chat: their tools, resources and prompts."""

import asyncio
import os
import re
import shlex
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any, TextIO, cast

from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.stdio import stdio_client

from citewell.assistant.catalogue import BUILT_IN
from citewell.assistant.routing import LOOKUP
from citewell.errors import CitewellError, InputError, ServiceError
from citewell.evidence.sources import is_address
from citewell.evidence.text import normalise, shorten
from citewell.web.addresses import host_of

_START_SECONDS = 60
_CALL_SECONDS = 300
_MOST_PAGES = 20
_SECRET = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|DATABASE_URL|_AUTH", re.IGNORECASE)


@dataclass(frozen=True)
class Server:
    name: str
    client: Client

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
        except MCPError as error:
            raise ServiceError(f"{self.name}: {shorten(normalise(str(error)), 300)}") from error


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

    async def connect(self, target: str) -> None:
        """`target` is a command line or an address. It may hold a key, so no error repeats it."""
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
                    return text_of((await server.client.read_resource(uri)).contents)
            except ServiceError as error:
                refusals.append(str(error).rstrip("."))
        raise InputError(f"Cannot read {uri} ({'; '.join(refusals) or 'no --mcp is given'}).")

    async def prompt(self, name: str, words: Sequence[str]) -> str:
        """`words` are its arguments, as `name=value` or in their order."""
        for server in self.connected:
            for prompt in (p for p in await server.listed("prompts") if p.name == name):
                with server.errors():
                    filled = await server.client.get_prompt(name, _arguments(prompt, words))
                return text_of([message.content for message in filled.messages])
        raise InputError(f"There is no prompt {name!r}. /prompts lists them.")

    async def _hold(self, target: str, ready: "asyncio.Future[Server]") -> None:
        # A server's log would otherwise run through the conversation.
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
            label = "the server"
            try:
                label, client = _client(target, log)
                async with asyncio.timeout(_START_SECONDS) as starting, client:
                    starting.reschedule(None)
                    name = client.server_info.name if client.server_info else ""
                    ready.set_result(Server(_tool_name(name or label).lower(), client))
                    await self._closing.wait()
            # The SDK raises groups of whatever its transports do.
            except Exception as error:
                if not ready.done():
                    ready.set_exception(_not_started(label, error, log))


def text_of(contents: Sequence[object]) -> str:
    """Images and other binary parts are left out."""
    parts = (getattr(part, "resource", part) for part in contents)
    return normalise("\n\n".join(filter(None, (getattr(part, "text", "") for part in parts))))


def _client(target: str, log: IO[str]) -> tuple[str, Client]:
    if is_address(target):
        client = Client(target, read_timeout_seconds=_CALL_SECONDS, keep_open_on_network_error=True)
        return host_of(target), client
    try:
        program, *arguments = shlex.split(target, posix=os.name != "nt")
    except ValueError:
        raise InputError("--mcp takes an address, or a command with its quotes closed.") from None
    environment = {name: value for name, value in os.environ.items() if not _SECRET.search(name)}
    command = StdioServerParameters(command=program, args=arguments, env=environment)
    transport = stdio_client(command, cast(TextIO, log))
    return program, Client(transport, read_timeout_seconds=_CALL_SECONDS)


def _not_started(label: str, error: BaseException, log: IO[str]) -> CitewellError:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, CitewellError):
        return error
    if isinstance(error, FileNotFoundError | PermissionError):
        return InputError(f"Cannot start the MCP server {label}: {error.strerror}.")
    log.seek(0)
    last_words = "".join(log.read().strip().splitlines()[-1:]) or type(error).__name__
    cause = shorten(normalise(last_words), 200).rstrip(".")
    return ServiceError(f"The MCP server {label} did not answer ({cause}).")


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
