"""The sources of one thread: all that an answer may be checked against."""

import asyncio
from collections.abc import Sequence

from citewell.evidence.sources import Reading, Source
from citewell.store.snapshots import Snapshots
from citewell.store.threads import Threads

# What the checker can hold ready at once. Older sources past this are reached by citing them.
_SEARCHED_CHARACTERS = 3_000_000


class Shelf:
    """`fresh` are the ids of the sources that were read for this message."""

    def __init__(self, thread: str, threads: Threads, snapshots: Snapshots) -> None:
        """Blocking."""
        self._thread = thread
        self._threads = threads
        self._snapshots = snapshots
        kept = threads.sources(thread)
        self.sources = {one.source.id: one.source for one in kept}
        self.private = {one.source.id for one in kept if one.private}
        self.fresh: list[str] = []
        self._loaded: dict[str, Reading] = {}

    async def add(self, readings: Sequence[Reading], *, private: bool = False) -> list[Reading]:
        """Stores them, and returns them with their ids in the thread."""
        if not readings:
            return []
        sources = await asyncio.to_thread(self._threads.keep, self._thread, readings, private)
        for source, reading in zip(sources, readings, strict=True):
            # Read again, it is the newest once more.
            self.sources.pop(source.id, None)
            self.sources[source.id] = source
            self._loaded[source.id] = Reading(source, reading.snapshot)
            self.private |= {source.id} if private else set()
            self.fresh.append(source.id)
        return [self._loaded[source.id] for source in sources]

    def reading(self, source_id: str) -> Reading:
        """Blocking."""
        if source_id not in self._loaded:
            self._loaded[source_id] = self._snapshots.reading(self.sources[source_id])
        return self._loaded[source_id]

    def current(self) -> list[Reading]:
        """Blocking. Newest first, and of what was read twice only the later text."""
        newest = {source.uri: source.id for source in self.sources.values()}
        found, size = [], 0
        for source in reversed(self.sources.values()):
            if newest[source.uri] == source.id and size < _SEARCHED_CHARACTERS:
                found.append(self.reading(source.id))
                size += len(found[-1].snapshot.text)
        return found

    def find(self, other: Source) -> Source | None:
        """The thread's own entry for a source that a run has."""
        key = other.uri, other.snapshot_id
        return next((s for s in self.sources.values() if (s.uri, s.snapshot_id) == key), None)
