"""General search engines."""

import json
import re
from collections.abc import Mapping
from datetime import date
from typing import Any

from citewell.errors import InputError, ServiceError
from citewell.web.addresses import is_on_site
from citewell.web.deadline import Deadline, in_own_thread
from citewell.web.http import Http, Reply, UnreachableError
from citewell.web.limits import Pace
from citewell.web.providers.service import Service, given, items, result
from citewell.web.search import SearchOptions, SearchOutcome, SearchResult, fit_query, with_sites


class _Engine(Service):
    """`listed_at` leads to the hits in a reply. `fields` are its names for what `result` takes."""

    listed_at: tuple[str, ...] = ("results",)
    fields: str

    def results(self, body: bytes) -> list[SearchResult]:
        return [result(*map(hit.get, self.fields.split())) for hit in items(body, *self.listed_at)]


class Tavily(_Engine):
    name, address, free_path = "tavily", "https://api.tavily.com", "/usage"
    variable, price = "TAVILY_API_KEY", 0.016
    fields = "url title content published_date raw_content"

    def request(self, query: str, options: SearchOptions) -> dict[str, Any]:
        body = given(
            query=fit_query(query, 400),
            max_results=min(options.results, 20),
            search_depth="advanced",
            include_raw_content="markdown",
            start_date=options.since and options.since.isoformat(),
            include_domains=options.sites[:300],
            exclude_domains=options.exclude_sites[:150],
        )
        return {"url": f"{self.address}/search", "json": body}


class Perplexity(_Engine):
    name, address = "perplexity", "https://api.perplexity.ai"
    variable, price = "PERPLEXITY_API_KEY", 0.005
    fields = "url title snippet date"

    def request(self, query: str, options: SearchOptions) -> dict[str, Any]:
        domains = options.sites or [f"-{site}" for site in options.exclude_sites]
        body = given(
            query=fit_query(query, 400),
            max_results=min(options.results, 20),
            search_domain_filter=domains[:20],
            search_after_date_filter=options.since and f"{options.since:%m/%d/%Y}",
            country=options.country,
        )
        return {"url": f"{self.address}/search", "json": body}


class Brave(_Engine):
    name, address = "brave", "https://api.search.brave.com"
    variable, price = "BRAVE_API_KEY", 0.005
    listed_at, fields = ("web", "results"), "url title description page_age"

    def headers(self) -> dict[str, str]:
        return {"X-Subscription-Token": self._key, "Accept": "application/json"}

    def request(self, query: str, options: SearchOptions) -> dict[str, Any]:
        params = given(
            q=with_sites(query, options, 400, 50),
            count=min(options.results * 2, 20),
            freshness=options.since and f"{options.since}to{date.today()}",
            country=options.country,
        )
        return {"url": f"{self.address}/res/v1/web/search", "params": params}


class Searxng(_Engine):
    name, address = "searxng", ""
    variable = address_variable = "SEARXNG_URL"
    fields = "url title content publishedDate"

    def request(self, query: str, options: SearchOptions) -> dict[str, Any]:
        # A word that starts with one of these would be a command to SearXNG.
        plain = " ".join(word.lstrip("!:<") for word in query.split())
        params = given(
            q=with_sites(plain, options, 400),
            format="json",
            time_range=options.period,
            language=options.language and f"{options.language}-{options.country}",
        )
        return {"url": f"{self.address.removesuffix('/search')}/search", "params": params}

    def check(self, reply: Reply) -> None:
        if reply.status in (401, 403):
            raise InputError(
                "the server in SEARXNG_URL refused: add json to search.formats in its settings.yml"
            )
        super().check(reply)

    def results(self, body: bytes) -> list[SearchResult]:
        found = super().results(body)
        if not found and json.loads(body).get("unresponsive_engines"):
            raise ServiceError("its engines did not answer, and are possibly blocked")
        return found


class Ddgs:
    name, address, price = "ddgs", "", 0.0
    # Left alone, it would wait for each of its engines in turn.
    seconds = 12.0

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._proxy = environment.get("DDGS_PROXY")

    async def search(self, query: str, options: SearchOptions, http: Http) -> SearchOutcome:
        proxy = self._proxy or http.proxy_for("https://duckduckgo.com")
        async with (
            http.limits.turn(self.name, Pace(at_once=2)),
            Deadline(self.seconds).running("it"),
        ):
            hits = await in_own_thread(lambda: self._scrape(query, options, proxy))
        found = (result(*map(hit.get, ("href", "title", "body"))) for hit in hits)
        # It always asks Grokipedia, which a language model wrote.
        written_by_people = (one for one in found if not is_on_site(one.url, "grokipedia.com"))
        return SearchOutcome(tuple(written_by_people), self.name)

    def _scrape(self, query: str, options: SearchOptions, proxy: str | None) -> Any:
        from ddgs import DDGS
        from ddgs.exceptions import DDGSException

        country = (options.country or "us").lower().replace("gb", "uk")
        try:
            return DDGS(proxy=proxy, timeout=4).text(
                with_sites(query, options, 400),
                region=f"{country}-{options.language or 'en'}",
                timelimit=options.period and options.period[0],
                max_results=options.results * 2,
            )
        except DDGSException as error:
            if re.search("(Connect|DNS)Error", str(error)):
                raise UnreachableError("could not connect to its engines") from None
            raise ServiceError("it found nothing, and is possibly blocked") from None
