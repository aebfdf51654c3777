"""Sees each of the server's runs through to its end, across crashes and restarts."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from weakref import WeakValueDictionary

from citewell.errors import CitewellError
from citewell.server.child import Child, ChildGoneError
from citewell.server.child_main import Context
from citewell.server.refusals import Refusal
from citewell.store.runs import Runs

_ATTEMPTS = 3
_RETRY_SECONDS = 10
_CRASHED = f"The process that worked on this run died {_ATTEMPTS} times. Memory may be short."


class Dispatcher:
    """`limit` is how many runs and chat answers may be waiting or under way."""

    def __init__(self, child: Child, runs: Runs, limit: int) -> None:
        self._child, self._runs, self._limit = child, runs, limit
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._reserved = 0
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @contextmanager
    def place(self) -> Iterator[None]:
        """Holds a place in the queue from before a run is stored until it is submitted."""
        if len(self._tasks) + self._reserved >= self._limit:
            raise Refusal(
                429,
                f"The queue is full: it takes {self._limit} runs (CITEWELL_MAX_QUEUED_RUNS).",
                headers={"Retry-After": str(_RETRY_SECONDS)},
            )
        self._reserved += 1
        try:
            yield
        finally:
            self._reserved -= 1

    def lock(self, name: str) -> asyncio.Lock:
        """Requests that change the same run take turns."""
        return self._locks.setdefault(name, asyncio.Lock())

    def has(self, run_id: str) -> bool:
        """True until the run's last event is stored, which is a moment after its ending is."""
        return run_id in self._tasks

    def submit(self, run_id: str) -> None:
        if run_id not in self._tasks:
            self._tasks[run_id] = asyncio.create_task(self._see_through(run_id))

    async def wait(self, run_id: str, seconds: float | None = None) -> None:
        if task := self._tasks.get(run_id):
            await asyncio.wait([task], timeout=seconds)

    async def cancel(self, run_id: str) -> None:
        await self._child.call(_cancel, run_id)
        await self.wait(run_id, 1)
        if self.has(run_id):
            # The run was still on its way into the queue.
            await self.cancel(run_id)

    async def requeue(self, run_id: str) -> None:
        await asyncio.to_thread(self._runs.set_idle_status, run_id, "queued")
        self.submit(run_id)

    async def take_up(self, run_ids: list[str]) -> list[str]:
        """Submits what an earlier server left. Gives those that some process still works on."""
        held = []
        for run_id in run_ids:
            with suppress(CitewellError):
                async with self.lock(run_id):
                    run = await asyncio.to_thread(self._runs.get, run_id)
                    if run.status == "running":
                        held.append(run_id)
                    elif run.status in ("queued", "interrupted") and not run.error:
                        await self.requeue(run_id)
        return held

    async def take_up_later(self, held: list[str]) -> None:
        """The child of a server that was killed takes a moment to let go."""
        while held:
            await asyncio.sleep(1)
            held = await self.take_up([run_id for run_id in held if not self.has(run_id)])

    async def _see_through(self, run_id: str) -> None:
        try:
            await self._attempt(run_id)
        except CitewellError as error:
            with suppress(CitewellError):
                await asyncio.to_thread(self._fail, run_id, str(error))
        finally:
            del self._tasks[run_id]

    async def _attempt(self, run_id: str) -> None:
        for _ in range(_ATTEMPTS):
            with suppress(ChildGoneError):
                return await self._child.call(_finish, run_id)
            if self._child.is_closed:
                return None
        raise CitewellError(_CRASHED)

    def _fail(self, run_id: str, error: str) -> None:
        if self._runs.get(run_id).status in ("queued", "interrupted"):
            self._runs.set_idle_status(run_id, "failed", error)


async def _finish(context: Context, run_id: str) -> None:
    await context.queue.submit(run_id)
    await context.queue.wait(run_id)


async def _cancel(context: Context, run_id: str) -> None:
    await context.queue.cancel(run_id)
