"""A run's events, as server-sent events. They come from the store, so any stream can resume."""

import asyncio
import time
from collections.abc import AsyncIterator

from starlette.concurrency import run_in_threadpool

from citewell.errors import CitewellError
from citewell.evidence.codec import to_json
from citewell.server.refusals import Refusal
from citewell.server.replies import Entry
from citewell.server.service import Service

KEEP_ALIVE_SECONDS = 15.0
_POLL_SECONDS = 0.25


async def events_of(run_id: str, after: int, service: Service) -> AsyncIterator[str]:
    """It breaks off with no `end` when the server stops, so that the client tries again."""
    yield "retry: 1000\n\n"
    spoke = time.monotonic()
    while True:
        try:
            # Looked at first, so that the events which are read next are all that there will be.
            ending = await _ending(run_id, service)
            events = await run_in_threadpool(service.store.event_log.after, run_id, after)
        except (Refusal, CitewellError):
            return
        if service.child.is_closed:
            return
        if events:
            yield "".join(f"id: {number}\ndata: {to_json(event)}\n\n" for number, event in events)
            after, spoke = events[-1][0], time.monotonic()
        if ending:
            yield f"event: end\ndata: {ending.model_dump_json()}\n\n"
            return
        if time.monotonic() - spoke >= KEEP_ALIVE_SECONDS:
            yield ": still here\n\n"
            spoke = time.monotonic()
        await asyncio.sleep(_POLL_SECONDS)


async def _ending(run_id: str, service: Service) -> Entry | None:
    if service.dispatcher.has(run_id):
        return None
    # A request that changes the run passes through statuses that are no ending.
    async with service.dispatcher.lock(run_id):
        run = await run_in_threadpool(service.library.run, run_id)
    return None if run.status in ("queued", "running") else Entry.of(run)
