"""A run's finished steps. A step that is in the journal is never done again."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from citewell.control.budget import Budget
from citewell.control.events import Events
from citewell.evidence.codec import from_data, from_json, to_json
from citewell.evidence.report import Usage
from citewell.evidence.sources import Reading, Snapshot, Source
from citewell.evidence.text import sha256
from citewell.store.runs import Lease, Runs
from citewell.store.snapshots import Snapshots

T = TypeVar("T")

_TALLY = "tally"


@dataclass(frozen=True)
class _Entry:
    value: Any
    notices: tuple[str, ...]


@dataclass(frozen=True)
class _Tally:
    """What all attempts have taken so far. It is saved with every step."""

    seconds: float = 0.0
    usage: Usage = field(default_factory=Usage)


class Journal:
    def __init__(self, runs: Runs, snapshots: Snapshots, lease: Lease, events: Events) -> None:
        self.run_id = lease.run_id
        self.lease = lease
        self._runs = runs
        self._snapshots = snapshots
        self._events = events
        self._finished = runs.steps(lease.run_id)
        self._kept: dict[str | None, Snapshot] = {}
        self._earlier = from_json(_Tally, self._finished.get(_TALLY, "{}"))
        self._started = time.monotonic()
        self._budget: Budget | None = None
        self._saving = threading.Lock()

    @property
    def seconds(self) -> float:
        """The time that this attempt and the earlier ones have taken."""
        return self._earlier.seconds + time.monotonic() - self._started

    def account_for(self, budget: Budget) -> None:
        """Charges the budget, once, with what earlier attempts spent, and tallies the rest."""
        if self._budget is None:
            budget.spend(self._earlier.usage)
        self._budget = budget

    async def step(
        self,
        name: str,
        given: object,
        shape: type[T],
        work: Callable[[], Awaitable[T]],
        on_replay: Callable[[T], None] | None = None,
    ) -> T:
        """Steps are told apart by name and input, never by order, so they may run side by side.

        `on_replay` counts a finished step's cost, unless `account_for` has counted it already.
        """
        key = _key(name, given)
        if key in self._finished:
            entry = from_json(_Entry, self._finished[key])
            for notice in entry.notices:
                self._events.notice(notice)
            value = from_data(shape, entry.value)
            if on_replay and self._budget is None:
                on_replay(value)
            return value
        earlier = len(self._events.notices)
        value = await work()
        await asyncio.to_thread(self._save, key, value, self._events.notices[earlier:])
        return value

    async def record(self, name: str, given: object, value: object) -> None:
        """Stores a value that no step works out, such as a person's answer."""
        await asyncio.to_thread(self._save, _key(name, given), value)

    def recall(self, name: str, given: object, shape: type[T]) -> T | None:
        return recall(self._finished, name, given, shape)

    async def forget(self, *names: str) -> None:
        """Steps with these names will be done again."""
        keys = [key for key in self._finished if key.partition(":")[0] in names]
        await asyncio.to_thread(self._runs.forget_steps, self.lease, keys)
        for key in keys:
            del self._finished[key]

    def save_tally(self) -> None:
        with self._saving:
            self._runs.save_steps(self.lease, self._tally())

    async def keep(self, readings: Iterable[Reading]) -> None:
        """Stores the text of sources for as long as the run exists."""
        new = {r.snapshot.id: r.snapshot for r in readings if r.snapshot.id not in self._kept}
        if new:
            await asyncio.to_thread(self._runs.keep, self.lease, list(new.values()))
            self._kept.update(new.items())

    def reading(self, source: Source) -> Reading:
        """A source of this run, with its text."""
        if source.snapshot_id not in self._kept:
            self._kept[source.snapshot_id] = self._snapshots.reading(source).snapshot
        return Reading(source, self._kept[source.snapshot_id])

    def _save(self, key: str, value: object, notices: tuple[str, ...] = ()) -> None:
        stored = to_json(_Entry(value, notices))
        with self._saving:
            self._runs.save_steps(self.lease, {key: stored, **self._tally()})
        self._finished[key] = stored

    def _tally(self) -> dict[str, str]:
        usage = self._budget.spent if self._budget else self._earlier.usage
        return {_TALLY: to_json(_Tally(self.seconds, usage))}


def recall(steps: Mapping[str, str], name: str, given: object, shape: type[T]) -> T | None:
    """A value among any run's stored steps, or None."""
    stored = steps.get(_key(name, given))
    return from_data(shape, from_json(_Entry, stored).value) if stored else None


def _key(name: str, given: object) -> str:
    return f"{name}:{sha256(to_json(given))}"
