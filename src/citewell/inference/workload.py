"""Shares the cores among all calls to local models, small calls first."""

import itertools
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import PriorityQueue
from typing import Any, TypeVar

T = TypeVar("T")

# A call lets smaller ones pass for this long. In strict order, a run's small calls each wait for
# all the other runs' large ones, so that the runs keep in step and all wait for the web at once.
_PATIENCE_A_TOKEN = 0.005


class Workload:
    def __init__(self, cores: int) -> None:
        self._threads = ThreadPoolExecutor(cores, thread_name_prefix="encoder")
        self._waiting = PriorityQueue[tuple[float, int, Callable[[], Any], Future[Any]]]()
        self._tickets = itertools.count()

    def submit(self, jobs: Sequence[Callable[[], T]], tokens: int) -> list[Future[T]]:
        """The jobs of one call, which start in this order. `tokens` is their size together."""
        due = time.monotonic() + _PATIENCE_A_TOKEN * tokens
        outcomes = [Future[T]() for _ in jobs]
        for job, outcome in zip(jobs, outcomes, strict=True):
            self._waiting.put((due, next(self._tickets), job, outcome))
            self._threads.submit(self._do_first_due)
        return outcomes

    def _do_first_due(self) -> None:
        _, _, job, outcome = self._waiting.get()
        try:
            outcome.set_result(job())
        except Exception as error:
            outcome.set_exception(error)
