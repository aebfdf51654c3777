"""The web search of model vendors. What the model writes is dropped: only its leads count."""

from collections.abc import Mapping
from typing import Any

from citewell.errors import ServiceError
from citewell.web.providers.service import Service, given, items, result
from citewell.web.search import SearchOptions, SearchResult


class Hosted(Service):
    model: str
    price, seconds = 0.05, 60.0

    def __init__(self, environment: Mapping[str, str]) -> None:
        super().__init__(environment)
        self.model = environment.get(f"CITEWELL_{self.name.upper()}_SEARCH_MODEL") or self.model

    def cost(self) -> None:
        """Unknown, since the model's tokens are billed on top of the search."""


def _prompt(query: str, options: SearchOptions) -> str:
    since = f" published since {options.since}" if options.since else ""
    return f"Search the web once for pages{since} on this, and cite them briefly: {query}"


def _location(options: SearchOptions) -> dict[str, str] | None:
    return {"type": "approximate", "country": options.country} if options.country else None


class Anthropic(Hosted):
    name, address, model = "anthropic", "https://api.anthropic.com", "claude-haiku-4-5"
    variable, address_variable = "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"

    def request(self, query: str, options: SearchOptions) -> dict[str, Any]:
        tool = given(type="web_search_20250305", name="web_search", max_uses=1)
        tool |= given(allowed_domains=options.sites, user_location=_location(options))
        messages = [{"role": "user", "content": _prompt(query, options)}]
        return {
            "url": f"{self.address.removesuffix('/v1')}/v1/messages",
            "headers": {"x-api-key": self._key, "anthropic-version": "2023-06-01"},
            "json": given(model=self.model, max_tokens=512, messages=messages, tools=[tool]),
        }

    def results(self, body: bytes) -> list[SearchResult]:
        found = []
        for block in items(body, "content"):
            if block.get("type") == "web_search_tool_result":
                if isinstance(block["content"], dict):
                    raise ServiceError("its search tool failed")
                found += [result(hit.get("url"), hit.get("title")) for hit in block["content"]]
        return found


class OpenAI(Hosted):
    name, address, model = "openai", "https://api.openai.com/v1", "gpt-5-mini"
    variable, address_variable = "OPENAI_API_KEY", "OPENAI_BASE_URL"

    def request(self, query: str, options: SearchOptions) -> dict[str, Any]:
        filters = given(allowed_domains=options.sites)
        tool = given(type="web_search", filters=filters, user_location=_location(options))
        body = given(model=self.model, input=_prompt(query, options), tools=[tool])
        body.update(max_tool_calls=1, include=["web_search_call.action.sources"])
        headers = {"Authorization": f"Bearer {self._key}"}
        return {"url": f"{self.address}/responses", "headers": headers, "json": body}

    def results(self, body: bytes) -> list[SearchResult]:
        cited: list[dict[str, Any]] = []
        consulted: list[dict[str, Any]] = []
        for item in items(body, "output"):
            consulted += (item.get("action") or {}).get("sources") or []
            for part in item.get("content") or []:
                cited += part.get("annotations") or []
        return [result(hit.get("url"), hit.get("title")) for hit in cited + consulted]
