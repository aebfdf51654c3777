"""The process that does the server's heavy work, so that no request waits for it.

In one process, twenty runs would hold Python's lock for most of the time. Apart, a crash or a step
that cannot be interrupted costs the server nothing either. The two sides exchange pickles over the
child's standard streams, and the child ends when its input does, however the server ended.
"""

import asyncio
import itertools
import pickle
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

from citewell.control.events import Event, Listener
from citewell.errors import CitewellError
from citewell.server.child_main import LENGTH_BYTES, STOP_SECONDS
from citewell.settings import Settings

Result = TypeVar("Result")

_START = "import sys; sys.path += sys.argv[1:]; from citewell.server.child_main import main; main()"


class ChildGoneError(CitewellError):
    """The child crashed or was stopped before it answered."""


class Child:
    """The process is started again if it has died."""

    def __init__(self, settings: Settings, jobs: int) -> None:
        self._setup = (settings, jobs)
        self._link: _Link | None = None
        self._starting = asyncio.Lock()
        self.is_closed = False

    async def start(self) -> "_Link":
        async with self._starting:
            if self.is_closed:
                raise ChildGoneError("The server is stopping.")
            if self._link is None or self._link.reading.done():
                self._link = _Link(await _spawn())
                self._link.send(self._setup)
            return self._link

    async def call(
        self,
        task: Callable[..., Awaitable[Result]],
        *arguments: object,
        listener: Listener = lambda event: None,
    ) -> Result:
        """Runs `task(context, *arguments)` there. Cancelling the call cancels the task."""
        result: Result = await (await self.start()).call(task, arguments, listener)
        return result

    async def aclose(self) -> None:
        async with self._starting:
            self.is_closed = True
        if self._link:
            await self._link.aclose()


async def _spawn() -> asyncio.subprocess.Process:
    try:
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-c", _START, *filter(None, sys.path)),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            # Out of reach of the terminal's Ctrl-C.
            start_new_session=True,
        )
    except OSError as error:
        raise ChildGoneError(f"Cannot start a child process: {error.strerror}.") from error


class _Link:
    """One process, and the calls that it has yet to answer."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self._process, self._input = process, process.stdin
        self._numbers = itertools.count()
        self._calls: dict[int, tuple[asyncio.Future[Any], Listener]] = {}
        self.reading = asyncio.create_task(self._read(process.stdout))

    def send(self, message: object) -> None:
        if not self._input.is_closing():
            self._input.write(pickle.dumps(message))

    async def call(self, task: object, arguments: tuple[object, ...], listener: Listener) -> Any:
        number, answer = next(self._numbers), asyncio.get_running_loop().create_future()
        self._calls[number] = answer, listener
        self.send((number, task, arguments))
        try:
            return await answer
        except asyncio.CancelledError:
            self.send((number, None, ()))
            raise
        finally:
            del self._calls[number]

    async def aclose(self) -> None:
        self._input.close()
        if not (await asyncio.wait([self.reading], timeout=STOP_SECONDS + 1))[0]:
            with suppress(ProcessLookupError):
                self._process.kill()
            await self.reading

    async def _read(self, output: asyncio.StreamReader) -> None:
        with suppress(asyncio.IncompleteReadError):
            while True:
                length = int.from_bytes(await output.readexactly(LENGTH_BYTES))
                self._deliver(*pickle.loads(await output.readexactly(length)))
        await self._process.wait()
        for number in self._calls:
            self._deliver(number, ChildGoneError("The server's work was interrupted. Try again."))

    def _deliver(self, number: int, outcome: object) -> None:
        if number not in self._calls or self._calls[number][0].done():
            return
        answer, listener = self._calls[number]
        if isinstance(outcome, Event):
            listener(outcome)
        elif isinstance(outcome, Exception):
            answer.set_exception(outcome)
        else:
            answer.set_result(outcome)
