"""Finds or creates the run of each question of a batch, and sees it through the queue."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

from citewell.api.batch_attempt import exit_status
from citewell.api.request import ResearchRequest
from citewell.control.budget import lacked_money
from citewell.control.events import Events
from citewell.errors import CitewellError, InputError, ServiceError
from citewell.evidence.codec import to_data, to_json
from citewell.evidence.report import FINISHED, Report
from citewell.jobs.queue import Queue
from citewell.parts import Parts
from citewell.store.batches import Batches
from citewell.store.database import StoreUnavailableError

T = TypeVar("T")

POLL_SECONDS = 0.5
WORKER_SECONDS = 2.0
_OUTAGE_SECONDS = 120
# A run that another process was working on, and then left, is taken over this many times.
_SUBMISSIONS = 3
_FROM_A_WORKER = " (This happened on a worker, which has its own keys and settings.)"


class BatchRuns:
    """`request` is accepted, but has no question. Its ledger has the name of the batch."""

    def __init__(self, request: ResearchRequest, batches: Batches, parts: Parts) -> None:
        self._request, self._batches, self._parts = request, batches, parts
        self._batch, self._runs = str(request.ledger), parts.store.runs

    def report(self, question: str) -> Report | None:
        """As it stands, or None if the question has no run yet. Blocking."""
        run_id = self._batches.run_of(self._batch, question)
        return self._runs.report(run_id) if run_id else None

    def error(self, report: Report) -> CitewellError:
        """Why a run has no report. Blocking."""
        is_outage = exit_status(self._runs.steps(report.id)) == ServiceError.exit_status
        message = self._runs.get(report.id).error or "It was interrupted."
        if is_outage:
            return ServiceError(message)
        return InputError(message + _FROM_A_WORKER * bool(self._parts.settings.database_url))

    async def finish(self, question: str, queue: Queue) -> Report:
        """Has what is left of the question's run done, here or by whoever is on it already."""
        report = await asyncio.to_thread(self.report, question)
        if report and is_done(report):
            return report
        run_id = report.id if report else await asyncio.to_thread(self._create, question)
        try:
            for _ in range(_SUBMISSIONS):
                report = await self._see_through(run_id, queue)
                if report.status not in ("queued", "interrupted"):
                    break
        except asyncio.CancelledError:
            # Workers would go on spending. The runs of this process stop with its queue.
            if self._parts.settings.database_url:
                with suppress(CitewellError):
                    await queue.cancel(run_id)
            raise
        assert report
        return report

    def _create(self, question: str) -> str:
        request = replace(self._request, question=question)
        request = request.checked(self._parts.settings.max_question_characters)
        create = partial(self._runs.create, "research", request.question, to_json(request))
        return self._batches.assign(self._batch, question, lambda: create().id)

    async def _see_through(self, run_id: str, queue: Queue) -> Report:
        if await asyncio.to_thread(self._make_ready, run_id):
            await queue.submit(run_id)
        await queue.wait(run_id)
        while (report := await asyncio.to_thread(self._runs.report, run_id)).status == "running":
            await asyncio.sleep(POLL_SECONDS)
        return report

    def _make_ready(self, run_id: str) -> bool:
        """False for a run that another process is working on, or has just finished."""
        report = self._runs.report(run_id)
        if report.status == "running" or is_done(report):
            return False
        if report.status != "queued":
            with suppress(InputError):
                self._runs.set_idle_status(run_id, "queued")
        return True


def is_done(report: Report) -> bool:
    return report.status in FINISHED and not lacked_money(report)


def description(request: ResearchRequest, folder: str) -> str:
    """What makes two commands the same batch. An option that a later release adds does not."""
    options = to_data(replace(request, question="", budget=None, fresh=False, ignored=()))
    defaults = to_data(ResearchRequest(question=""))
    return to_json(
        [folder, sorted(item for item in options.items() if item not in defaults.items())]
    )


async def patiently(work: Callable[[], Awaitable[T]], events: Events) -> T:
    """Outlasts a restart of the database's server. `work` must be safe to do again."""
    for _ in range(int(_OUTAGE_SECONDS / WORKER_SECONDS)):
        try:
            return await work()
        except StoreUnavailableError as error:
            events.notice(f"{error} Waiting up to {_OUTAGE_SECONDS} s for it.")
        await asyncio.sleep(WORKER_SECONDS)
    return await work()


async def watch_workers(queue: Queue, events: Events) -> None:
    """Says when there is no worker, each time that happens. It runs until it is cancelled."""
    had_workers = True
    while True:
        with suppress(StoreUnavailableError):
            has_workers = await queue.has_workers()
            if had_workers and not has_workers:
                events.emit(
                    "notice",
                    "No worker is alive, so the questions wait. Start one with `citewell worker` "
                    "on any machine that has the same CITEWELL_DATABASE_URL.",
                )
            elif has_workers and not had_workers:
                events.emit("status", "A worker is alive now.")
            had_workers = has_workers
        await asyncio.sleep(WORKER_SECONDS)
