"""Bounds on how long one fetch or search may take."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TypeVar

from citewell.errors import ServiceError

T = TypeVar("T")


class TimedOutError(ServiceError):
    """The deadline has passed."""


@dataclass
class Deadline:
    """The seconds left for all attempts, pauses and redirects together.

    Its clock runs only within `running`, so that a long queue of our own loses no page.
    """

    left: float

    @asynccontextmanager
    async def running(self, host: str) -> AsyncIterator[None]:
        started = time.monotonic()
        try:
            if self.left <= 0:
                raise TimeoutError
            async with asyncio.timeout(self.left):
                yield
        except TimeoutError:
            raise TimedOutError(f"{host} did not answer in time") from None
        finally:
            self.left -= time.monotonic() - started


async def in_own_thread(work: Callable[[], T]) -> T:
    """For a blocking library. Unlike with `to_thread`, the program can end while it still hangs."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)
