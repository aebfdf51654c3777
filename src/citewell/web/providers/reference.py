"""Keyless works of reference: an encyclopedia and two indexes of papers."""

import re
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from citewell.errors import ServiceError
from citewell.evidence.words import STOP_WORDS
from citewell.web.limits import Pace
from citewell.web.providers.service import Service, given, items, result
from citewell.web.search import SearchOptions, SearchResult, shorten


def _keywords(query: str) -> list[str]:
    """These engines want every word to match, and take punctuation as syntax."""
    found = re.findall(r"[^\s?*\"()|:,;!~]+", query)
    return [word for word in found if word.lower() not in STOP_WORDS] or found


class Wikipedia(Service):
    name, address, pace = "wikipedia", "https://en.wikipedia.org", Pace(at_once=3)

    def request(self, query: str, options: SearchOptions) -> dict[str, Any]:
        params = given(action="query", format="json", formatversion=2, list="search")
        params.update(srsearch=shorten(" ".join(_keywords(query)), 300), srlimit=options.results)
        return {"url": f"{self.address}/w/api.php", "params": params}

    def results(self, body: bytes) -> list[SearchResult]:
        return [
            result(self._article(hit["title"]), hit["title"], hit.get("snippet"))
            for hit in items(body, "query", "search")
        ]

    def _article(self, title: str) -> str:
        return f"{self.address}/wiki/{quote(title.replace(' ', '_'), safe='/(),:')}"


class Arxiv(Service):
    name, address, pace = "arxiv", "https://export.arxiv.org", Pace(at_once=1, gap=3)

    def request(self, query: str, options: SearchOptions) -> dict[str, Any]:
        terms = " OR ".join(f"all:{word}" for word in _keywords(query)[:12])
        if options.since:
            terms = f"({terms}) AND submittedDate:[{options.since:%Y%m%d}0000 TO 299912312359]"
        params = given(search_query=terms, max_results=options.results, sortBy="relevance")
        return {"url": f"{self.address}/api/query", "params": params}

    def results(self, body: bytes) -> list[SearchResult]:
        found = []
        for entry in ElementTree.fromstring(body).iterfind("{*}entry"):
            url = entry.findtext("{*}id", "")
            if "/api/errors" in url:
                raise ServiceError("it refused the query")
            fields = (entry.findtext(f"{{*}}{name}") for name in ("title", "summary", "published"))
            author = entry.findtext("{*}author/{*}name")
            found.append(result(url.replace("/abs/", "/pdf/"), *fields, author=author))
        return found


class OpenAlex(Service):
    name, address = "openalex", "https://api.openalex.org"

    def request(self, query: str, options: SearchOptions) -> dict[str, Any]:
        params = given(
            search=shorten(" ".join(_keywords(query)), 400),
            per_page=min(options.results, 100),
            filter=options.since and f"from_publication_date:{options.since}",
        )
        # In a header, the key stays out of the HTTP library's log of addresses.
        headers = given(Authorization=self._key and f"Bearer {self._key}")
        return {"url": f"{self.address}/works", "params": params, "headers": headers}

    def results(self, body: bytes) -> list[SearchResult]:
        return [_work(work) for work in items(body, "results")]


def _work(work: dict[str, Any]) -> SearchResult:
    index = work.get("abstract_inverted_index") or {}
    placed = sorted((place, word) for word, places in index.items() for place in places)
    url = (work.get("best_oa_location") or {}).get("pdf_url") or work.get("doi") or work.get("id")
    day = work.get("publication_date") or work.get("publication_year")
    return result(url, work.get("display_name"), " ".join(word for _, word in placed), day)
