"""The one owner of a run's limits on money, tokens and time."""

import asyncio
import math
import threading
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from typing import Protocol

from citewell.errors import CitewellError, InputError
from citewell.evidence.report import Report, Usage

# The share of each limit that research leaves for writing and checking the report.
CLOSING_SHARE = 0.4
# Sums of prices are floats, and a call that fits exactly must fit.
_ROUNDING = 1e-9
_POLL_SECONDS = 0.05
# A report or a step that the budget cut short says this.
NO_MONEY = "(--budget) leaves no room"


class LimitReachedError(CitewellError):
    """A call would not fit within one of the run's limits."""


class OutOfTimeError(LimitReachedError):
    """Unlike the other limits, this one lets no smaller call through either."""


class Ledger(Protocol):
    """The dollars that many runs have spent or reserved, under one limit."""

    def reserve(self, amount: float, ceiling: float) -> str | None:
        """Names a new reservation, made in one atomic step, or None if it would pass `ceiling`."""

    def release(self, reservation: str) -> None: ...

    def spend(self, amount: float) -> None: ...

    def open_reservations(self) -> int:
        """Those of all the runs."""


class _Total:
    """What one run has spent or reserved."""

    def __init__(self) -> None:
        self.amount = 0.0
        self._lock = threading.Lock()

    def add(self, amount: float, ceiling: float | None = None) -> bool:
        with self._lock:
            if ceiling is not None and self.amount + amount > ceiling:
                return False
            self.amount += amount
            return True


class Budget:
    """None means no limit. The clock starts now. With `ledger`, `usd` is for all its runs.

    A paid call holds `reserve` while it runs, and calls `spend` before it lets go.
    """

    def __init__(
        self,
        usd: float | None = None,
        tokens: int | None = None,
        seconds: float | None = None,
        *,
        ledger: Ledger | None = None,
    ) -> None:
        for flag, limit in (("--budget", usd), ("--max-tokens", tokens), ("--timeout", seconds)):
            if limit is not None and not 0 <= limit < math.inf:
                raise InputError(f"{flag} must be a number that is zero or more, not {limit}.")
        self.usd, self.tokens, self.seconds = usd, tokens, seconds
        self.spent = Usage()
        self._reservations = 0
        self._ledger = ledger
        self._dollars, self._tokens = _Total(), _Total()
        self._started = time.monotonic()
        self._lock = threading.Lock()

    @property
    def open_reservations(self) -> int:
        """The calls under way that may yet leave room, in any run that shares the limit."""
        return self._reservations or (self._ledger.open_reservations() if self._ledger else 0)

    @contextmanager
    def reserve(self, estimate: Usage, *, closing: bool = False) -> Iterator[None]:
        """Holds room for one call. A price that is unknown cannot count against `usd`."""
        dollars, tokens = estimate.cost_usd or 0.0, _tokens(estimate)
        if estimate.cost_usd != 0 and self.seconds_left(closing) == 0:
            raise self.out_of_time()
        with ExitStack() as held:
            if self.usd is not None and dollars:
                name = f"The budget of ${self.usd:g} (--budget)"
                held.enter_context(_hold(self._dollars, dollars, self.usd, closing, name))
                if self._ledger:
                    # As when alone, research keeps back for closing in step with what it takes.
                    kept = self._dollars.amount * (1 / _usable(1, closing) - 1)
                    held.enter_context(_hold_shared(self._ledger, dollars, self.usd - kept, name))
            if self.tokens is not None and tokens:
                name = f"The limit of {self.tokens:,} tokens (--max-tokens)"
                held.enter_context(_hold(self._tokens, tokens, self.tokens, closing, name))
            self._count_reservation(1)
            held.callback(self._count_reservation, -1)
            yield

    @asynccontextmanager
    async def reserve_in_turn(
        self, estimate: Usage, *, closing: bool = False
    ) -> AsyncIterator[None]:
        """Waits for the calls under way, which will mostly spend far less than they reserved."""
        with ExitStack() as held:
            # A call in another process may end between a refusal and the look at what is open.
            is_busy = True
            while True:
                try:
                    held.enter_context(self.reserve(estimate, closing=closing))
                    break
                except LimitReachedError as limit:
                    was_busy, is_busy = is_busy, self.open_reservations > 0
                    if isinstance(limit, OutOfTimeError) or not (was_busy or is_busy):
                        raise
                if is_busy:
                    await asyncio.sleep(_POLL_SECONDS)
            yield

    def spend(self, usage: Usage) -> None:
        self.carry_over(usage)
        if self._ledger and usage.cost_usd:
            self._ledger.spend(usage.cost_usd)

    def carry_over(self, usage: Usage) -> None:
        """Counts what an earlier attempt at the run spent. A ledger has counted that already."""
        with self._lock:
            self.spent += usage
        self._dollars.add(usage.cost_usd or 0.0)
        self._tokens.add(_tokens(usage))

    def seconds_left(self, closing: bool = False) -> float | None:
        if self.seconds is None:
            return None
        return max(0.0, _usable(self.seconds, closing) - (time.monotonic() - self._started))

    def out_of_time(self) -> OutOfTimeError:
        """The error to raise when `seconds_left` has run out."""
        return OutOfTimeError(f"The time limit of {self.seconds:g} s (--timeout) was reached.")

    def _count_reservation(self, change: int) -> None:
        with self._lock:
            self._reservations += change


def describe(usage: Usage) -> str:
    cost = "price unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out, "
    return tokens + cost if _tokens(usage) else cost


@contextmanager
def _hold(total: _Total, amount: float, limit: float, closing: bool, name: str) -> Iterator[None]:
    if not total.add(amount, _usable(limit, closing) + _ROUNDING):
        raise _no_room(name)
    try:
        yield
    finally:
        total.add(-amount)


@contextmanager
def _hold_shared(ledger: Ledger, amount: float, ceiling: float, name: str) -> Iterator[None]:
    if (reservation := ledger.reserve(amount, ceiling + _ROUNDING)) is None:
        raise _no_room(name)
    try:
        yield
    finally:
        ledger.release(reservation)


def _no_room(name: str) -> LimitReachedError:
    return LimitReachedError(f"{name} leaves no room for the next call.")


def lacked_money(report: Report) -> bool:
    return any(NO_MONEY in line for line in (*report.notices, *report.gaps))


def _usable(limit: float, closing: bool) -> float:
    return limit if closing else limit * (1 - CLOSING_SHARE)


def _tokens(usage: Usage) -> int:
    return usage.input_tokens + usage.output_tokens
