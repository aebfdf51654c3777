"""Puts the routes, the page and the guard together."""

from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from citewell.errors import CitewellError
from citewell.render.html import ASSETS
from citewell.server.guard import Guard
from citewell.server.refusals import handle
from citewell.server.replies import Problem
from citewell.server.routes import audio, chat, reading, starting, steering, visitor
from citewell.server.service import Service

_PAGE = Path(__file__).parent / "page"
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request was refused."},
    "5XX": {"model": Problem, "description": "An outside service or the server failed."},
}


def build_app(service: Service) -> ASGIApp:
    app = FastAPI(
        title="Citewell",
        version=service.options.version,
        description="Research in which every sentence carries a checked quote.",
        # These two pages load their scripts from another site.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    # This only describes the token. The guard checks it, before a body is read.
    token = [Depends(HTTPBearer(auto_error=False))] if service.gate.token else []
    for module in (visitor, starting, reading, steering, chat, audio):
        app.include_router(module.router, prefix="/api", responses=_PROBLEMS, dependencies=token)
    for kind in (HTTPException, RequestValidationError, CitewellError, Exception):
        app.add_exception_handler(kind, handle)
    for path in ("/", "/runs/{id}"):
        app.add_route(path, lambda request: FileResponse(_PAGE / "index.html"))
    app.mount("/assets/view", StaticFiles(directory=ASSETS))
    app.mount("/assets", StaticFiles(directory=_PAGE))
    return Guard(app, service.gate, service.options.limits)
