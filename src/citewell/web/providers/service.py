"""What the providers that speak HTTP have in common."""

import html
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from citewell.errors import InputError, ServiceError
from citewell.evidence.sources import is_valid_address
from citewell.evidence.text import normalise
from citewell.inference.language.endpoints import read_key
from citewell.readers.dates import iso_date
from citewell.web.deadline import Deadline
from citewell.web.http import Http, Reply
from citewell.web.limits import Pace
from citewell.web.search import QuotaError, SearchOptions, SearchOutcome, SearchResult

_NO_CREDIT = re.compile(
    rb'insufficient_quota|QUOTA_LIMITED|spend_limit|credit balance|"dailyRemainingUsd": ?0[,}\s]'
)
_MARKUP = re.compile(r"</?(?:b|i|em|strong|span|mark)\b[^>]*>")


class Service(ABC):
    name: str
    address: str
    # What the provider cannot work without.
    variable: str | None = None
    # Sets the address, if `CITEWELL_<NAME>_URL` does not.
    address_variable = ""
    # A path that costs nothing, and is refused to a wrong key.
    free_path: str | None = None
    price = 0.0
    pace = Pace(at_once=8)
    seconds = 20.0

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._key_variable = f"{self.name.upper()}_API_KEY"
        self._key = read_key(environment, self._key_variable)
        variables = (f"CITEWELL_{self.name.upper()}_URL", self.address_variable)
        self._moved_by = next((name for name in variables if environment.get(name)), None)
        if self._moved_by:
            self.address = environment[self._moved_by].strip().rstrip("/")
            if not is_valid_address(self.address):
                raise InputError(
                    f"{self._moved_by} must look like http://host:port or https://host."
                )

    @abstractmethod
    def request(self, query: str, options: SearchOptions) -> dict[str, Any]:
        """The `url`, with its `params` or `json`."""

    @abstractmethod
    def results(self, body: bytes) -> list[SearchResult]: ...

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._key}"} if self._key else {}

    def cost(self, body: bytes) -> float | None:
        return self.price

    async def search(self, query: str, options: SearchOptions, http: Http) -> SearchOutcome:
        reply = await self._send(http, **self.request(query, options))
        self.check(reply)
        try:
            return SearchOutcome(tuple(self.results(reply.body)), self.name, self.cost(reply.body))
        except (ValueError, LookupError, TypeError, AttributeError, SyntaxError):
            raise ServiceError("its reply could not be understood") from None

    async def try_for_free(self, http: Http) -> bool:
        """Raises if the service cannot be reached. True if it has also accepted the key."""
        reply = await self._send(http, url=self.address + (self.free_path or ""))
        if self.free_path and reply.status == 401:
            self.check(reply)
        return bool(self.free_path) and reply.status == 200

    def check(self, reply: Reply) -> None:
        """No part of a refusal is repeated, since some services echo the key."""
        if reply.status == 200:
            return
        if _is_spent(reply):
            raise QuotaError("its quota or credit is spent")
        if self._key and (reply.status == 401 or b"SUBSCRIPTION_TOKEN_INVALID" in reply.body):
            raise InputError(f"the key in {self._key_variable} was refused")
        if reply.status == 429 and reply.retry_after > self.seconds:
            raise QuotaError("its rate limit is reached, and it asks for a long wait")
        if reply.status == 429:
            raise ServiceError("its rate limit is reached")
        if self._moved_by and (reply.redirect or reply.status in (404, 405)):
            raise InputError(f"it answered {reply.status}, so check {self._moved_by}")
        raise ServiceError(f"it answered {reply.status}")

    async def _send(self, http: Http, url: str, **message: Any) -> Reply:
        message.update(headers=self.headers(), pace=self.pace, is_final=_is_spent)
        return await http.request(url, Deadline(self.seconds), **message)


def _is_spent(reply: Reply) -> bool:
    return reply.status in (402, 432, 433) or bool(_NO_CREDIT.search(reply.body))


def given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def result(
    url: Any, title: Any, snippet: Any = "", day: Any = None, page: Any = None
) -> SearchResult:
    """A result from fields that may be null or hold markup."""
    return SearchResult(
        url=normalise(str(url or "")).strip(),
        title=_plain(title),
        snippet=_plain(snippet),
        content=normalise(str(page or "")).strip() or None,
        published_at=iso_date(str(day or "")),
    )


def items(body: bytes, *path: str) -> list[dict[str, Any]]:
    data = json.loads(body)
    if data.get("error"):
        raise ServiceError("it reported an error")
    for key in path:
        data = data.get(key) or {}
    return [item for item in data if isinstance(item, dict)]


def _plain(text: Any) -> str:
    return " ".join(normalise(html.unescape(_MARKUP.sub("", str(text or "")))).split())
