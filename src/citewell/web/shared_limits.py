"""Limits that hold for all the machines of one store together."""

import asyncio
import random
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from citewell.errors import CitewellError
from citewell.store.database import StoreUnavailableError
from citewell.store.turns import TURN_SECONDS, Turns
from citewell.web.limits import LocalLimits, Pace

_POLL_SECONDS = 0.1
_SWEEP_SECONDS = 60


class SharedLimits:
    """A request first passes this process's own limits, so few at a time ask the store.

    Those alone hold if the store stays away: that must not pass for a failure of the host.
    """

    def __init__(self, turns: Turns) -> None:
        self._turns = turns
        self._local = LocalLimits()
        self._held: set[str] = set()
        self._lock = threading.Lock()
        self._renewing = False
        self._next_sweep = 0.0

    @asynccontextmanager
    async def turn(self, host: str, pace: Pace) -> AsyncIterator[None]:
        async with self._local.turn(host, pace):
            turn = None
            with suppress(StoreUnavailableError):
                turn = self._hold(await self._take(host, pace))
            try:
                yield
            finally:
                if turn:
                    # Not awaited, or a request that is cancelled would keep its place.
                    asyncio.get_running_loop().run_in_executor(None, self._end, turn)

    async def slow_down(self, host: str, seconds: float) -> None:
        with suppress(StoreUnavailableError):
            await asyncio.to_thread(self._turns.slow_down, host, seconds)

    async def _take(self, host: str, pace: Pace) -> str:
        while not (turn := await asyncio.to_thread(self._turns.take, host, pace.at_once, pace.gap)):
            while (
                wait := await asyncio.to_thread(self._turns.wait_for, host, pace.at_once)
            ) is not None:
                await asyncio.sleep(wait + random.uniform(0.5, 1.5) * _POLL_SECONDS)
        return turn

    def _hold(self, turn: str) -> str:
        with self._lock:
            self._held.add(turn)
            if not self._renewing:
                self._renewing = True
                threading.Thread(target=self._keep_renewing, daemon=True).start()
        return turn

    def _end(self, turn: str) -> None:
        with self._lock:
            self._held.remove(turn)
        with suppress(CitewellError):
            self._turns.end(turn)

    def _keep_renewing(self) -> None:
        """In a thread, since runs on different event loops share the limits."""
        while True:
            time.sleep(TURN_SECONDS / 4)
            with self._lock:
                if not (held := list(self._held)):
                    self._renewing = False
                    return
            with suppress(CitewellError):
                self._turns.renew(held)
                if time.monotonic() > self._next_sweep:
                    self._next_sweep = time.monotonic() + _SWEEP_SECONDS
                    self._turns.forget_idle_hosts()
