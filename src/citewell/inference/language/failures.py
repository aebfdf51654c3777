"""What a failed call means. Servers that speak one protocol still word their errors freely."""

import re
from dataclasses import dataclass
from typing import Literal

from pydantic_ai import exceptions as raised

from citewell.errors import CitewellError, InputError, ServiceError
from citewell.evidence.text import normalise, shorten
from citewell.inference.language.endpoints import Endpoint
from citewell.inference.language.exchange import OPTIONAL
from citewell.inference.language.interface import NoToolsError

Cause = Literal["key", "credit", "missing", "overflow", "filtered", "refused", "empty", "passing"]

_CREDIT = re.compile(
    r"insufficient_quota|credit.balance|billing_error|spend.limit|usage.limits?\b"
    r"|insufficient (credit|balance|funds)"
)
_OVERFLOW = re.compile(
    r"context.(length|size|window)|prompt is too long|input (is )?too long|request_too_large"
)
_STATED_WINDOW = re.compile(
    r"n_ctx\W+(\d+)|> (\d+) maximum|context (?:length|size|window) (?:is |of |\()(?:only )?(\d+)"
)
_FILTERED = re.compile(r"content.(filter|policy|management)|invalid_prompt")
# As Ollama, llama.cpp and vLLM put it.
_NO_TOOLS = re.compile(r"not support tools|tools param requires|enable-auto-tool-choice")
_PASSING_STATUSES = (408, 409, 425, 429)


class BusyError(ServiceError):
    """The server speaks the protocol, and keeps answering that it cannot serve now."""


@dataclass(frozen=True)
class Failure:
    """`said` is all that the server sent, to search. `summary` is fit to show."""

    cause: Cause
    status: int | None
    said: str
    summary: str
    retry_after: float | None

    @property
    def stated_window(self) -> int | None:
        found = _STATED_WINDOW.search(self.said)
        return int(found[found.lastindex or 0]) if found else None

    def refused_option(self, options: set[str]) -> str | None:
        """Which of a request's `options` the server would not take, if any."""
        if _NO_TOOLS.search(self.said):
            return None
        # A server that cannot stream sends plain JSON, which reads as a stream of nothing.
        if self.cause == "empty":
            return "stream" if "stream" in options else None
        # Some servers answer 500 to a schema that they cannot compile.
        if self.cause == "passing" and self.status == 500:
            options = options & {"schema"}
        elif self.cause != "refused":
            return None
        for option, words in OPTIONAL.items():
            if option in options and any(word in self.said for word in words):
                return option
        return "schema" if self.cause == "refused" and "schema" in options else None

    def as_error(self, endpoint: Endpoint) -> CitewellError:
        name, variable = endpoint.name, endpoint.key_variable
        if _NO_TOOLS.search(self.said):
            return NoToolsError(f"{name} cannot call tools.")
        match self.cause:
            # A server's own words about a key often quote a part of it.
            case "key":
                return InputError(f"{name} refused the key or denied it access: check {variable}.")
            case "credit":
                return InputError(
                    f"{name}: the account behind {variable} has no credit left, "
                    "or has reached its spending limit."
                )
            case "missing" if endpoint.dialect == "ollama":
                return InputError(
                    f"Ollama at {endpoint.address} has no model {endpoint.model}: "
                    f"run `ollama pull {endpoint.model}`."
                )
            case "missing":
                return InputError(
                    f"{name} was not found at {endpoint.address}: "
                    f"check the model's name and the address ({self.summary})."
                )
            case "refused":
                return InputError(f"{name} refused the request ({self.summary}).")
        kind = BusyError if self.status else ServiceError
        return kind(f"{name} gives no answer at {endpoint.address} ({self.summary}).")


def diagnose(error: Exception, endpoint: Endpoint) -> Failure:
    status = getattr(error, "status_code", None)
    body = getattr(error, "body", None)
    said = str(body or error).lower()
    words = shorten(normalise(endpoint.without_secrets(_message(body) or str(error))), 200)
    summary = (f"HTTP {status}: {words}" if status else words or type(error).__name__).rstrip(".")
    retry_after = getattr(error, "retry_after", None)
    return Failure(_cause(error, status, said), status, said, summary, retry_after)


def _cause(error: Exception, status: int | None, said: str) -> Cause:
    if status == 402 or isinstance(error, raised.ModelQuotaExceededError) or _CREDIT.search(said):
        return "credit"
    if status in (401, 403) or isinstance(error, raised.ModelAuthenticationError):
        return "key"
    if _NO_TOOLS.search(said):
        return "refused"
    if status in _PASSING_STATUSES:
        return "passing"
    too_long = isinstance(error, raised.ModelContextWindowExceededError)
    if too_long or status == 413 or _OVERFLOW.search(said):
        return "overflow"
    if status in (404, 405) or isinstance(error, raised.ModelNotFoundError):
        return "missing"
    if isinstance(error, raised.ContentFilterError) or _FILTERED.search(said):
        return "filtered"
    rejected = isinstance(error, raised.UserError | raised.ModelRequestRejectedError)
    if rejected or (status and 300 <= status < 500) or status == 501:
        return "refused"
    return "empty" if isinstance(error, raised.ModelEmptyResponseError) else "passing"


def _message(body: object) -> str:
    while isinstance(body, dict):
        body = body.get("error") or body.get("message") or body.get("detail")
    return str(body or "")
