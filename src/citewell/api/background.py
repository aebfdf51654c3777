"""Works on stored runs with nobody attending: for a batch, the server or a worker."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from citewell.api.resume import resume_run
from citewell.control.events import Event, Events
from citewell.errors import CitewellError, describe_failure
from citewell.jobs.queue import LocalQueue, Queue
from citewell.parts import Parts
from citewell.settings import Settings
from citewell.store.event_log import EventLog

_LOG_SECONDS = 0.2


@asynccontextmanager
async def open_queue(settings: Settings, jobs: int) -> AsyncIterator[Queue]:
    """`jobs` is how many runs this process works on at once."""
    runs = Parts(settings, Events()).store.runs
    queue = LocalQueue(partial(work_on, settings=settings), runs, jobs)
    try:
        yield queue
    finally:
        await queue.aclose()


async def work_on(run_id: str, settings: Settings) -> None:
    """Does what is left of a run. Its events and its ending, a failure too, go to the store."""
    parts = Parts(settings, Events())
    runs = parts.store.runs
    async with _logging(parts.events, parts.store.event_log, run_id):
        try:
            await resume_run(run_id, parts)
        except Exception as error:
            # One that was refused before it began has no ending yet.
            with suppress(CitewellError):
                if runs.get(run_id).status in ("queued", "interrupted"):
                    runs.set_idle_status(run_id, "failed", describe_failure(error))


@asynccontextmanager
async def _logging(events: Events, log: EventLog, run_id: str) -> AsyncIterator[None]:
    """Stores events a few times a second, so that no step waits for the store."""
    pending: deque[Event] = deque()
    events.listen(pending.append)
    done = asyncio.Event()

    def flush() -> None:
        taken = [pending.popleft() for _ in range(len(pending))]
        latest = {event.message: event for event in taken if event.kind == "progress"}
        with suppress(CitewellError):
            log.append(run_id, [e for e in taken if latest.get(e.message, e) is e])

    async def keep_flushing() -> None:
        while pending or not done.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(done.wait(), _LOG_SECONDS)
            if pending:
                await asyncio.to_thread(flush)

    task = asyncio.create_task(keep_flushing())
    try:
        yield
    finally:
        done.set()
        await task
