"""The web search of model vendors. What the model writes is dropped: only its leads count."""

import json
from collections.abc import Mapping
from typing import Any

from citewell.errors import ServiceError
from citewell.web.providers.service import Service, given, items, result
from citewell.web.search import SearchOptions, SearchResult, fit_query

_SEARCH_PRICE = 0.01


class Hosted(Service):
    model: str
    price, seconds = 0.03, 60.0

    def __init__(self, environment: Mapping[str, str]) -> None:
        super().__init__(environment)
        self.model = environment.get(f"CITEWELL_{self.name.upper()}_SEARCH_MODEL") or self.model

    def cost(self, body: bytes) -> float | None:
        """The search and the model's tokens, or None if the price of those is unknown."""
        import genai_prices

        try:
            usage = json.loads(body)["usage"]
            tokens = genai_prices.Usage(
                input_tokens=usage["input_tokens"], output_tokens=usage["output_tokens"]
            )
            price = genai_prices.calc_price(tokens, self.model, provider_id=self.name)
        except (LookupError, TypeError, ValueError):
            return None
        return _SEARCH_PRICE + float(price.total_price)


def _prompt(query: str, options: SearchOptions) -> str:
    since = f" published since {options.since}" if options.since else ""
    topic = fit_query(query, 1000)
    return f"Search the web once for pages{since} on this, and cite them briefly: {topic}"


def _location(options: SearchOptions) -> dict[str, str] | None:
    return {"type": "approximate", "country": options.country} if options.country else None


class Anthropic(Hosted):
    name, address, model = "anthropic", "https://api.anthropic.com", "claude-haiku-5-5"
    variable, address_variable = "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"
    free_path = "/v1/models"

    def __init__(self, environment: Mapping[str, str]) -> None:
        super().__init__(environment)
        self.address = self.address.removesuffix("/v1")

    def headers(self) -> dict[str, str]:
        return {"x-api-key": self._key, "anthropic-version": "2023-06-01"}

    def request(self, query: str, options: SearchOptions) -> dict[str, Any]:
        tool = given(type="web_search_20250305", name="web_search", max_uses=1)
        # It refuses the two lists together.
        sites = given(allowed_domains=options.sites) or given(blocked_domains=options.exclude_sites)
        tool |= sites | given(user_location=_location(options))
        messages = [{"role": "user", "content": _prompt(query, options)}]
        body = given(model=self.model, max_tokens=1024, messages=messages, tools=[tool])
        return {"url": f"{self.address}/v1/messages", "json": body}

    def results(self, body: bytes) -> list[SearchResult]:
        blocks = items(body, "content")
        citations = [cited for block in blocks for cited in block.get("citations") or []]
        excerpts = {cited.get("url"): cited.get("cited_text") for cited in citations}
        found = []
        for block in blocks:
            if block.get("type") == "web_search_tool_result":
                if isinstance(block["content"], dict):
                    raise ServiceError("its search tool failed")
                for hit in block["content"]:
                    url = hit.get("url")
                    found.append(
                        result(url, hit.get("title"), excerpts.get(url), hit.get("page_age"))
                    )
        return found


class OpenAI(Hosted):
    name, address, model = "openai", "https://api.openai.com/v1", "gpt-6-luna"
    variable, address_variable = "OPENAI_API_KEY", "OPENAI_BASE_URL"
    free_path = "/models"

    def request(self, query: str, options: SearchOptions) -> dict[str, Any]:
        filters = given(allowed_domains=options.sites)
        tool = given(type="web_search", filters=filters, user_location=_location(options))
        body = given(model=self.model, input=_prompt(query, options), tools=[tool])
        body.update(max_tool_calls=1, include=["web_search_call.action.sources"])
        return {"url": f"{self.address}/responses", "json": body}

    def results(self, body: bytes) -> list[SearchResult]:
        cited: list[dict[str, Any]] = []
        consulted: list[dict[str, Any]] = []
        for item in items(body, "output"):
            consulted += (item.get("action") or {}).get("sources") or []
            for part in item.get("content") or []:
                cited += part.get("annotations") or []
        return [result(hit.get("url"), hit.get("title")) for hit in cited + consulted]
