"""Where stored runs wait for their turn: in this process, or for workers anywhere."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Protocol

from citewell.store.runs import Runs

# The error of a run that was stopped on purpose, and so must not be started again unasked.
CANCELLED = "Cancelled."


class Queue(Protocol):
    """How a run ended, failure included, is in the store."""

    async def submit(self, run_id: str) -> None:
        """Has what is left of the run done. A run that is in the queue already is left alone."""

    async def wait(self, run_id: str) -> None:
        """Returns once the run is no longer in the queue."""

    async def cancel(self, run_id: str) -> None:
        """Leaves the run `interrupted`, with the error CANCELLED, unless it had ended."""

    async def length(self) -> int:
        """How many runs are waiting or being worked on."""

    async def has_workers(self) -> bool: ...


class LocalQueue:
    """Works on up to `jobs` runs at once. `work` stores a failure, and does not raise it."""

    def __init__(self, work: Callable[[str], Awaitable[None]], runs: Runs, jobs: int) -> None:
        self._work, self._runs = work, runs
        self._places = asyncio.Semaphore(jobs)
        self._tasks: dict[str, asyncio.Task[None]] = {}

    async def submit(self, run_id: str) -> None:
        if run_id not in self._tasks:
            task = self._tasks[run_id] = asyncio.create_task(self._in_turn(run_id))
            task.add_done_callback(lambda _: self._tasks.pop(run_id))

    async def wait(self, run_id: str) -> None:
        if task := self._tasks.get(run_id):
            await asyncio.wait([task])

    async def cancel(self, run_id: str) -> None:
        if task := self._tasks.get(run_id):
            task.cancel()
            await asyncio.wait([task])
        if (await asyncio.to_thread(self._runs.idle, run_id)).status in ("queued", "interrupted"):
            await asyncio.to_thread(self._runs.set_idle_status, run_id, "interrupted", CANCELLED)

    async def length(self) -> int:
        return len(self._tasks)

    async def has_workers(self) -> bool:
        return True

    async def aclose(self) -> None:
        """Stops all work. The runs stay in the store, and can be submitted again."""
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _in_turn(self, run_id: str) -> None:
        async with self._places:
            await self._work(run_id)
