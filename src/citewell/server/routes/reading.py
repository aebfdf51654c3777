"""Reads stored runs. Nothing here waits for the child process."""

import re
from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Response
from fastapi.responses import (
    FileResponse,
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    StreamingResponse,
)

from citewell.errors import InputError
from citewell.evidence.report import Report
from citewell.render.export import MEDIA_TYPES, render, suffixes
from citewell.render.html import to_fragment
from citewell.server.refusals import Refusal, blaming
from citewell.server.replies import History, ReportJson
from citewell.server.service import Served
from citewell.server.stream import events_of

router = APIRouter()

_MOST = 2**31 - 1


def _giving(*media_types: str) -> dict[str, Any]:
    """Describes a route whose errors are JSON, and whose answer is not."""
    content: dict[str, Any] = {media_type.partition(";")[0]: {} for media_type in media_types}
    return {"response_class": Response, "responses": {200: {"content": content}}}


@router.get("/runs")
def list_runs(
    service: Served,
    q: Annotated[str, Query(max_length=1000, description="Words that the question has.")] = "",
    kind: str | None = None,
    parent: str | None = None,
    offset: Annotated[int, Query(ge=0, le=_MOST)] = 0,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> History:
    """The history, newest first."""
    return service.library.history(q, kind or None, parent or None, offset, limit)


@router.get("/runs/{id}", response_model=ReportJson)
def get_run(id: str, service: Served) -> Response:
    """The report's JSON, in any status."""
    return JSONResponse(service.library.report(id).to_dict())


@router.get("/runs/{id}/events", **_giving("text/event-stream"))
def get_events(
    id: str,
    service: Served,
    after: Annotated[int, Query(ge=0, le=_MOST, description="An event's id.")] = 0,
    last_event_id: Annotated[int | None, Header(ge=0, le=_MOST)] = None,
) -> Response:
    """What the run has told and will tell. The last event is named `end`."""
    run = service.library.run(id)
    stream = events_of(run.id, after if last_event_id is None else last_event_id, service)
    # Proxies such as nginx would otherwise hold the events back.
    headers = {"X-Accel-Buffering": "no"}
    return StreamingResponse(stream, media_type="text/event-stream", headers=headers)


@router.get("/runs/{id}/view", **_giving("text/html"))
def get_view(id: str, service: Served) -> Response:
    """The report view, as a fragment for the style and script in /assets/view/."""
    return HTMLResponse(to_fragment(service.library.report(id), service.store.snapshots.reading))


@router.get("/runs/{id}/sources/{source}", **_giving("text/plain"))
def get_source(id: str, source: str, service: Served) -> Response:
    """The stored text of a source, exactly. Quotes count its code points."""
    report = service.library.report(id)
    try:
        reading = service.store.snapshots.reading(report.source(source.upper()))
    except InputError as error:
        raise Refusal(404, str(error), "source") from error
    return PlainTextResponse(reading.snapshot.text)


@router.get("/runs/{id}/download/{format}", **_giving(*MEDIA_TYPES.values(), "audio/mpeg"))
def download(id: str, format: str, service: Served) -> Response:
    """The report as a file, or a recorded podcast as `mp3`."""
    report, suffix = service.library.written(id), f".{format}"
    name = _file_name(report) + suffix
    if suffix == ".mp3" and (audio := service.recordings.path(report.id)).exists():
        return FileResponse(audio, media_type="audio/mpeg", filename=name)
    if suffix not in suffixes(report.kind):
        known = ", ".join(known[1:] for known in suffixes(report.kind))
        raise Refusal(404, f"Run {report.id} has no {format!r}. It has {known}.", "format")
    with blaming("format"):
        content = render(report, suffix, service.store.snapshots.reading)
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type=MEDIA_TYPES[suffix], headers=headers)


def _file_name(report: Report) -> str:
    words = re.findall(r"[a-z0-9]+", report.question.lower())
    return "-".join([*(word[:20] for word in words[:8]), report.id[:6]])
