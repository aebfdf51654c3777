"""Changes a stored run: feedback, cancel, resume and delete."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from fastapi import APIRouter

from citewell.api.resume import take_feedback
from citewell.errors import InputError
from citewell.evidence.report import FINISHED
from citewell.server.bodies import Feedback
from citewell.server.offer import chosen_model
from citewell.server.refusals import Refusal
from citewell.server.replies import Entry
from citewell.server.routes.starting import start
from citewell.server.service import Served, Service
from citewell.store.runs import Run

router = APIRouter()

_AT_WORK = ("queued", "running")
# A research folder writes files, and an assistant's notebook needs its assistant.
_RESUMABLE = ("research", "brief", "audit", "podcast", "post")


@router.post("/runs/{id}/feedback", status_code=202)
async def give_feedback(id: str, body: Feedback, service: Served) -> Entry:
    """Answer a review. Feedback on finished research starts a deeper run, with a new id."""
    async with _changing(id, service) as run:
        if run.kind != "research" or run.status not in ("awaiting_feedback", *FINISHED):
            raise _conflict(run, "Only research that is finished or in review takes feedback.")
        if body.model and run.status not in FINISHED:
            raise Refusal(422, "A run in review keeps its model.", "model")
        model = chosen_model(body.model, service.options) if body.model else None
        await asyncio.to_thread(service.library.check_sources, run)
        return await start(partial(take_feedback, run, body.text, model=model), "text", service)


@router.post("/runs/{id}/cancel")
async def cancel_run(id: str, service: Served) -> Entry:
    """Stop a run. Its finished steps are kept, and one that has ended stays as it is."""
    async with _changing(id, service) as run:
        await _stop(run, service)
        return Entry.of(await asyncio.to_thread(service.library.run, id))


@router.post("/runs/{id}/resume", status_code=202)
async def resume_run(id: str, service: Served) -> Entry:
    """Go on with a run that stopped. One that is at work already is left alone."""
    async with _changing(id, service) as run:
        if run.status == "running" or service.dispatcher.has(id):
            return Entry.of(run)
        if run.kind not in _RESUMABLE or run.status not in ("queued", "interrupted", "failed"):
            raise _conflict(run, "There is nothing that this server could resume.")
        with service.dispatcher.place():
            await asyncio.to_thread(service.library.check_sources, run)
            await service.dispatcher.requeue(id)
        return Entry.of(run).model_copy(update={"status": "queued", "error": None})


@router.delete("/runs/{id}", status_code=204)
async def delete_run(id: str, service: Served) -> None:
    """Stop a run and delete it, with its chat, its audio and the uploads that only it used."""
    async with _changing(id, service) as run, service.dispatcher.lock(f"chat {id}"):
        await _stop(run, service)
        await service.recordings.remove(id)
        await asyncio.to_thread(service.delete, run)


@asynccontextmanager
async def _changing(run_id: str, service: Service) -> AsyncIterator[Run]:
    async with service.dispatcher.lock(run_id):
        run = await asyncio.to_thread(service.library.run, run_id)
        if run.status not in (*_AT_WORK, "interrupted"):
            # It has ended, but until it has left the queue it cannot be put in again.
            await service.dispatcher.wait(run_id)
        yield run


async def _stop(run: Run, service: Service) -> None:
    if service.dispatcher.has(run.id) or run.status in _AT_WORK:
        try:
            await service.dispatcher.cancel(run.id)
        except InputError as error:
            raise _conflict(run, "Another process is working on it: stop it there.") from error


def _conflict(run: Run, advice: str) -> Refusal:
    return Refusal(409, f"Run {run.id} ({run.kind}) is {run.status}. {advice}")
