"""The built-in tools. What each reads goes on the shelf before a model sees it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewell.api.sources import open_sources, ranked, search_and_read, search_each
from citewell.assistant.outbound import Outbound
from citewell.assistant.quoting import best_part, fitting, joined, statements
from citewell.assistant.shelf import Shelf
from citewell.assistant.sums import calculation
from citewell.assistant.tools import RefusedError, Result, as_data
from citewell.errors import InputError
from citewell.evidence.report import Search, Usage
from citewell.evidence.sources import Reading
from citewell.evidence.words import terms
from citewell.loop.findings import Query
from citewell.loop.gather import Searcher
from citewell.loop.searchers import PageSearcher
from citewell.parts import Parts
from citewell.web.client import Web
from citewell.web.weather import current_weather

_CANDIDATES = 20
_MOST_PASSAGES = 8


@dataclass(frozen=True)
class Reach:
    """`characters` is the most that the model gets of one page."""

    sources: tuple[str, ...]
    uses_web: bool
    pages: int
    characters: int


@dataclass(frozen=True)
class BuiltIn:
    reach: Reach
    shelf: Shelf
    outbound: Outbound
    web: Web
    parts: Parts

    async def search_web(self, query: str) -> Result:
        sent = self.outbound.query(query)
        outcome, pages = await search_and_read(sent, self.web)
        readings = await self.shelf.add(pages)
        read = await asyncio.to_thread(self._pages, readings, query)
        ids = tuple(source.id for source in read.sources)
        remark = ""
        if terms(sent) != terms(query):
            remark = f"To keep private words off the web, only this was searched: {sent}"
            self.parts.events.notice(remark)
        return Result(
            f"{remark}\n{read.text}".strip(),
            read.sources,
            passages=read.passages,
            searches=[Search(1, sent, "", outcome.provider, ids)],
            usage=Usage(cost_usd=outcome.cost_usd),
        )

    async def fetch(self, url: str, looking_for: str) -> Result:
        address, typed = self.outbound.address(url)
        if not (typed or self.reach.uses_web):
            raise RefusedError("without --web, only an address that the user gives is fetched")
        reading = await self.web.read(address, typed=typed)
        # What the user names may be on an intranet.
        readings = await self.shelf.add([reading], private=typed)
        return await asyncio.to_thread(self._pages, readings, looking_for)

    async def search_files(self, query: str) -> Result:
        searchers, _ = await open_sources(self.reach.sources, _CANDIDATES, self.web, self.parts)
        return await self._search(query, searchers, "files")

    async def recall(self, query: str) -> Result:
        searcher = await asyncio.to_thread(lambda: PageSearcher(self.shelf.current(), _CANDIDATES))
        return await self._search(query, [searcher], "thread")

    async def weather(self, city: str) -> Result:
        settings, place = self.parts.settings, self.outbound.place(city)
        reading = await current_weather(place, settings.environment, settings.fetch_seconds)
        return await self._whole(reading)

    async def calculate(self, expression: str) -> Result:
        try:
            reading = calculation(expression.rstrip("= "))
        except InputError as error:
            raise RefusedError(str(error)[0].lower() + str(error)[1:]) from None
        return await self._whole(reading)

    async def _whole(self, reading: Reading) -> Result:
        [kept] = await self.shelf.add([reading])
        text = kept.snapshot.text.removeprefix(f"# {kept.source.title}").strip()
        return Result(as_data([(kept.source, text)]), [kept.source], statements(kept))

    def _pages(self, readings: Sequence[Reading], query: str) -> Result:
        size = self.reach.characters
        best = {reading.source: best_part(reading, query, size) for reading in readings}
        text = as_data((source, joined(passages)[:size]) for source, passages in best.items())
        return Result(text, list(best), passages=[p for some in best.values() for p in some])

    async def _search(self, query: str, searchers: Sequence[Searcher], provider: str) -> Result:
        results, by_uri = await search_each(Query(query, ""), searchers)
        passages = [passage for result in results for passage in result.passages]
        in_rank = [passage for _, passage in await ranked(query, passages, None, self.parts)]
        best = fitting(in_rank[:_MOST_PASSAGES], self.reach.pages * self.reach.characters)
        readings = [by_uri[uri] for uri in dict.fromkeys(p.source.uri for p in best)]
        if provider == "files":
            readings = await self.shelf.add(readings, private=True)
        sources = {reading.source.uri: reading.source for reading in readings}
        best = [replace(passage, source=sources[passage.source.uri]) for passage in best]
        in_order = sorted(best, key=lambda passage: passage.start)
        texts = [(s, joined(p for p in in_order if p.source is s)) for s in sources.values()]
        search = Search(1, query, "", provider, tuple(s.id for s in sources.values()))
        return Result(as_data(texts), list(sources.values()), passages=best, searches=[search])
