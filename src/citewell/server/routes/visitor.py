"""What a client does before it starts a run: sign in, see what is on offer, upload."""

import asyncio

from fastapi import APIRouter, Request, Response, UploadFile

from citewell.api.listening import is_secret
from citewell.server.bodies import SignIn
from citewell.server.guard import unauthorised
from citewell.server.limits import upload_limit
from citewell.server.refusals import Refusal
from citewell.server.replies import Options, Upload
from citewell.server.service import Served

router = APIRouter()

_SESSION_SECONDS = 30 * 24 * 3600


@router.get("/options")
async def get_options(service: Served) -> Options:
    """What this server offers."""
    return service.options


@router.post("/session", status_code=204)
async def sign_in(body: SignIn, request: Request, response: Response, service: Served) -> None:
    """Trade the token for a cookie, which a browser also sends for streams, audio and files."""
    if service.gate.token is None:
        return
    if not is_secret(body.token.strip(), service.gate.token):
        raise unauthorised("That is not this server's token.", "token")
    response.set_cookie(
        *service.gate.cookie,
        max_age=_SESSION_SECONDS,
        path="/api",
        httponly=True,
        samesite="strict",
        # Behind a proxy, only the Origin tells that the browser uses HTTPS.
        secure=request.headers.get("origin", request.url.scheme).startswith("https"),
    )


@router.delete("/session", status_code=204)
async def sign_out(response: Response, service: Served) -> None:
    """Remove the cookie."""
    response.delete_cookie(service.gate.cookie[0], path="/api", httponly=True, samesite="strict")


@router.post("/uploads", status_code=201)
async def upload(file: UploadFile, request: Request, service: Served) -> Upload:
    """Store a file. Its `id` then names it in `sources`, or as an audit's `upload`."""
    if len((await request.form()).getlist("file")) > 1:
        raise Refusal(422, "Send each file in a request of its own.", "file")
    size = file.size or 0
    upload_limit(service.options.limits).check(size)
    return await asyncio.to_thread(service.uploads.add, file.filename or "", file.file, size)
