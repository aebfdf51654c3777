"""Starts runs. Each is checked, stored and queued before the answer goes out."""

import asyncio
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response

from citewell.api.audit import create_audit
from citewell.api.brief import BriefRequest, create_brief
from citewell.api.request import ResearchRequest
from citewell.api.research import create_run
from citewell.server.bodies import NewAudit, NewBrief, NewResearch, Searching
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
    field = "text" if body.upload is None else "upload"
    with service.dispatcher.place():
        with blaming("sources"):
            sources = await service.sources(body.sources)
        model = chosen_model(body.model, service.options)
        with blaming(field):
            report = await asyncio.to_thread(_report, body, service)
            run, _ = await create_audit(report, sources, body.fetch, service.parts(), model)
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
        report_limit(service.options.limits, "upload").check(path.stat().st_size)
        return path
    raise Refusal(422, "Give the report either as `text` or as `upload`.", "text")
