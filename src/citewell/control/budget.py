"""The one owner of a run's limits on money, tokens and time."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Protocol

from citewell.errors import CitewellError, InputError
from citewell.evidence.report import Usage

# The share of each limit that research leaves for writing and checking the report.
CLOSING_SHARE = 0.4
# Sums of prices are floats, and a call that fits exactly must fit.
_ROUNDING = 1e-9


class LimitReachedError(CitewellError):
    """A call would not fit within one of the run's limits."""


class OutOfTimeError(LimitReachedError):
    """Unlike the other limits, this one lets no smaller call through either."""


class Ledger(Protocol):
    """A running total of what is spent or reserved. Runs that share one share a limit."""

    def add(self, amount: float, ceiling: float | None = None) -> bool:
        """Adds `amount` in one atomic step, or returns False if that would pass `ceiling`."""


class MemoryLedger:
    def __init__(self) -> None:
        self._total = 0.0
        self._lock = threading.Lock()

    def add(self, amount: float, ceiling: float | None = None) -> bool:
        with self._lock:
            if ceiling is not None and self._total + amount > ceiling:
                return False
            self._total += amount
            return True


class Budget:
    """None means no limit. The clock starts now. `ledger` counts dollars, for many runs if shared.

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
        self.open_reservations = 0
        self._dollar_ledger = ledger or MemoryLedger()
        self._token_ledger = MemoryLedger()
        self._started = time.monotonic()
        self._lock = threading.Lock()

    @contextmanager
    def reserve(self, estimate: Usage, *, closing: bool = False) -> Iterator[None]:
        """Holds room for one call. A price that is unknown cannot count against `usd`."""
        dollars, tokens = estimate.cost_usd or 0.0, _tokens(estimate)
        if estimate.cost_usd != 0 and self.seconds_left(closing) == 0:
            raise self.out_of_time()
        with ExitStack() as held:
            if self.usd is not None and dollars:
                name = f"The budget of ${self.usd:g} (--budget)"
                held.enter_context(_hold(self._dollar_ledger, dollars, self.usd, closing, name))
            if self.tokens is not None and tokens:
                name = f"The limit of {self.tokens:,} tokens (--max-tokens)"
                held.enter_context(_hold(self._token_ledger, tokens, self.tokens, closing, name))
            self._count_reservation(1)
            held.callback(self._count_reservation, -1)
            yield

    def spend(self, usage: Usage) -> None:
        with self._lock:
            self.spent += usage
        if usage.cost_usd:
            self._dollar_ledger.add(usage.cost_usd)
        self._token_ledger.add(_tokens(usage))

    def seconds_left(self, closing: bool = False) -> float | None:
        if self.seconds is None:
            return None
        return max(0.0, _usable(self.seconds, closing) - (time.monotonic() - self._started))

    def out_of_time(self) -> OutOfTimeError:
        """The error to raise when `seconds_left` has run out."""
        return OutOfTimeError(f"The time limit of {self.seconds:g} s (--timeout) was reached.")

    def _count_reservation(self, change: int) -> None:
        with self._lock:
            self.open_reservations += change


@contextmanager
def _hold(ledger: Ledger, amount: float, limit: float, closing: bool, name: str) -> Iterator[None]:
    if not ledger.add(amount, _usable(limit, closing) + _ROUNDING):
        raise LimitReachedError(f"{name} leaves no room for the next call.")
    try:
        yield
    finally:
        ledger.add(-amount)


def _usable(limit: float, closing: bool) -> float:
    return limit if closing else limit * (1 - CLOSING_SHARE)


def _tokens(usage: Usage) -> int:
    return usage.input_tokens + usage.output_tokens
