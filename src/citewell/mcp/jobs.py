"""Runs a tool's work as a job, which goes on if the call has to return before it is done."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from citewell.control.events import Event, Events
from citewell.errors import CitewellError, describe_failure
from citewell.mcp.replies import Reply, bounded_lines

R = TypeVar("R", bound=Reply)

_TICK_SECONDS = 0.2
_FINISHED_KEPT = 100
_MOST_RUNNING = 16


@dataclass
class Job:
    """`run_id` is set by the work as soon as it has one."""

    id: str = field(default_factory=lambda: secrets.token_hex(4))
    events: Events = field(default_factory=Events)
    run_id: str | None = None
    latest: str = "Starting"
    steps: int = 0

    def hear(self, event: Event) -> None:
        """Called from any thread."""
        share = f" ({100 * (event.done or 0) // event.total}%)" if event.total else ""
        self.latest, self.steps = event.message + share, self.steps + 1


class Jobs:
    def __init__(self, wait_seconds: float) -> None:
        self._wait_seconds = wait_seconds
        self._jobs: dict[str, tuple[Job, asyncio.Task[Reply]]] = {}

    @property
    def running(self) -> list[Job]:
        return [job for job, task in self._jobs.values() if not task.done()]

    async def run(self, context: Context, shape: type[R], work: Callable[[Job], Awaitable[R]]) -> R:
        """The work's reply, or a handle if it takes too long. Cancelling the call stops it."""
        if len(self.running) >= _MOST_RUNNING:
            raise ToolError("Too many jobs are running. Use wait_for_job or cancel_job first.")
        job = Job()
        job.events.listen(job.hear)
        task = asyncio.create_task(_explained(job, work))
        # The failure of a job that nobody comes back for is no reason for a traceback.
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        self._forget_oldest()
        self._jobs[job.id] = job, task
        try:
            await self._watch(context, job, task)
        except asyncio.CancelledError:
            task.cancel()
            raise
        if not task.done() or task.cancelled():
            return shape(**_unfinished(job, task).model_dump())
        # Nobody was given its id.
        self._jobs.pop(job.id, None)
        return task.result()

    async def wait(self, context: Context, job_id: str) -> Reply:
        job, task = self._find(job_id)
        await self._watch(context, job, task)
        return task.result() if task.done() and not task.cancelled() else _unfinished(job, task)

    async def cancel(self, job_id: str) -> Reply:
        job, task = self._find(job_id)
        task.cancel()
        await asyncio.wait([task], timeout=self._wait_seconds)
        return task.result() if task.done() and not task.cancelled() else _unfinished(job, task)

    def job_of(self, run_id: str) -> Job | None:
        return next((job for job in self.running if job.run_id == run_id), None)

    async def _watch(self, context: Context, job: Job, task: asyncio.Task[R]) -> None:
        clock = asyncio.get_running_loop().time
        deadline, told = clock() + self._wait_seconds, 0
        while not task.done() and clock() < deadline:
            await asyncio.wait([task], timeout=min(_TICK_SECONDS, deadline - clock()))
            if job.steps > told:
                await context.report_progress(told := job.steps, message=job.latest)

    def _find(self, job_id: str) -> tuple[Job, asyncio.Task[Reply]]:
        if job_id not in self._jobs:
            raise ToolError(
                f"There is no job {job_id!r}; a job ends with its server. Finished steps are "
                "stored, so repeat the call, or use list_runs and continue_run."
            )
        return self._jobs[job_id]

    def _forget_oldest(self) -> None:
        finished = [job.id for job, task in self._jobs.values() if task.done()]
        for job_id in finished[:-_FINISHED_KEPT]:
            del self._jobs[job_id]


async def _explained(job: Job, work: Callable[[Job], Awaitable[R]]) -> R:
    try:
        reply = await work(job)
    except CitewellError as error:
        stored = f" Its finished steps are stored as run {job.run_id}." if job.run_id else ""
        raise ToolError(f"{error}{stored}") from None
    except Exception as error:
        raise ToolError(describe_failure(error)) from None
    reply.notices = bounded_lines([*dict.fromkeys([*reply.notices, *job.events.notices])])
    return reply


def _unfinished(job: Job, task: asyncio.Task[R]) -> Reply:
    if task.cancelled():
        advice = "It was stopped. Its finished steps are stored, and are not done again."
        return Reply(status="cancelled", run_id=job.run_id, next=advice)
    advice = f"Still at work: {job.latest}. Call wait_for_job with this job, or cancel_job."
    return Reply(status="running", job=job.id, run_id=job.run_id, next=advice)
