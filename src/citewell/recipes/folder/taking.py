"""Takes in the links and files that the guideline mentions, side by side."""

import asyncio
from dataclasses import dataclass

from citewell.control.events import Events
from citewell.corpus.walk import list_files
from citewell.errors import InputError, ServiceError, UnreadableError
from citewell.evidence.report import is_signed
from citewell.evidence.sources import Reading, Source
from citewell.loop.journal import Journal
from citewell.readers.pool import ReaderPool
from citewell.recipes.folder.mentions import Mentions
from citewell.recipes.folder.state import State
from citewell.recipes.folder.workspace import Workspace
from citewell.web.client import Web


@dataclass(frozen=True)
class Taker:
    workspace: Workspace
    state: State
    web: Web
    readers: ReaderPool
    journal: Journal
    events: Events

    async def take(self, mentions: Mentions) -> int:
        """Reads what is new, has changed or failed before. Returns how many of those were read."""
        state, names = self.state, [*mentions.links, *mentions.files]
        known = {source.id for source in state.findings.sources}
        stamps = {name: self._stamp(name) for name in mentions.files}
        numbers = state.mentioned
        state.mentioned = {name: numbers[name] for name in names if numbers.get(name) in known}
        state.unread = dict(mentions.refused)
        due = [n for n in names if n not in state.mentioned or stamps.get(n) != state.stamps.get(n)]
        if due:
            self.events.emit("status", f"Reading {len(due)} of the guideline's links and files")
        outcomes = await asyncio.gather(*(self._read(name, name in stamps) for name in due))
        for name, outcome in zip(due, outcomes, strict=True):
            if isinstance(outcome, str):
                state.mentioned.pop(name, None)
                state.unread[name] = outcome
                continue
            source = await self._enter(outcome, numbers.get(name))
            state.mentioned[name] = source.id
            self.events.emit("source", f"[{source.id}] {source.title}", name)
        state.stamps = stamps
        for notice in unread_notices(state):
            self.events.notice(notice)
        return sum(isinstance(outcome, Reading) for outcome in outcomes)

    async def read_again(self, source: Source) -> bool:
        """Fetches a page that a search found. Returns whether that worked."""
        try:
            await self._enter(await self.web.read(source.uri, typed=False), source.id)
        except (UnreadableError, ServiceError):
            return False
        return True

    async def recover(self) -> None:
        """Gives the run the text of every source: the store may be new, or the old run deleted."""
        lost = []
        for source in self.state.findings.sources:
            try:
                await self.journal.keep([self.journal.reading(source)])
            except InputError:
                lost.append(source)
        found = self.state.found - set(self.state.mentioned.values())
        pages = [source for source in lost if source.id in found]
        outcomes = await asyncio.gather(*map(self.read_again, pages))
        for source, worked in zip(pages, outcomes, strict=True):
            if not worked:
                self.events.notice(f"{source.id} is left out: {source.uri} cannot be read again.")
        for source in lost:
            if source not in pages or not outcomes[pages.index(source)]:
                self.state.forget(source.id)

    async def _enter(self, reading: Reading, source_id: str | None) -> Source:
        await self.journal.keep([reading])
        return self.state.enter(reading.source, source_id)

    async def _read(self, name: str, is_file: bool) -> Reading | str:
        """The source, or why it cannot be had."""
        path = self.workspace.root / name
        try:
            if not is_file:
                return await self.web.read(name, typed=True)
            document = await self.readers.read_file(path)
        except (UnreadableError, ServiceError) as error:
            return str(error).rstrip(".")
        if is_signed(document.snapshot.text):
            return "it is a report that Citewell made, not evidence"
        return Reading.of(document, str(path), "file", path.stem)

    def _stamp(self, name: str) -> str:
        path = self.workspace.root / name
        return f"{path} {list_files(path, self.events).get(str(path))}"


def unread_notices(state: State) -> tuple[str, ...]:
    return tuple(
        f"The guideline mentions {name}, which was not read: {reason}."
        for name, reason in state.unread.items()
    )
