"""Makes an attempt at a stored run, and takes a new one away again if its input proves bad."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

from citewell.errors import InputError
from citewell.evidence.report import Report
from citewell.jobs.runner import FalseStartError, Work, execute
from citewell.loop.journal import Journal
from citewell.parts import Parts
from citewell.store.runs import Run

# Does what is left of a stored run of one kind.
Do = Callable[[Run, Parts], Awaitable[Report]]


async def attempt(run: Run, work: Work, parts: Parts) -> Report:
    return await execute(run, work, parts.store.runs, parts.store.snapshots, parts.events)


async def do_new(do: Do, run: Run, parts: Parts) -> Report:
    """For a run whose id nobody knows yet, so that a false start need leave nothing behind."""
    try:
        return await do(run, parts)
    except FalseStartError:
        with suppress(InputError):
            await asyncio.to_thread(parts.store.runs.delete, run.id)
        raise


@contextmanager
def false_starts(journal: Journal) -> Iterator[None]:
    """On a run's first attempt, bad input that is found in here leaves nothing to resume."""
    try:
        yield
    except InputError as error:
        if journal.lease.number > 1:
            raise
        raise FalseStartError(str(error)) from error
