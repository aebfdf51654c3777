"""General search engines."""

import asyncio
import json
from collections.abc import Mapping
from datetime import date
from typing import Any

from citewell.errors import InputError, ServiceError
from citewell.web.http import Http, Reply
from citewell.web.limits import Pace
from citewell.web.providers.service import Service, given, items, result
from citewell.web.search import SearchOptions, SearchOutcome, SearchResult, shorten, with_sites


class Tavily(Service):
    name, address, variable, price = "tavily", "https://api.tavily.com", "TAVILY_API_KEY", 0.016

    def request(self, query: str, options: SearchOptions) -> dict[str, Any]:
        body = given(
            query=shorten(query, 400),
            max_results=min(options.results, 20),
            search_depth="advanced",
            include_raw_content="markdown",
            time_range=options.period,
            include_domains=options.sites,
            exclude_domains=options.exclude_sites,
        )
        headers = {"Authorization": f"Bearer {self._key}"}
        return {"url": f"{self.address}/search", "headers": headers, "json": body}

    def results(self, body: bytes) -> list[SearchResult]:
        fields = ("url", "title", "content", "published_date")
        return [
            result(*map(hit.get, fields), content=hit.get("raw_content"))
            for hit in items(body, "results")
        ]


class Perplexity(Service):
    name, address = "perplexity", "https://api.perplexity.ai"
    variable, price = "PERPLEXITY_API_KEY", 0.005

    def request(self, query: str, options: SearchOptions) -> dict[str, Any]:
        domains = options.sites or [f"-{site}" for site in options.exclude_sites]
        body = given(
            query=query,
            max_results=min(options.results, 20),
            search_domain_filter=domains[:20],
            search_recency_filter=options.period,
            country=options.country,
        )
        headers = {"Authorization": f"Bearer {self._key}"}
        return {"url": f"{self.address}/search", "headers": headers, "json": body}

    def results(self, body: bytes) -> list[SearchResult]:
        fields = ("url", "title", "snippet", "date")
        return [result(*map(hit.get, fields)) for hit in items(body, "results")]


class Brave(Service):
    name, address = "brave", "https://api.search.brave.com"
    variable, price = "BRAVE_API_KEY", 0.005

    def request(self, query: str, options: SearchOptions) -> dict[str, Any]:
        params = given(
            q=with_sites(query, options, 400, 50),
            count=min(options.results * 2, 20),
            freshness=options.since and f"{options.since}to{date.today()}",
            country=options.country,
        )
        headers = {"X-Subscription-Token": self._key, "Accept": "application/json"}
        return {"url": f"{self.address}/res/v1/web/search", "headers": headers, "params": params}

    def results(self, body: bytes) -> list[SearchResult]:
        fields = ("url", "title", "description", "page_age")
        return [result(*map(hit.get, fields)) for hit in items(body, "web", "results")]


class Searxng(Service):
    name, address = "searxng", ""
    variable = address_variable = "SEARXNG_URL"

    def request(self, query: str, options: SearchOptions) -> dict[str, Any]:
        # A word that starts with "!" or ":" would be a command to SearXNG.
        plain = " ".join(word.lstrip("!:") for word in query.split())
        params = given(
            q=with_sites(plain, options, 400),
            format="json",
            time_range=options.period,
            language=options.language and f"{options.language}-{options.country}",
        )
        return {"url": f"{self.address.removesuffix('/search')}/search", "params": params}

    def check(self, reply: Reply) -> None:
        if reply.status in (401, 403):
            raise InputError("SEARXNG_URL refused: is json among search.formats in settings.yml?")
        super().check(reply)

    def results(self, body: bytes) -> list[SearchResult]:
        hits = items(body, "results")
        if not hits and json.loads(body).get("unresponsive_engines"):
            raise ServiceError("its engines did not answer, and are possibly blocked")
        return [result(*map(hit.get, ("url", "title", "content", "publishedDate"))) for hit in hits]


class Ddgs:
    name, address, price = "ddgs", "", 0.0

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._proxy = environment.get("DDGS_PROXY")

    async def search(self, query: str, options: SearchOptions, http: Http) -> SearchOutcome:
        proxy = self._proxy or http.proxy_for("https://duckduckgo.com")
        async with http.limits.turn(self.name, Pace(at_once=2)):
            hits = await asyncio.to_thread(self._scrape, query, options, proxy)
        found = (result(*map(hit.get, ("href", "title", "body"))) for hit in hits)
        return SearchOutcome(tuple(found), self.name)

    def _scrape(self, query: str, options: SearchOptions, proxy: str | None) -> Any:
        from ddgs import DDGS
        from ddgs.exceptions import DDGSException

        try:
            return DDGS(proxy=proxy, timeout=5).text(
                with_sites(query, options, 400),
                region=f"{options.country or 'us'}-{options.language or 'en'}".lower(),
                timelimit=options.period and options.period[0],
                max_results=options.results * 2,
            )
        except DDGSException:
            raise ServiceError("it found nothing, and is possibly blocked") from None
