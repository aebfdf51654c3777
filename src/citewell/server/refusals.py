"""Every error as one line of JSON, with its status and the field at fault."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse

from citewell.api.access import NotAllowedError
from citewell.errors import InputError, ServiceError, describe_failure
from citewell.evidence.text import normalise, shorten
from citewell.server.child import ChildGoneError

# The core words its errors for the command line.
_FIELDS = {"--in": "sources", "--source": "sources", "--provider": "providers"} | {
    "--competitor": "competitors",
    "--max-competitors": "max_competitors",
    **{
        f"--{name}": name
        for name in "web model rounds budget timeout audience language area compare minutes".split()
    },
}
# With the placeholder that may follow it: "--competitor NAME".
_FLAG = re.compile(rf"({'|'.join(_FIELDS)})(?![\w-])(?: [A-Z_]+\b(?![:/]))?")
_STATUSES = {NotAllowedError: 403, InputError: 422, ServiceError: 502, ChildGoneError: 503}


class Refusal(HTTPException):
    def __init__(
        self,
        status: int,
        detail: str,
        field: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(status, detail, headers)
        self.field = field


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Bad input found in here is this field's fault, unless the error names another."""
    try:
        yield
    except NotAllowedError as error:
        raise Refusal(403, str(error), field) from error
    except InputError as error:
        named = _FLAG.search(str(error))
        detail = _FLAG.sub(lambda flag: f"`{_FIELDS[flag[1]]}`", str(error))
        raise Refusal(422, detail, _FIELDS[named[1]] if named else field) from error


def response_to(error: Exception) -> JSONResponse:
    refusal = _as_refusal(error)
    field = refusal.field and shorten(normalise(refusal.field), 100)
    body = {"detail": shorten(normalise(refusal.detail), 1000), "field": field}
    return JSONResponse(body, refusal.status_code, refusal.headers)


async def handle(request: Request, error: Exception) -> JSONResponse:
    return response_to(error)


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, HTTPException):
        return Refusal(error.status_code, f"{error.detail.rstrip('.')}.", headers=error.headers)
    if isinstance(error, RequestValidationError):
        return _of_validation(error)
    status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 500)
    return Refusal(status, describe_failure(error))


def _of_validation(error: RequestValidationError) -> Refusal:
    # A mistyped name is both unknown and missing, and the first says more.
    problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    if problem["type"] == "json_invalid":
        return Refusal(400, f"The body is not valid JSON: {problem['ctx']['error']}.")
    if len(problem["loc"]) < 2:
        return Refusal(422, "The body must be a JSON object, sent as application/json.")
    field = str(problem["loc"][1])
    if problem["type"] == "extra_forbidden":
        return Refusal(422, f"There is no field `{field}`.", field)
    return Refusal(422, f"`{field}`: {problem['msg'].removeprefix('Value error, ')}.", field)
