"""The web as one run sees it: searches and pages."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Self
from urllib.parse import unquote, urlsplit

from citewell.control.events import Events
from citewell.errors import ServiceError, UnreadableError
from citewell.evidence.sources import Document, Reading, Snapshot, SourceKind
from citewell.evidence.text import normalise
from citewell.store.cache import Cache
from citewell.store.snapshots import Snapshots
from citewell.web import github, youtube
from citewell.web.addresses import without_extras
from citewell.web.fetcher import Fetcher, is_wall
from citewell.web.http import Http
from citewell.web.limits import Limits, LocalLimits
from citewell.web.memory import Memory
from citewell.web.search import Provider, SearchOptions, SearchOutcome, SearchResult
from citewell.web.searcher import Searcher

if TYPE_CHECKING:
    from citewell.readers.pool import ReaderPool


class Web:
    """An async context manager. Runs that are given the same `limits` are paced together."""

    def __init__(
        self,
        *,
        providers: Sequence[Provider] = (),
        options: SearchOptions | None = None,
        cache: Cache,
        snapshots: Snapshots,
        pool: "ReaderPool",
        events: Events,
        environment: Mapping[str, str],
        limits: Limits | None = None,
        fresh: bool = False,
        allow_private: bool = False,
        page_mb: float = 25,
        fetch_seconds: float = 15,
        cache_seconds: float = 86_400,
    ) -> None:
        self.search_price = sum(provider.price for provider in providers)
        self._options = options or SearchOptions()
        self._pool = pool
        self._events = events
        self._environment = environment
        self._seconds = fetch_seconds
        # A page or refusal cached under one policy must not answer for another.
        self._policy = f"page/1 {allow_private} {page_mb:g}"
        self._http = Http(environment, limits or LocalLimits(), page_mb)
        self._memory = Memory(cache, snapshots, cache_seconds, fresh)
        self._fetcher = Fetcher(self._http, self._memory, fetch_seconds, allow_private)
        self._searcher = Searcher(providers, self._options, self._http, self._memory, events, {})

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._memory.aclose()
        await self._http.aclose()

    async def search(self, query: str) -> SearchOutcome:
        return await self._searcher.search(query)

    async def read(self, url: str, *, typed: bool) -> Reading:
        """Raises UnreadableError for a lasting failure, and ServiceError for a passing one."""
        url = without_extras(url)
        key = f"{self._policy} {typed} {url}"
        return await self._memory.once(
            key, lambda: self._memory.page(key, lambda: self._read(url, typed))
        )

    async def read_result(self, result: SearchResult) -> Reading | None:
        """The page, else its snippet as a weaker source, else None."""
        try:
            reading = await self._page_of(result)
        except (UnreadableError, ServiceError) as error:
            return self._snippet_of(result, str(error).rstrip("."))
        source = reading.source
        source = replace(
            source,
            title=result.title if result.title and source.title == source.uri else source.title,
            published_at=source.published_at or result.published_at,
            author=source.author or result.author,
        )
        if self._options.is_too_old(source.published_at):
            self._events.notice(f"Skipped {result.url}: it is from before {self._options.since}.")
            return None
        return Reading(source, reading.snapshot)

    async def _page_of(self, result: SearchResult) -> Reading:
        if result.content and result.content.strip():
            document = await self._pool.read_bytes(result.content.encode(), "page.md")
            if not is_wall(document):
                return _reading_of(result, document.snapshot, "web")
        return await self.read(result.url, typed=False)

    def _snippet_of(self, result: SearchResult, reason: str) -> Reading | None:
        text = normalise(" ".join(result.snippet.split()))
        snapshot = Snapshot(text, "snippet")
        if not text or is_wall(Document(snapshot)):
            self._events.notice(f"Skipped {result.url}: {reason}.")
            return None
        self._events.notice(f"Only a search snippet of {result.url} was used: {reason}.")
        source = _reading_of(result, snapshot, "snippet").source
        return Reading(replace(source, note=reason), snapshot)

    async def _read(self, url: str, typed: bool) -> Reading:
        if video := youtube.video_id(url):
            proxy = self._http.proxy_for(url)
            document = await youtube.transcript(video, self._environment, proxy, self._seconds)
        elif typed and (repository := github.repository(url)):
            document = await github.digest(repository, self._environment, self._http)
        else:
            document = await self._page(github.raw_address(url), typed)
        return Reading.of(document, url, "web")

    async def _page(self, url: str, typed: bool) -> Document:
        reply = await self._fetcher.fetch(url, typed)
        name = unquote(urlsplit(reply.url).path.rpartition("/")[2]) or "page"
        content_type = reply.headers.get("content-type", "")
        document = await self._pool.read_bytes(reply.body, name, content_type=content_type)
        if "html" in content_type and is_wall(document):
            raise UnreadableError("it shows a cookie wall, paywall or bot challenge")
        return document


def _reading_of(result: SearchResult, snapshot: Snapshot, kind: SourceKind) -> Reading:
    document = Document(snapshot, result.title, result.author, result.published_at)
    return Reading.of(document, without_extras(result.url), kind)
