"""How hard each host may be pressed, by all the runs that share these limits."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from typing import Protocol

_POLL_SECONDS = 0.02
_FORGET_SECONDS = 300


@dataclass(frozen=True)
class Pace:
    """At most `at_once` requests in flight, starting at least `gap` seconds apart."""

    at_once: int = 4
    gap: float = 0.0


class Limits(Protocol):
    def turn(self, host: str, pace: Pace) -> AbstractAsyncContextManager[None]:
        """Waits until one more request may go to the host, and holds its place."""

    async def slow_down(self, host: str, seconds: float) -> None:
        """Called within a turn that was refused: pauses the host, then sends fewer at once."""


@dataclass
class _Host:
    busy: int = 0
    ceiling: int = 1000
    next_start: float = 0.0


class LocalLimits:
    """The limits of one process. Polling lets runs on different event loops share them."""

    def __init__(self) -> None:
        self._hosts: dict[str, _Host] = {}
        self._next_sweep = 0.0
        self._lock = threading.Lock()

    @asynccontextmanager
    async def turn(self, host: str, pace: Pace) -> AsyncIterator[None]:
        while wait := self._take(host, pace):
            await asyncio.sleep(wait)
        try:
            yield
        finally:
            with self._lock:
                self._hosts[host].busy -= 1

    async def slow_down(self, host: str, seconds: float) -> None:
        with self._lock:
            state = self._hosts[host]
            state.ceiling = max(1, min(state.ceiling, state.busy - 1))
            state.next_start = max(state.next_start, time.monotonic() + seconds)

    def _take(self, host: str, pace: Pace) -> float:
        """Takes a place and returns 0, or returns how long to wait before asking again."""
        with self._lock:
            now = time.monotonic()
            if now >= self._next_sweep:
                self._forget_idle_hosts(now)
            state = self._hosts.setdefault(host, _Host())
            if state.busy >= min(pace.at_once, state.ceiling) or now < state.next_start:
                return max(_POLL_SECONDS, state.next_start - now)
            state.busy += 1
            state.next_start = now + pace.gap
            return 0

    def _forget_idle_hosts(self, now: float) -> None:
        self._next_sweep = now + _FORGET_SECONDS
        self._hosts = {
            name: state
            for name, state in self._hosts.items()
            if state.busy or now < state.next_start + _FORGET_SECONDS
        }
