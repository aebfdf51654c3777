"""The queue that workers on any machine take their runs from."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from citewell.store.runs import Run, Runs

if TYPE_CHECKING:
    from citewell.jobs.board import Board

_POLL_SECONDS = 0.25


class SharedQueue:
    """`prepare` stores what a worker will need. If it cannot, it fails the run and says False."""

    def __init__(
        self, board: "Board", runs: Runs, prepare: Callable[[Run], Awaitable[bool]]
    ) -> None:
        self._board, self._runs, self._prepare = board, runs, prepare
        self._waiting: dict[asyncio.Future[None], str] = {}
        self._watcher: asyncio.Task[None] | None = None

    async def submit(self, run_id: str) -> None:
        if await self._prepare(await asyncio.to_thread(self._runs.get, run_id)):
            await asyncio.to_thread(self._board.add, run_id)

    async def wait(self, run_id: str) -> None:
        left = asyncio.get_running_loop().create_future()
        self._waiting[left] = run_id
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        try:
            await left
        finally:
            del self._waiting[left]

    async def cancel(self, run_id: str) -> None:
        await asyncio.to_thread(self._board.cancel, run_id)

    async def length(self) -> int:
        return await asyncio.to_thread(self._board.length)

    async def has_workers(self) -> bool:
        return await asyncio.to_thread(self._board.has_workers)

    async def aclose(self) -> None:
        """The runs stay in the queue, and the workers go on."""
        if self._watcher:
            self._watcher.cancel()
            with suppress(asyncio.CancelledError):
                await self._watcher
        for left in self._waiting:
            left.cancel()

    async def _watch(self) -> None:
        """Asks about all the runs that anyone waits for with one query."""
        while asked := dict(self._waiting):
            try:
                queued = await asyncio.to_thread(self._board.queued, list(asked.values()))
            except Exception as error:
                for left in (left for left in asked if not left.done()):
                    left.set_exception(error)
            else:
                for left, run_id in asked.items():
                    if run_id not in queued and not left.done():
                        left.set_result(None)
            await asyncio.sleep(_POLL_SECONDS)
