"""What need not be asked twice: answers in the cache, and work that is already under way."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from citewell.errors import UnreadableError
from citewell.evidence.codec import from_json, to_json
from citewell.evidence.sources import Reading, Snapshot, Source
from citewell.store.cache import Cache
from citewell.store.snapshots import Snapshots
from citewell.web.guard import PrivateAddressError

T = TypeVar("T")

_REFUSAL_SECONDS = 3600


class Memory:
    """With `fresh`, the cache is written but never read."""

    def __init__(self, cache: Cache, snapshots: Snapshots, seconds: float, fresh: bool) -> None:
        self._cache = cache
        self._snapshots = snapshots
        self._seconds = seconds
        self._fresh = fresh
        self._tasks: dict[str, asyncio.Task[Any]] = {}

    async def aclose(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def once(self, key: str, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Does the work once a run. A caller that is cancelled does not cancel the others."""
        if key not in self._tasks:
            self._tasks[key] = asyncio.create_task(work())
        value: T = await asyncio.shield(self._tasks[key])
        return value

    async def get(self, key: str) -> str | None:
        return None if self._fresh else await asyncio.to_thread(self._cache.get, key)

    async def put(self, key: str, value: str, snapshot: Snapshot | None = None) -> None:
        await asyncio.to_thread(self._cache.put, key, value, self._seconds, snapshot)

    async def page(self, key: str, read: Callable[[], Awaitable[Reading]], typed: bool) -> Reading:
        """The cached page, or the cached reason why it cannot be read; else it is read now.

        An address that the user typed is always tried again: they may have mended it.
        """
        if stored := await self.get(key):
            source, refusal = from_json(tuple[Source | None, str], stored)
            if source is None:
                raise UnreadableError(refusal)
            if snapshot := await asyncio.to_thread(self._snapshots.get, source.snapshot_id or ""):
                return Reading(source, snapshot)
        try:
            reading = await read()
        except UnreadableError as error:
            if not typed and not isinstance(error, PrivateAddressError):
                seconds = min(self._seconds, _REFUSAL_SECONDS)
                await asyncio.to_thread(self._cache.put, key, to_json([None, str(error)]), seconds)
            raise
        await self.put(key, to_json([reading.source, ""]), reading.snapshot)
        return reading
