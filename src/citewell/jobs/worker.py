"""Takes runs from the shared queue. Procrastinate hands out jobs, and finds the stalled ones."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from procrastinate import App, JobContext
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager

from citewell.errors import CitewellError, describe_failure
from citewell.jobs.board import QUEUE, SILENCE_SECONDS, TASK, UNFINISHED, Board, ticket_of
from citewell.jobs.engine import in_thread
from citewell.jobs.pulse import BEAT_SECONDS, Pulse
from citewell.jobs.runner import acquirer
from citewell.store.database import StoreUnavailableError
from citewell.store.runs import Run

Work = Callable[[str], Awaitable[None]]

_POLL_SECONDS = 0.5
# So that a run that cannot start yet, as when `resume` has it, does not spin in the queue.
_RETRY_SECONDS = 1.0
# When the dead are struck off the list. They lose their jobs long before.
_FORGET_SECONDS = 3600


async def take_runs(board: Board, work: Work, jobs: int, say: Callable[[str], None]) -> None:
    """Works until SIGTERM or SIGINT, and then hands back what is unfinished."""
    # Its lines name jobs and not runs, and its tracebacks could hold a key.
    logging.getLogger("procrastinate").addHandler(logging.NullHandler())
    logging.getLogger("procrastinate").propagate = False
    app = App(connector=board.connector)
    app.job_manager = manager = _Manager(board, work, say)
    app.task(name=TASK, pass_context=True)(manager.do)
    rescuing = asyncio.create_task(manager.keep_rescuing())
    try:
        await app.run_worker_async(
            queues=[QUEUE],
            concurrency=jobs,
            listen_notify=False,
            fetch_job_polling_interval=_POLL_SECONDS,
            abort_job_polling_interval=_POLL_SECONDS,
            update_heartbeat_interval=BEAT_SECONDS,
            stalled_worker_timeout=_FORGET_SECONDS,
            shutdown_graceful_timeout=0,
        )
    finally:
        rescuing.cancel()


class _Manager(JobManager):
    """Procrastinate's worker calls these. They keep it going while the store is away."""

    def __init__(self, board: Board, work: Work, say: Callable[[str], None]) -> None:
        super().__init__(board.connector)
        self._board, self._work, self._say = board, work, say
        self._worker_id = 0
        self._held: dict[int | None, Job] = {}
        # Jobs that are over, but that the store could not be told of yet.
        self._unsettled: list[Job] = []
        self._lost_an_answer = False
        self._pulse = Pulse(board, say)

    async def do(self, context: JobContext, /, run_id: str, **_: Any) -> None:
        # Only with a worker to itself can a run be blamed for its death.
        while ticket_of(context.job).is_suspect and len(self._held) > 1:
            await asyncio.sleep(_POLL_SECONDS)
        self._say(f"Run {run_id}: started")
        acquirer.set(partial(self._board.acquire, context.job))
        started = time.monotonic()
        try:
            await self._work(run_id)
        except Exception as error:
            self._say(f"Run {run_id}: {describe_failure(error)}")
        if await in_thread(self._board.is_unfinished, run_id):
            await asyncio.sleep(started + _RETRY_SECONDS - time.monotonic())

    async def register_worker(self) -> int:
        self._worker_id = await super().register_worker()
        self._pulse.start(self._worker_id)
        self._say("Waiting for runs.")
        return self._worker_id

    async def update_heartbeat(self, worker_id: int) -> None:
        self._pulse.loop_is_alive()

    async def unregister_worker(self, worker_id: int) -> None:
        await in_thread(self._pulse.stop)
        await super().unregister_worker(worker_id)

    async def fetch_job(self, queues: Iterable[str] | None, worker_id: int) -> Job | None:
        # A job that a silent worker took would be taken from it at once.
        if self._pulse.is_late or any(ticket_of(job).is_suspect for job in self._held.values()):
            return None
        try:
            job = await self._unheard_job() if self._lost_an_answer else None
            job = job or await super().fetch_job(queues, worker_id)
        except StoreUnavailableError:
            self._lost_an_answer = True
            return None
        self._lost_an_answer = False
        if job:
            self._held[job.id] = job
        return job

    async def finish_job(self, job: Job, status: Status, delete_job: bool) -> None:
        try:
            run = await in_thread(self._board.settle, job)
        except CitewellError:
            self._unsettled.append(job)
            return
        del self._held[job.id]
        self._say(f"Run {ticket_of(job).run_id}: {_outcome(run)}")

    async def list_jobs_to_abort_async(self, queue: str | None = None) -> Iterable[int]:
        """Those that were cancelled, or given to another worker."""
        held = {job_id for job_id in self._held if job_id}
        return held - await in_thread(self._board.jobs_of, self._worker_id)

    async def keep_rescuing(self) -> None:
        while True:
            await asyncio.sleep(BEAT_SECONDS / 2)
            unsettled, self._unsettled = self._unsettled, []
            for job in unsettled:
                await self.finish_job(job, Status.SUCCEEDED, delete_job=True)
            with suppress(CitewellError):
                await self._rescue()

    async def _unheard_job(self) -> Job | None:
        """One that the store gave to this worker just as it went away."""
        given = await self.list_jobs_async(status="doing", worker_id=self._worker_id)
        return next((job for job in given if job.id not in self._held), None)

    async def _rescue(self) -> None:
        stalled = await self.get_stalled_jobs(seconds_since_heartbeat=SILENCE_SECONDS)
        if not self._pulse.is_steady:
            return
        by_worker: dict[int | None, list[Job]] = defaultdict(list)
        for job in stalled:
            by_worker[job.worker_id].append(job)
        for jobs in by_worker.values():
            for run_id in await in_thread(self._board.rescue, jobs):
                self._say(f"Run {run_id}: taken from a worker that has gone silent")


def _outcome(run: Run | None) -> str:
    if run is None:
        return "dropped, since it was cancelled, deleted or given to another worker"
    if run.status in UNFINISHED:
        return "handed back"
    return f"{run.status}. {run.error}" if run.error else run.status
