"""The web as one run sees it: searches and pages."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Self
from urllib.parse import unquote, urlsplit

from citewell.control.events import Events
from citewell.errors import ServiceError, UnreadableError
from citewell.evidence.sources import Document, Reading, Snapshot, SourceKind
from citewell.evidence.text import normalise, sha256
from citewell.store.cache import Cache
from citewell.store.snapshots import Snapshots
from citewell.web import youtube
from citewell.web.addresses import without_extras
from citewell.web.fetcher import Fetcher
from citewell.web.github import GitHub, Repository, raw_address, repository
from citewell.web.http import Http, TooLargeError
from citewell.web.limits import Limits, LocalLimits
from citewell.web.memory import Memory
from citewell.web.search import Provider, SearchOptions, SearchOutcome, SearchResult
from citewell.web.searcher import Searcher
from citewell.web.walls import is_wall

if TYPE_CHECKING:
    from citewell.readers.pool import ReaderPool

_WALL = "it shows a cookie wall, paywall, bot challenge or error page"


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
        trusts_typed: bool = True,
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
        self._trusts_typed = trusts_typed
        self._policy = f"page/1 {allow_private} {page_mb:g}"
        self._http = Http(environment, limits or LocalLimits(), page_mb)
        self._memory = Memory(cache, snapshots, cache_seconds, fresh)
        self._fetcher = Fetcher(self._http, self._memory, fetch_seconds, allow_private)
        self._searcher = Searcher(providers, self._options, self._http, self._memory, events)
        self._github = GitHub(environment, self._http, pool, fetch_seconds)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._memory.aclose()
        await self._http.aclose()

    async def search(self, query: str) -> SearchOutcome:
        self._pool.warm()
        return await self._searcher.search(query)

    async def read(self, url: str, *, typed: bool) -> Reading:
        """Raises UnreadableError for a lasting failure, and ServiceError for a passing one."""
        typed = typed and self._trusts_typed
        url = without_extras(url)
        return await self._once(
            f"{self._policy} {typed} {url}", partial(self._read, url, typed), typed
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

    async def _once(self, key: str, read: Callable[[], Awaitable[Reading]], typed: bool) -> Reading:
        return await self._memory.once(key, lambda: self._memory.page(key, read, typed))

    async def _page_of(self, result: SearchResult) -> Reading:
        """A provider's own copy of the page saves a fetch, but a video needs its timestamps."""
        if result.content and not youtube.video_id(result.url):
            key = f"copy/1 {result.url} {sha256(result.content)}"
            with suppress(UnreadableError):
                return await self._once(key, partial(self._read_copy, result), typed=False)
        return await self.read(result.url, typed=False)

    async def _read_copy(self, result: SearchResult) -> Reading:
        document = await self._pool.read_bytes((result.content or "").encode(), "page.md")
        if is_wall(replace(document, title=result.title)):
            raise UnreadableError(_WALL)
        return _reading_of(result, document.snapshot, "web")

    def _snippet_of(self, result: SearchResult, reason: str) -> Reading | None:
        """A video's snippet is its blurb, not what is said in it."""
        snapshot = Snapshot(normalise(" ".join(result.snippet.split())), "snippet")
        is_useless = not snapshot.text or is_wall(Document(snapshot, result.title))
        if is_useless or youtube.video_id(result.url):
            self._events.notice(f"Skipped {result.url}: {reason}.")
            return None
        self._events.notice(f"Only a search snippet of {result.url} was used: {reason}.")
        source = _reading_of(result, snapshot, "snippet").source
        return Reading(replace(source, note=reason), snapshot)

    async def _read(self, url: str, typed: bool) -> Reading:
        document = None
        if video := youtube.video_id(url):
            proxy = self._http.proxy_for("https://www.youtube.com")
            document = await youtube.transcript(video, self._environment, proxy, self._seconds)
        elif place := repository(url):
            document = await self._repository(place, typed)
        return Reading.of(document or await self._page(raw_address(url), typed), url, "web")

    async def _repository(self, place: Repository, typed: bool) -> Document | None:
        """One that was found is read as its README, and if that fails, as a page like any other."""
        if not typed:
            with suppress(UnreadableError, ServiceError):
                return await self._github.readme(place, as_user=False)
            return None
        try:
            return await self._github.digest(place)
        except TooLargeError as error:
            self._events.notice(f"Only the README of {place.name} was read: {error}.")
            return await self._github.readme(place, as_user=True)

    async def _page(self, url: str, typed: bool) -> Document:
        reply = await self._fetcher.fetch(url, typed)
        name = unquote(urlsplit(reply.url).path.rpartition("/")[2]) or "page"
        content_type = reply.headers.get("content-type", "")
        document = await self._pool.read_bytes(reply.body, name, content_type=content_type)
        if (document.snapshot.reader == "html" or "html" in content_type) and is_wall(document):
            raise UnreadableError(_WALL)
        return document


def _reading_of(result: SearchResult, snapshot: Snapshot, kind: SourceKind) -> Reading:
    document = Document(snapshot, result.title, result.author, result.published_at)
    return Reading.of(document, without_extras(result.url), kind)
