"""A run's finished steps. A step that is in the journal is never done again."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from citewell.control.events import Events
from citewell.evidence.codec import from_data, from_json, to_data, to_json
from citewell.evidence.sources import Reading, Snapshot, Source
from citewell.evidence.text import sha256
from citewell.store.runs import Lease, Runs
from citewell.store.snapshots import Snapshots

T = TypeVar("T")


@dataclass(frozen=True)
class _Entry:
    value: Any
    notices: tuple[str, ...]


class Journal:
    def __init__(self, runs: Runs, snapshots: Snapshots, lease: Lease, events: Events) -> None:
        self.run_id = lease.run_id
        self._runs = runs
        self._snapshots = snapshots
        self._lease = lease
        self._events = events
        self._finished = runs.steps(lease.run_id)
        self._kept: dict[str | None, Snapshot] = {}

    async def step(
        self,
        name: str,
        given: object,
        shape: type[T],
        work: Callable[[], Awaitable[T]],
        on_replay: Callable[[T], None] | None = None,
    ) -> T:
        """Steps are told apart by name and input, never by order, so they may run side by side."""
        key = f"{name}:{sha256(to_json(given))}"
        if key in self._finished:
            entry = from_json(_Entry, self._finished[key])
            for notice in entry.notices:
                self._events.notice(notice)
            value = from_data(shape, entry.value)
            if on_replay:
                on_replay(value)
            return value
        earlier = len(self._events.notices)
        value = await work()
        stored = to_json(_Entry(to_data(value), self._events.notices[earlier:]))
        await asyncio.to_thread(self._runs.save_step, self._lease, key, stored)
        return value

    async def keep(self, readings: Iterable[Reading]) -> None:
        """Stores the text of sources for as long as the run exists."""
        new = {r.snapshot.id: r.snapshot for r in readings if r.snapshot.id not in self._kept}
        if new:
            await asyncio.to_thread(self._runs.keep, self._lease, list(new.values()))
            self._kept.update(new.items())

    def reading(self, source: Source) -> Reading:
        """A source of this run, with its text."""
        if source.snapshot_id not in self._kept:
            self._kept[source.snapshot_id] = self._snapshots.reading(source).snapshot
        return Reading(source, self._kept[source.snapshot_id])
