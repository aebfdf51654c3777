"""Starts runs. Each is checked, stored and queued before the answer goes out."""

import asyncio
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response

from citewell.api.audit import create_audit
from citewell.api.brief import BriefRequest, create_brief
from citewell.api.podcast import create_podcast
from citewell.api.post import create_post
from citewell.api.request import ResearchRequest
from citewell.api.research import create_run
from citewell.server.bodies import NewAudit, NewBrief, NewPodcast, NewPost, NewResearch, Searching
from citewell.server.limits import report_limit
from citewell.server.offer import chosen_model, chosen_providers
from citewell.server.refusals import Refusal, blaming
from citewell.server.replies import Entry
from citewell.server.service import Served, Service
from citewell.store.runs import Run

router = APIRouter()


@router.post("/runs", status_code=202)
async def start_research(body: NewResearch, response: Response, service: Served) -> Entry:
    """Research a question. `{"question": "…"}` is enough."""
    with service.dispatcher.place():
        request = ResearchRequest(**await _fields(body, service))
        with blaming("question"):
            return started(await create_run(request, service.parts()), response, service)


@router.post("/briefs", status_code=202)
async def start_brief(body: NewBrief, response: Response, service: Served) -> Entry:
    """Compare the competitors in a market."""
    with service.dispatcher.place():
        request = BriefRequest(**await _fields(body, service))
        with blaming("topic"):
            return started(await create_brief(request, service.parts()), response, service)


@router.post("/audits", status_code=202)
async def start_audit(body: NewAudit, response: Response, service: Served) -> Entry:
    """Check each claim of anyone's report against what it cites, or against `sources`."""
    model = chosen_model(body.model, service.options)
    with service.dispatcher.place(), blaming("text" if body.upload is None else "upload"):
        report = await asyncio.to_thread(_report, body, service)
        with blaming("sources"):
            has_its_own = body.sources is None and _is_bundle(report)
            sources = await service.sources([] if has_its_own else body.sources)
        run, _ = await create_audit(report, sources, body.fetch, service.parts(), model)
        return started(run, response, service)


@router.post("/podcasts", status_code=202)
async def start_podcast(body: NewPodcast, response: Response, service: Served) -> Entry:
    """Write a podcast's script from a finished run. `POST …/audio` then records it."""
    model = chosen_model(body.model, service.options)
    with service.dispatcher.place(), blaming("run"):
        await _require_finished(body.run, service)
        run = await create_podcast(body.run, service.parts(), minutes=body.minutes, model=model)
        return started(run, response, service)


@router.post("/posts", status_code=202)
async def start_post(body: NewPost, response: Response, service: Served) -> Entry:
    """Write a post from a finished run."""
    model = chosen_model(body.model, service.options)
    with service.dispatcher.place(), blaming("run"):
        await _require_finished(body.run, service)
        run = await create_post(body.run, service.parts(), platform=body.platform, model=model)
        return started(run, response, service)


def started(run: Run, response: Response, service: Service) -> Entry:
    service.dispatcher.submit(run.id)
    response.headers["Location"] = f"/api/runs/{run.id}"
    return Entry.of(run)


async def _fields(body: Searching, service: Service) -> dict[str, Any]:
    """The body's fields as those of a stored request, with all that it names allowed."""
    fields = {name: tuple(value) if isinstance(value, list) else value for name, value in body}
    fields["model"] = chosen_model(body.model, service.options)
    fields["providers"] = chosen_providers(body.providers, service.options)
    with blaming("sources"):
        return fields | {"sources": await service.sources(body.sources)}


def _report(body: NewAudit, service: Service) -> str | Path:
    if body.text is not None and body.upload is None:
        report_limit(service.options.limits).check(len(body.text.encode(errors="replace")))
        return body.text
    if body.upload is not None and body.text is None:
        path = service.uploads.path(body.upload)
        if not _is_bundle(path):
            report_limit(service.options.limits, "upload").check(path.stat().st_size)
        return path
    raise Refusal(422, "Give the report either as `text` or as `upload`.", "text")


def _is_bundle(report: str | Path) -> bool:
    return isinstance(report, Path) and report.suffix.lower() == ".zip"


async def _require_finished(run_id: str, service: Service) -> None:
    try:
        await asyncio.to_thread(service.library.written, run_id)
    except Refusal as refusal:
        refusal.field = "run"
        raise
