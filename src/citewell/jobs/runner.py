"""Does a run's work under a lease, and stores how it ended."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace

from citewell.control.events import Events
from citewell.errors import CitewellError, InputError, describe_failure
from citewell.evidence.report import Report, Status
from citewell.loop.journal import Journal
from citewell.store.database import StoreUnavailableError
from citewell.store.holders import HEARTBEAT_SECONDS
from citewell.store.runs import Lease, Run, Runs, StaleLeaseError
from citewell.store.snapshots import Snapshots

Work = Callable[[Journal], Awaitable[Report]]

HOW_TO_RESUME = "Stopped. To go on from here: citewell resume"
# The id of the run whose work this task is doing.
current_run: ContextVar[str | None] = ContextVar("current_run", default=None)
# How this task gets a lease, if not from `Runs.acquire`. A worker must still have the job.
acquirer: ContextVar[Callable[[str], Lease]] = ContextVar("acquirer")


class FalseStartError(InputError):
    """Bad input, found before any work was done: there is nothing to resume."""


async def execute(run: Run, work: Work, runs: Runs, snapshots: Snapshots, events: Events) -> Report:
    """Gives the report its id, notices and time. Steps that an earlier attempt finished count."""
    lease = await _acquire(run.id, runs)
    journal, outer = None, current_run.set(run.id)
    try:
        with _heartbeat(runs, lease):
            journal = await asyncio.to_thread(Journal, runs, snapshots, lease, events)
            report = await work(journal)
        # Sorted, as the order in which concurrent steps gave their notices is chance.
        notices = dict.fromkeys((*sorted(events.notices), *report.notices))
        metrics = replace(report.metrics, seconds=round(journal.seconds, 2))
        report = replace(
            report, id=run.id, parent=run.parent, notices=tuple(notices), metrics=metrics
        )
        await asyncio.to_thread(journal.save_tally)
        await asyncio.to_thread(runs.finish, lease, report)
        return report
    except BaseException as error:
        # The store may be the very thing that failed.
        with suppress(CitewellError):
            if journal:
                journal.save_tally()
        with suppress(CitewellError):
            runs.abandon(lease, *_ending(error))
        if not isinstance(error, FalseStartError | StaleLeaseError):
            events.emit("status", f"{HOW_TO_RESUME} {run.id}")
        raise
    finally:
        current_run.reset(outer)


async def _acquire(run_id: str, runs: Runs) -> Lease:
    """The thread goes on when this is cancelled, so the lease that it takes is given back."""
    taking = asyncio.ensure_future(asyncio.to_thread(acquirer.get(runs.acquire), run_id))
    try:
        return await asyncio.shield(taking)
    except asyncio.CancelledError:
        with suppress(CitewellError):
            runs.abandon(await taking, "interrupted")
        raise


def _ending(error: BaseException) -> tuple[Status, str | None]:
    if isinstance(error, StoreUnavailableError) or not isinstance(error, Exception):
        return "interrupted", None
    return "failed", describe_failure(error)


@contextmanager
def _heartbeat(runs: Runs, lease: Lease) -> Iterator[None]:
    """In a thread of its own, so that a busy event loop does not look like a dead process."""
    stopped = threading.Event()

    def beat() -> None:
        while not stopped.wait(HEARTBEAT_SECONDS):
            with suppress(CitewellError):
                runs.renew(lease)

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
