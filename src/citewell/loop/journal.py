"""A run's finished steps. A step that is in the journal is never done again."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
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
    notices: tuple[str, ...] = ()
    llm_calls: int = 0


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
        self.events = events
        self._finished = runs.steps(lease.run_id)
        self._kept: dict[str | None, Snapshot] = {}
        self._earlier = from_json(_Tally, self._finished.get(_TALLY, "{}"))
        self._started = time.monotonic()
        self._budget: Budget | None = None
        self._replayed_calls = 0
        self._saving = threading.Lock()

    @property
    def seconds(self) -> float:
        """The time that this attempt and the earlier ones have taken."""
        return self._earlier.seconds + time.monotonic() - self._started

    @property
    def spent(self) -> Usage:
        """What this attempt and the earlier ones have spent."""
        if self._budget is None:
            return self._earlier.usage
        return self._budget.spent + Usage(self._earlier.usage.llm_calls - self._replayed_calls)

    def account_for(self, budget: Budget) -> None:
        """Charges the budget, once, with the money and tokens of earlier attempts.

        Their calls are charged as each step is replayed. Prompts depend on how many calls are left,
        so a step must find the count as it was the first time.
        """
        if self._budget is None:
            budget.carry_over(replace(self._earlier.usage, llm_calls=0))
        self._budget = budget

    async def step(
        self,
        name: str,
        given: object,
        shape: type[T],
        work: Callable[[], Awaitable[T]],
    ) -> T:
        """Steps are told apart by name and input, never by order, so they may run side by side."""
        key = _key(name, given)
        if entry := self._entry(key, shape):
            self._replay(entry)
            value: T = entry.value
            return value
        notices_before, calls_before = len(self.events.notices), self._calls()
        value = await work()
        # Model calls run side by side, so each tells its own usage. Larger steps run one by one.
        own = getattr(value, "usage", None)
        calls = own.llm_calls if isinstance(own, Usage) else self._calls() - calls_before
        await self._finish(key, _Entry(value, self.events.notices[notices_before:], calls))
        return value

    async def record(self, name: str, given: object, value: object) -> None:
        """Stores a value that no step works out, such as a person's answer. The last one stands."""
        await self._finish(_key(name, given), _Entry(value))

    def recall(self, name: str, given: object, shape: type[T]) -> T | None:
        return recall(self._finished, name, given, shape)

    async def forget(self, *names: str) -> None:
        """Steps with these names will be done again."""
        await self._forget([key for key in self._finished if key.partition(":")[0] in names])

    async def forget_saying(self, words: str) -> bool:
        """Steps whose result or notices hold these words will be done again. False if none do."""
        keys = [key for key, entry in self._finished.items() if words in entry]
        if keys:
            await self._forget(keys)
        return bool(keys)

    async def _forget(self, keys: list[str]) -> None:
        await asyncio.to_thread(self._runs.forget_steps, self.lease, keys)
        for key in keys:
            del self._finished[key]

    def save_tally(self) -> None:
        self._save()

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

    def _calls(self) -> int:
        return self._budget.spent.llm_calls if self._budget else 0

    def _entry(self, key: str, shape: type[T]) -> _Entry | None:
        """None also for a step that another release stored in another shape."""
        with suppress(KeyError, ValueError):
            entry = from_json(_Entry, self._finished[key])
            return replace(entry, value=from_data(shape, entry.value))
        return None

    def _replay(self, entry: _Entry) -> None:
        for notice in entry.notices:
            self.events.notice(notice)
        if self._budget:
            self._budget.spend(Usage(entry.llm_calls))
            self._replayed_calls += entry.llm_calls

    async def _finish(self, key: str, entry: _Entry) -> None:
        self._finished[key] = to_json(entry)
        await asyncio.to_thread(self._save, key)

    def _save(self, *keys: str) -> None:
        """Reads under the lock, so that a thread that comes late cannot store an older value."""
        with self._saving:
            tally = to_json(replace(self._earlier, seconds=self.seconds, usage=self.spent))
            steps = {key: self._finished[key] for key in keys}
            self._runs.save_steps(self.lease, {**steps, _TALLY: tally})


def recall(steps: Mapping[str, str], name: str, given: object, shape: type[T]) -> T | None:
    """A value among any run's stored steps, or None."""
    stored = steps.get(_key(name, given))
    return from_data(shape, from_json(_Entry, stored).value) if stored else None


def _key(name: str, given: object) -> str:
    return f"{name}:{sha256(to_json(given))}"
