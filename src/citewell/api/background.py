"""Works on stored runs with nobody attending: for a batch, the server or a worker."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from citewell.api.request import given_paths
from citewell.api.resume import resume_run
from citewell.control.events import Event, Events
from citewell.corpus.handover import Handover
from citewell.errors import CitewellError, InputError, describe_failure, missing_extra
from citewell.jobs.queue import LocalQueue, Queue
from citewell.jobs.runner import HOW_TO_RESUME
from citewell.jobs.shared_queue import SharedQueue
from citewell.parts import Parts
from citewell.settings import Settings
from citewell.store import Store
from citewell.store.database import StoreUnavailableError
from citewell.store.event_log import EventLog
from citewell.store.runs import Run, StaleLeaseError, StillRunningError

if TYPE_CHECKING:
    from citewell.jobs.board import Board

_LOG_SECONDS = 0.2


@asynccontextmanager
async def open_queue(settings: Settings, jobs: int) -> AsyncIterator[Queue]:
    """`jobs` is how many runs this process works on at once. With PostgreSQL, workers do all."""
    parts = await asyncio.to_thread(Parts, settings, Events())
    if settings.database_url:
        queue: LocalQueue | SharedQueue = await asyncio.to_thread(_shared_queue, parts)
    else:
        queue = LocalQueue(partial(work_on, settings=settings), parts.store.runs, jobs)
    try:
        yield queue
    finally:
        await queue.aclose()


def open_board(store: Store) -> "Board":
    try:
        from citewell.jobs.board import Board
    except ImportError:
        raise missing_extra("postgres", "Working with many machines") from None
    return Board(store.database, store.runs)


async def work_on(run_id: str, settings: Settings) -> None:
    """Does what is left of a run. Its events and its ending, a failure too, go to the store."""
    parts = Parts(settings, Events())
    runs = parts.store.runs
    # The run may be deleted, or the store away. It is then left as it is.
    with suppress(CitewellError):
        run = await asyncio.to_thread(runs.get, run_id)
        async with _logging(parts.events, parts.store.event_log, run_id):
            try:
                await resume_run(run_id, parts)
            except (StaleLeaseError, StillRunningError, StoreUnavailableError):
                raise
            except Exception as error:
                # One that began has stored its own ending, or is now another worker's.
                await asyncio.to_thread(runs.refuse, run, describe_failure(error))


def _shared_queue(parts: Parts) -> SharedQueue:
    store = parts.store
    handover = Handover(store.files, store.documents, parts.readers, parts.settings.home)

    async def prepare(run: Run) -> bool:
        paths = given_paths(run)
        # A recheck is about the files as they are now, and not about a copy.
        if not paths or run.kind == "recheck":
            return True
        events = Events()
        async with _logging(events, store.event_log, run.id):
            try:
                await handover.give(run.id, paths, events)
            except InputError as error:
                await asyncio.to_thread(store.runs.refuse, run, str(error))
                return False
        return True

    return SharedQueue(open_board(store), store.runs, prepare)


@asynccontextmanager
async def _logging(events: Events, log: EventLog, run_id: str) -> AsyncIterator[None]:
    """Stores events a few times a second, so that no step waits for the store."""
    pending: deque[Event] = deque()
    events.listen(pending.append)
    done = asyncio.Event()

    def flush() -> None:
        taken = [pending.popleft() for _ in range(len(pending))]
        # Whoever queued the run resumes it.
        taken = [event for event in taken if not event.message.startswith(HOW_TO_RESUME)]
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
