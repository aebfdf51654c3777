"""The child process's side: does the tasks that `child.Child` sends, and answers them."""

import asyncio
import os
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO, NoReturn

from citewell.api.background import open_queue
from citewell.control.events import Events
from citewell.errors import CitewellError, describe_failure
from citewell.jobs.queue import Queue
from citewell.parts import Parts

LENGTH_BYTES = 8
# Time to mark the runs as interrupted. Those of a child that just ends count as that too.
STOP_SECONDS = 2


@dataclass(frozen=True)
class Context:
    """What a task is given in the child. The events of `parts` go to the task's caller."""

    parts: Parts
    queue: Queue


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
            output.write(len(data).to_bytes(LENGTH_BYTES) + data)
            output.flush()

    async def answer(number: int, task: Callable[..., Any], arguments: tuple[object, ...]) -> None:
        try:
            parts = Parts(settings, Events(lambda event: send(number, event)), "server")
            send(number, await task(Context(parts, queue), *arguments))
        except Exception as error:
            send(number, _portable(error))

    async with open_queue(settings, jobs) as queue:
        while message := await inbox.get():
            number, task, arguments = message
            if task:
                tasks[number] = asyncio.create_task(answer(number, task, arguments))
                tasks[number].add_done_callback(partial(tasks.pop, number))
            elif number in tasks:
                tasks[number].cancel()
    # An ordinary exit would wait for every thread that is in the middle of a model's call.
    os._exit(0)


def _listen(calls: BinaryIO, loop: asyncio.AbstractEventLoop, inbox: asyncio.Queue[Any]) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            loop.call_soon_threadsafe(inbox.put_nowait, pickle.load(calls))
    loop.call_soon_threadsafe(inbox.put_nowait, None)
    threading.Timer(STOP_SECONDS, os._exit, [0]).start()


def _portable(error: Exception) -> CitewellError:
    """As one of the plain errors, since not every exception can be unpickled."""
    plain = (kind for kind in type(error).__mro__ if kind.__module__ == CitewellError.__module__)
    kind: type[CitewellError] = next(plain, CitewellError)
    return kind(describe_failure(error))
