"""Starts runs. Each is checked, stored and queued before the answer goes out."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from fastapi import APIRouter

from citewell.api.audit import create_audit
from citewell.api.brief import BriefRequest, create_brief
from citewell.api.podcast import create_podcast
from citewell.api.post import create_post
from citewell.api.request import ResearchRequest
from citewell.api.research import create_run
from citewell.evidence.text import normalise, shorten
from citewell.parts import Parts
from citewell.recipes.brief.columns import columns_for
from citewell.server.bodies import (
    NewAudit,
    NewBrief,
    NewPodcast,
    NewPost,
    NewResearch,
    Retelling,
    Searching,
)
from citewell.server.limits import report_limit
from citewell.server.offer import chosen_model, chosen_providers
from citewell.server.refusals import Refusal, blaming
from citewell.server.replies import Entry
from citewell.server.service import Served, Service
from citewell.store.runs import Run

router = APIRouter()


@router.post("/runs", status_code=202)
async def start_research(body: NewResearch, service: Served) -> Entry:
    """Research a question. `{"question": "…"}` is enough."""
    request = ResearchRequest(**await _fields(body, service))
    return await start(partial(create_run, request), "question", service)


@router.post("/briefs", status_code=202)
async def start_brief(body: NewBrief, service: Served) -> Entry:
    """Compare the competitors in a market."""
    with blaming("audience"):
        columns_for(body.audience)
    request = BriefRequest(**await _fields(body, service))
    return await start(partial(create_brief, request), "topic", service)


@router.post("/audits", status_code=202)
async def start_audit(body: NewAudit, service: Served) -> Entry:
    """Check each claim of anyone's report against what it cites, or against `sources`."""
    model = chosen_model(body.model, service.options)

    async def create(parts: Parts) -> Run:
        report = await asyncio.to_thread(_report, body, service)
        has_its_own = body.sources is None and _is_bundle(report)
        with blaming("sources"):
            sources = await service.sources([] if has_its_own else body.sources)
        return (await create_audit(report, sources, body.fetch, parts, model, _name(report)))[0]

    return await start(create, "text" if body.upload is None else "upload", service)


@router.post("/podcasts", status_code=202)
async def start_podcast(body: NewPodcast, service: Served) -> Entry:
    """Write a podcast's script from a finished run. `POST …/audio` then records it."""
    return await _retell(partial(create_podcast, minutes=body.minutes), body, service)


@router.post("/posts", status_code=202)
async def start_post(body: NewPost, service: Served) -> Entry:
    """Write a post from a finished run."""
    return await _retell(partial(create_post, platform=body.platform), body, service)


async def start(create: Callable[[Parts], Awaitable[Run]], field: str, service: Service) -> Entry:
    """`create` stores a queued run. `field` is blamed for bad input that names no other."""
    with service.dispatcher.place(), blaming(field):
        run = await create(service.parts())
        service.dispatcher.submit(run.id)
    return Entry.of(run)


async def _retell(
    create: Callable[..., Awaitable[Run]], body: Retelling, service: Service
) -> Entry:
    model = chosen_model(body.model, service.options)
    try:
        await asyncio.to_thread(service.library.written, body.run)
    except Refusal as refusal:
        refusal.field = "run"
        raise
    return await start(partial(create, body.run, model=model), "run", service)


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


def _name(report: str | Path) -> str:
    """Pasted text is known by its first line."""
    if isinstance(report, Path):
        return report.name
    line = normalise(report[:1000]).lstrip("# \n").partition("\n")[0]
    return f"“{shorten(line, 80)}”" if line.strip() else "the report"


def _is_bundle(report: str | Path) -> bool:
    return isinstance(report, Path) and report.suffix.lower() == ".zip"
