"""A chat on the command line: one message, a pipe of them, or a person at a terminal."""

import asyncio
import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from citewell.assistant.chat import attach, history, reply
from citewell.assistant.options import ChatOptions
from citewell.assistant.turns import exit_status
from citewell.cli import chat_commands as commands
from citewell.cli.chat_screen import Screen
from citewell.cli.output import print_json
from citewell.cli.running import exit_at_once
from citewell.control.events import Events
from citewell.errors import CitewellError, InputError
from citewell.parts import Parts
from citewell.readers.text import decode
from citewell.settings import load_settings

if TYPE_CHECKING:
    from citewell.assistant.servers import Servers

# "/etc/hosts" opens a message, and is no command.
_COMMAND = re.compile(r"/([a-z]+)(?:\s+(.*))?", re.DOTALL)
_QUIT = ("/quit", "/exit")


def converse(
    message: str | None,
    options: ChatOptions,
    targets: Sequence[str],
    as_json: bool,
    quiet: bool,
    is_unnamed: bool,
) -> int:
    """Returns the exit status. `targets` are the MCP servers."""
    screen = Screen(as_json, quiet)
    at_terminal = bool(sys.stdin and sys.stdin.isatty())
    if message is None and as_json and at_terminal:
        raise InputError("--json takes one message: give it as an argument, or on standard input.")
    with asyncio.Runner() as runner:
        session = _Session(options, screen, at_terminal)
        try:
            runner.run(session.connect(targets))
            if message is not None:
                return runner.run(session.take(message))
            if at_terminal:
                return _at_terminal(session, runner, screen)
            return _from_pipe(_piped(as_json), session, runner, screen)
        except KeyboardInterrupt:
            screen.end_line()
            runner.run(session.close(is_unnamed))
            exit_at_once()
        finally:
            runner.run(session.close(is_unnamed))


def _at_terminal(session: "_Session", runner: asyncio.Runner, screen: Screen) -> int:
    with suppress(ImportError):
        import readline  # noqa: F401 (gives `input` its line editing)
    screen.tell(f"Thread {session.options.thread}. /help lists the commands, and /quit leaves.")
    while True:
        try:
            line = input("\n> " if sys.stdout.isatty() else "").strip()
        except EOFError:
            screen.tell("")
            return 0
        except KeyboardInterrupt:
            screen.tell("\n/quit or Ctrl-D leaves.")
            continue
        if line in _QUIT:
            return 0
        try:
            if line:
                _attempt(line, session, runner, screen)
        except KeyboardInterrupt:
            screen.tell("Stopped.")


def _piped(whole: bool) -> Iterable[str]:
    """As UTF-8 whatever the locale. With --json there is one answer, and so one message."""
    if sys.stdin is None:
        return []
    chunks = [sys.stdin.buffer.read()] if whole else sys.stdin.buffer
    return filter(None, (decode(chunk).strip() for chunk in chunks))


def _from_pipe(
    lines: Iterable[str], session: "_Session", runner: asyncio.Runner, screen: Screen
) -> int:
    """An error's status if there was one, and 1 only if no line had an answer."""
    statuses = []
    for line in lines:
        if line in _QUIT:
            statuses.append(0)
            break
        if statuses:
            print()
        statuses.append(_attempt(line, session, runner, screen))
    if not statuses:
        raise InputError("There is no message: give one as an argument, or on standard input.")
    return max(statuses) if max(statuses) > 1 else min(statuses)


def _attempt(line: str, session: "_Session", runner: asyncio.Runner, screen: Screen) -> int:
    """One message's error does not end the conversation."""
    try:
        return runner.run(session.take(line))
    except CitewellError as error:
        screen.end_line()
        print(f"Error: {error}", file=sys.stderr)
        return error.exit_status


class _Session:
    def __init__(self, options: ChatOptions, screen: Screen, can_ask: bool) -> None:
        self.options = options
        self._screen = screen
        self._consent = screen.consent if can_ask else None
        self._settings = load_settings()
        self._opened: Servers | None = None

    @property
    def _servers(self) -> "Servers":
        if self._opened is None:
            # The MCP library takes a second to import.
            from citewell.assistant.servers import Servers

            self._opened = Servers()
        return self._opened

    async def connect(self, targets: Sequence[str]) -> None:
        for target in targets:
            await self._servers.connect(target, self._settings.environment)
        names = [tool.name for tool in self._servers.tools] if targets else []
        if unknown := [name for name in self.options.allowed_tools if name not in names]:
            raise InputError(f"No --mcp server has the tool {unknown[0]}. /tools lists them.")

    async def close(self, is_unnamed: bool) -> None:
        if self._opened:
            await self._opened.aclose()
        if is_unnamed and history(self.options.thread, self._parts()):
            self._screen.tell(f"To go on with this chat, add: --thread {self.options.thread}")

    async def take(self, line: str) -> int:
        command = _COMMAND.fullmatch(line.strip())
        if command is None:
            return await self._answer(line)
        name, rest = command[1], (command[2] or "").strip()
        if name == "prompt":
            return await self._answer(await self._prompt(rest), typed=False)
        text = await self._show(name, rest)
        if self._screen.as_json:
            print_json({"command": name, "text": text})
        elif text:
            print(text, flush=True)
        return 0

    async def _answer(self, message: str, typed: bool = True) -> int:
        try:
            report = await reply(
                message,
                self.options,
                self._parts(),
                on_sentence=self._screen.sentence,
                on_thinking=self._screen.thinking,
                consent=self._consent,
                server_tools=self._opened.tools if self._opened else (),
                typed=typed,
            )
        finally:
            self._screen.tell_failures()
        self._screen.finish(report)
        return exit_status(report)

    async def _show(self, name: str, rest: str) -> str:
        match name:
            case "help":
                return commands.HELP
            case "quotes" | "withheld":
                shown: str = getattr(commands, name)(history(self.options.thread, self._parts()))
                return shown
            case "tools":
                return commands.tools(self.options, self._servers)
            case "resources":
                return await commands.resources(self._servers)
            case "prompts":
                return await commands.prompts(self._servers)
            case "resource":
                return await self._resource(rest)
            case "thinking":
                self._screen.shows_thinking = not self._screen.shows_thinking
                return f"Reasoning is {'shown' if self._screen.shows_thinking else 'hidden'}."
            case "quit" | "exit":
                return ""
        raise InputError(f"There is no command /{name}. /help lists them.")

    async def _resource(self, uri: str) -> str:
        if not uri:
            raise InputError("Write it as: /resource URI. /resources lists them.")
        text = await self._servers.read_resource(uri)
        if not text.strip():
            raise InputError(f"{uri} has no text.")
        source = await attach(uri, text, self.options, self._parts())
        self._screen.tell(f"Added to the conversation as [{source.id}].")
        return text

    async def _prompt(self, rest: str) -> str:
        try:
            name, *words = shlex.split(rest)
        except ValueError:
            raise InputError("Write it as: /prompt NAME, and then any arguments.") from None
        return await self._servers.prompt(name, words)

    def _parts(self) -> Parts:
        """New for each message, so that each has notices of its own."""
        return Parts(self._settings, Events(self._screen.event))
