"""Every source of one audit: read once, numbered once, and stored with the run."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import replace

from citewell.control.events import Events
from citewell.errors import CitewellError, InputError, ServiceError, UnreadableError
from citewell.evidence.sources import Reading, Source, is_address
from citewell.loop.journal import Journal
from citewell.recipes.audit.draft import Citation, Draft
from citewell.recipes.audit.own_files import OwnFiles
from citewell.web.addresses import page_key, without_extras
from citewell.web.client import Web

_NOT_FETCHED = "fetching is turned off"
_NOT_GIVEN = "it is a local file, which is read only if it is given with --source"
_NO_ADDRESS = "its entry gives no address; give a copy with --source"
_NOT_CITED = "it is listed, but no claim cites it"


class Shelf:
    """A source that was not read has no `sha256`, and its `note` says why.

    `addresses` are the pages that the user gave as sources. With no `web`, nothing is fetched.
    """

    def __init__(
        self,
        files: OwnFiles,
        addresses: Sequence[str],
        web: Web | None,
        journal: Journal,
        events: Events,
    ) -> None:
        self._files = files
        self._given = {page_key(url): Citation(address=without_extras(url)) for url in addresses}
        self._web = web
        self._journal = journal
        self._events = events
        self._sources: dict[str, Source] = {}
        self._keys: dict[Citation, str] = {}
        # Why pages that the user gave could not be read.
        self._failures: list[CitewellError] = []

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(self._sources.values())

    @property
    def has_given(self) -> bool:
        return bool(self._files or self._given)

    @property
    def has_text(self) -> bool:
        return bool(self._files) or any(source.sha256 for source in self._sources.values())

    async def fill(self, draft: Draft) -> None:
        """Sources are numbered in the order of the report's own list."""
        cited = [*dict.fromkeys(_citations(draft)), *self._given.values()]
        for citation in dict.fromkeys((*draft.listed, *cited)):
            await self._enter(citation)
        wanted = {self._keys[citation] for citation in cited}
        pages = [key for key, s in self._sources.items() if is_address(s.uri) and key in wanted]
        for key in self._sources.keys() - wanted:
            self._sources[key] = replace(self._sources[key], note=_NOT_CITED)
        if self._web:
            await self._fetch_all(self._web, pages)
        if self._failures and not self.has_text:
            raise self._failures[0]
        for failure in self._failures:
            self._events.notice(str(failure))

    def source(self, citation: Citation) -> Source:
        return self._sources[self._keys[citation]]

    def readings(self, sources: Iterable[Source]) -> list[Reading]:
        return [self._journal.reading(source) for source in sources if source.sha256]

    async def given_for(self, claim: str) -> list[Source]:
        """Those of the user's own sources that may bear on a claim."""
        readings = await asyncio.to_thread(self._files.bearing_on, claim)
        keys = [await self._enter_file(reading) for reading in readings]
        return [self._sources[key] for key in (*keys, *self._given)]

    async def _enter(self, citation: Citation) -> None:
        address = citation.address
        if is_address(address):
            key, note = page_key(address), _NOT_FETCHED
            # Only the user's own spelling of an address is trusted.
            address = self._given.get(key, citation).address
        elif address and (reading := await asyncio.to_thread(self._files.cited_as, address)):
            self._keys[citation] = await self._enter_file(reading)
            return
        else:
            key, note = address or citation.title, _NOT_GIVEN if address else _NO_ADDRESS
        self._keys[citation] = key
        self._add(
            key,
            Source(
                uri=address or citation.title,
                title=citation.title or address,
                kind="web" if is_address(address) else "file",
                note=note,
            ),
        )

    async def _enter_file(self, reading: Reading) -> str:
        if reading.source.uri not in self._sources:
            await self._journal.keep([reading])
            self._add(reading.source.uri, reading.source)
        return reading.source.uri

    def _add(self, key: str, source: Source) -> None:
        self._sources.setdefault(key, replace(source, id=f"S{len(self._sources) + 1}"))

    async def _fetch_all(self, web: Web, keys: list[str]) -> None:
        done = 0

        async def fetch(key: str) -> None:
            nonlocal done
            self._sources[key] = await self._fetch(web, self._sources[key], key in self._given)
            done += 1
            self._events.progress("Reading the sources", done, len(keys))

        await asyncio.gather(*map(fetch, keys))

    async def _fetch(self, web: Web, entry: Source, typed: bool) -> Source:
        """A failure is no finished step, so a run that is resumed tries again."""

        async def read() -> Source:
            reading = await web.read(entry.uri, typed=typed)
            await self._journal.keep([reading])
            source = reading.source
            title = entry.title if source.title == source.uri else source.title
            return replace(source, id=entry.id, uri=entry.uri, title=title)

        try:
            return await self._journal.step("read", entry, Source, read)
        except (UnreadableError, ServiceError) as error:
            reason = str(error).rstrip(".")
            if typed:
                kind = ServiceError if isinstance(error, ServiceError) else InputError
                self._failures.append(kind(f"Cannot read {entry.uri}: {reason}."))
            return replace(entry, note=reason)


def _citations(draft: Draft) -> Iterable[Citation]:
    # Sentences that one list covers share its tuple, which is read once.
    shared = {id(statement.citations): statement.citations for statement in draft.statements()}
    return (one for citations in shared.values() for one in citations if not one.leads_nowhere)
