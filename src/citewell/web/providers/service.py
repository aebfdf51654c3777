"""What the providers that speak HTTP have in common."""

import html
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from citewell.errors import InputError, ServiceError
from citewell.web.http import Http, Reply
from citewell.web.limits import Pace
from citewell.web.search import SearchOptions, SearchOutcome, SearchResult
from citewell.web.searcher import QuotaError

_NO_CREDIT = re.compile(rb"insufficient_quota|QUOTA_LIMITED|spend_limit|credit balance|dailyRemain")


class Service(ABC):
    name: str
    address: str
    variable: str | None = None  # What the provider cannot work without.
    address_variable = ""
    price = 0.0
    pace = Pace(at_once=8)
    seconds = 20.0

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._key = environment.get(self.variable or f"{self.name.upper()}_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"The key of {self.name} has stray characters: copy it again.")
        own = environment.get(f"CITEWELL_{self.name.upper()}_URL")
        self.address = (own or environment.get(self.address_variable) or self.address).rstrip("/")

    @abstractmethod
    def request(self, query: str, options: SearchOptions) -> dict[str, Any]:
        """The `url`, with any `params`, `headers` and `json`."""

    @abstractmethod
    def results(self, body: bytes) -> list[SearchResult]: ...

    async def search(self, query: str, options: SearchOptions, http: Http) -> SearchOutcome:
        reply = await http.request(
            seconds=self.seconds, pace=self.pace, is_final=_is_spent, **self.request(query, options)
        )
        self.check(reply)
        try:
            return SearchOutcome(tuple(self.results(reply.body)), self.name, self.cost())
        except (ValueError, LookupError, TypeError, AttributeError, SyntaxError):
            raise ServiceError("its reply could not be understood") from None

    def cost(self) -> float | None:
        return self.price

    def check(self, reply: Reply) -> None:
        """No part of a refusal is repeated, since some services echo the key."""
        if reply.status == 200:
            return
        if _is_spent(reply):
            raise QuotaError("its quota or credit is spent")
        if self._key and (reply.status == 401 or b"SUBSCRIPTION_TOKEN_INVALID" in reply.body):
            raise InputError(f"the key in {self.name.upper()}_API_KEY was refused")
        if reply.status == 429:
            raise ServiceError("its rate limit is reached")
        raise ServiceError(f"it answered {reply.status}")


def _is_spent(reply: Reply) -> bool:
    return reply.status in (402, 432, 433) or bool(_NO_CREDIT.search(reply.body))


def given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def result(url: Any, title: Any, snippet: Any = "", day: Any = None, **more: Any) -> SearchResult:
    """A result from fields that may be null or hold markup."""
    date = re.match(r"\d{4}(-\d\d){0,2}", str(day))
    return SearchResult(
        str(url or ""), _plain(title), _plain(snippet), published_at=date and date[0], **more
    )


def items(body: bytes, *path: str) -> list[dict[str, Any]]:
    data = json.loads(body)
    if data.get("error"):
        raise ServiceError("it reported an error")
    for key in path:
        data = data.get(key) or {}
    return [item for item in data if isinstance(item, dict)]


def _plain(text: Any) -> str:
    bare = re.sub(r"</?(?:b|i|em|strong|span|mark)\b[^>]*>", "", str(text or ""))
    return " ".join(html.unescape(bare).encode(errors="replace").decode().split())
