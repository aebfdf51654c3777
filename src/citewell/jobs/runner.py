"""Does a run's work under a lease, and stores how it ended."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from citewell.control.events import Events
from citewell.errors import CitewellError
from citewell.evidence.report import Report
from citewell.loop.journal import Journal
from citewell.store.holders import HEARTBEAT_SECONDS
from citewell.store.runs import Lease, Run, Runs
from citewell.store.snapshots import Snapshots

Work = Callable[[Journal], Awaitable[Report]]


async def execute(run: Run, work: Work, runs: Runs, snapshots: Snapshots, events: Events) -> Report:
    """Gives the report its id, notices and time. Steps that an earlier attempt finished count."""
    started = time.monotonic()
    lease = await asyncio.to_thread(runs.acquire, run.id)
    try:
        with _heartbeat(runs, lease):
            report = await work(Journal(runs, snapshots, lease, events))
        report = replace(
            report,
            id=run.id,
            parent=run.parent,
            notices=tuple(dict.fromkeys((*events.notices, *report.notices))),
            metrics=replace(report.metrics, seconds=round(time.monotonic() - started, 2)),
        )
        await asyncio.to_thread(runs.finish, lease, report)
        return report
    except BaseException as error:
        # The store may be the very thing that failed.
        with suppress(CitewellError):
            if isinstance(error, Exception):
                known = isinstance(error, CitewellError)
                runs.abandon(lease, "failed", str(error) if known else type(error).__name__)
            else:
                runs.abandon(lease, "interrupted")
        raise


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
