"""Keyless works of reference: an encyclopedia and two indexes of papers."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from citewell.errors import ServiceError
from citewell.evidence.words import STOP_WORDS
from citewell.web.http import Http, Reply
from citewell.web.limits import Pace
from citewell.web.providers.service import Service, given, items, result
from citewell.web.search import SearchOptions, SearchOutcome, SearchResult, fit_query

_MOST_KEYWORDS = 12
_MOST_CHARACTERS = 250


def _keywords(query: str) -> list[str]:
    """These engines take punctuation and the words AND, OR and NOT as syntax."""
    found = [word.strip("-.'’") for word in re.findall(r"[^\s?*\"“”()\[\]|\\:,;!~？]+", query)]
    found = [word.lower() if word in ("AND", "OR", "NOT") else word for word in found if word]
    kept = [word for word in found if word.lower() not in STOP_WORDS] or found
    return fit_query(" ".join(dict.fromkeys(kept)), _MOST_CHARACTERS, _MOST_KEYWORDS).split()


class _AllWords(Service):
    """An engine that wants every word to match, which a natural question often fails."""

    async def search(self, query: str, options: SearchOptions, http: Http) -> SearchOutcome:
        keywords = _keywords(query)
        outcome = await super().search(" ".join(keywords), options, http)
        if outcome.results or len(keywords) < 2:
            return outcome
        return await super().search(" OR ".join(keywords), options, http)


class Wikipedia(_AllWords):
    name, address, pace = "wikipedia", "https://en.wikipedia.org", Pace(at_once=3)

    async def search(self, query: str, options: SearchOptions, http: Http) -> SearchOutcome:
        outcome = await super().search(query, options, http)
        articles = (replace(one, url=self._edition(options) + one.url) for one in outcome.results)
        return replace(outcome, results=tuple(articles))

    def request(self, query: str, options: SearchOptions) -> dict[str, Any]:
        params = given(action="query", format="json", formatversion=2, list="search")
        params.update(srsearch=query, srlimit=min(options.results, 500))
        return {"url": f"{self._edition(options)}/w/api.php", "params": params}

    def results(self, body: bytes) -> list[SearchResult]:
        """With paths for addresses, which `search` completes."""
        return [
            result(_article_path(hit["title"]), hit["title"], hit.get("snippet"))
            for hit in items(body, "query", "search")
        ]

    def _edition(self, options: SearchOptions) -> str:
        if self._moved_by:
            return self.address.removesuffix("/w/api.php")
        return f"https://{options.language or 'en'}.wikipedia.org"


def _article_path(title: str) -> str:
    return f"/wiki/{quote(title.replace(' ', '_'), safe='/(),:')}"


class Arxiv(Service):
    name, address, pace = "arxiv", "https://export.arxiv.org", Pace(at_once=1, gap=3)

    def request(self, query: str, options: SearchOptions) -> dict[str, Any]:
        terms = " OR ".join(f"all:{word}" for word in _keywords(query))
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
            paper = re.sub(r"^https?://arxiv\.org/abs/", "https://arxiv.org/pdf/", url)
            fields = (entry.findtext(f"{{*}}{name}") for name in ("title", "summary", "published"))
            authors = [name.text or "" for name in entry.iterfind("{*}author/{*}name")]
            found.append(replace(result(paper, *fields), author=_byline(authors)))
        return found


class OpenAlex(_AllWords):
    name, address = "openalex", "https://api.openalex.org"

    def request(self, query: str, options: SearchOptions) -> dict[str, Any]:
        params = given(
            search=query,
            per_page=min(options.results, 100),
            filter=options.since and f"from_publication_date:{options.since}",
        )
        return {"url": f"{self.address}/works", "params": params}

    def check(self, reply: Reply) -> None:
        """It answers a burst with 403 as well as with 429."""
        super().check(replace(reply, status=429) if reply.status == 403 else reply)

    def results(self, body: bytes) -> list[SearchResult]:
        return [_work(work) for work in items(body, "results")]


def _work(work: dict[str, Any]) -> SearchResult:
    index = work.get("abstract_inverted_index") or {}
    placed = sorted((place, word) for word, places in index.items() for place in places)
    abstract = " ".join(word for _, word in placed)
    free, primary = (work.get(name) or {} for name in ("best_oa_location", "primary_location"))
    url = (
        free.get("pdf_url") or primary.get("landing_page_url") or work.get("doi") or work.get("id")
    )
    day = work.get("publication_date") or work.get("publication_year")
    people = [
        (one.get("author") or {}).get("display_name") for one in work.get("authorships") or []
    ]
    author = _byline([name for name in people if name])
    return replace(result(url, work.get("display_name"), abstract, day), author=author)


def _byline(names: list[str]) -> str | None:
    return f"{names[0]} et al." if len(names) > 2 else " and ".join(names) or None
