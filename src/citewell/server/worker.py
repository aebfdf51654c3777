"""The process that does the server's heavy work, so that no request waits for it.

In one process, twenty runs would hold Python's lock for most of the time. Apart, a crash or a step
that cannot be interrupted costs the server nothing either. The two sides exchange pickles over the
worker's standard streams, and the worker ends when its input does, however the server ended.
"""

import asyncio
import itertools
import os
import pickle
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, BinaryIO, NoReturn, TypeVar

from citewell.api.background import open_queue
from citewell.control.events import Event, Events, Listener
from citewell.errors import CitewellError, describe_failure
from citewell.jobs.queue import Queue
from citewell.parts import Parts
from citewell.settings import Settings

Result = TypeVar("Result")

_START = "import sys; sys.path += sys.argv[1:]; from citewell.server.worker import main; main()"
_LENGTH_BYTES = 8
# Time to mark the runs as interrupted. Those of a worker that just ends count as that too.
_STOP_SECONDS = 2


class WorkerGoneError(CitewellError):
    """The worker crashed or was stopped before it answered."""


@dataclass(frozen=True)
class Bench:
    """What a task is given in the worker. The events of `parts` go to the task's caller."""

    parts: Parts
    queue: Queue


class Worker:
    """The server's side. The process is started again if it has died."""

    def __init__(self, settings: Settings, jobs: int) -> None:
        self._setup = (settings, jobs)
        self._link: _Link | None = None
        self._starting = asyncio.Lock()
        self.is_closed = False

    async def start(self) -> "_Link":
        async with self._starting:
            if self.is_closed:
                raise WorkerGoneError("The server is stopping.")
            if self._link is None or self._link.reading.done():
                process = await asyncio.create_subprocess_exec(
                    *(sys.executable, "-P", "-c", _START, *filter(None, sys.path)),
                    stdin=asyncio.subprocess.PIPE,
                    stdout=asyncio.subprocess.PIPE,
                    # Out of reach of the terminal's Ctrl-C.
                    start_new_session=True,
                )
                self._link = _Link(process)
                self._link.send(self._setup)
            return self._link

    async def call(
        self,
        task: Callable[..., Awaitable[Result]],
        *arguments: object,
        listener: Listener = lambda event: None,
    ) -> Result:
        """Runs `task(bench, *arguments)` there. Cancelling the call cancels the task."""
        result: Result = await (await self.start()).call(task, arguments, listener)
        return result

    async def aclose(self) -> None:
        async with self._starting:
            self.is_closed = True
        if self._link:
            await self._link.aclose()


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
        if not (await asyncio.wait([self.reading], timeout=_STOP_SECONDS + 1))[0]:
            with suppress(ProcessLookupError):
                self._process.kill()
            await self.reading

    async def _read(self, output: asyncio.StreamReader) -> None:
        with suppress(asyncio.IncompleteReadError):
            while True:
                length = int.from_bytes(await output.readexactly(_LENGTH_BYTES))
                self._deliver(*pickle.loads(await output.readexactly(length)))
        await self._process.wait()
        for number in self._calls:
            self._deliver(number, WorkerGoneError("The server's work was interrupted. Try again."))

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


def main() -> NoReturn:
    # Whatever a library prints must not get among the answers.
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    asyncio.run(_serve(sys.stdin.buffer, output))


async def _serve(calls: BinaryIO, output: BinaryIO) -> NoReturn:
    """A message is a number, a task and its arguments. With no task, it cancels that number."""
    loop, tasks = asyncio.get_running_loop(), dict[int, asyncio.Task[None]]()
    inbox: asyncio.Queue[Any] = asyncio.Queue()
    threading.Thread(target=_listen, args=(calls, loop, inbox), daemon=True).start()
    settings, jobs = await inbox.get() or os._exit(0)

    def send(number: int, outcome: object) -> None:
        data = pickle.dumps((number, outcome))
        with suppress(OSError):
            output.write(len(data).to_bytes(_LENGTH_BYTES) + data)
            output.flush()

    async def answer(number: int, task: Callable[..., Any], arguments: tuple[object, ...]) -> None:
        try:
            parts = Parts(settings, Events(lambda event: send(number, event)), "server")
            send(number, await task(Bench(parts, queue), *arguments))
        except Exception as error:
            send(number, _portable(error))
        finally:
            del tasks[number]

    async with open_queue(settings, jobs) as queue:
        while message := await inbox.get():
            number, task, arguments = message
            if task:
                tasks[number] = asyncio.create_task(answer(number, task, arguments))
            elif number in tasks:
                tasks[number].cancel()
    # An ordinary exit would wait for every thread that is in the middle of a model's call.
    os._exit(0)


def _listen(calls: BinaryIO, loop: asyncio.AbstractEventLoop, inbox: asyncio.Queue[Any]) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            loop.call_soon_threadsafe(inbox.put_nowait, pickle.load(calls))
    loop.call_soon_threadsafe(inbox.put_nowait, None)
    threading.Timer(_STOP_SECONDS, os._exit, [0]).start()


def _portable(error: Exception) -> CitewellError:
    """As one of the plain errors, since not every exception can be unpickled."""
    plain = (kind for kind in type(error).__mro__ if kind.__module__ == CitewellError.__module__)
    kind: type[CitewellError] = next(plain, CitewellError)
    return kind(describe_failure(error))
