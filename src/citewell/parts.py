"""Builds the parts of a run from the settings. What is costly stays loaded between runs."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from citewell.control.events import Events
from citewell.corpus.corpus import Corpus
from citewell.corpus.folder import Folder, Folders
from citewell.corpus.intake import Intake
from citewell.evidence.codec import to_json
from citewell.inference.embedder import Embedder, load_embedder
from citewell.inference.hub import ModelUnavailableError
from citewell.inference.reranker import Reranker, load_reranker
from citewell.jobs.runner import current_run
from citewell.readers.limits import ReadLimits
from citewell.readers.pool import ReaderPool
from citewell.settings import Settings
from citewell.store import Store, open_store
from citewell.store.cache import Cache
from citewell.store.runs import Origin, Run
from citewell.store.turns import Turns
from citewell.web.client import Web
from citewell.web.limits import Limits, LocalLimits
from citewell.web.search import Provider, SearchOptions
from citewell.web.shared_limits import SharedLimits

if TYPE_CHECKING:
    from citewell.checks.checker import Checker

Model = TypeVar("Model")

_WEB_LIMITS = LocalLimits()
_reader_pool = cache(ReaderPool)


@cache
def _loader(model: str) -> ThreadPoolExecutor:
    """Runs that start together wait for one copy, and take no thread that other work needs."""
    return ThreadPoolExecutor(1, thread_name_prefix="loader")


@lru_cache(maxsize=4)
def _home(path: Path, database_url: str | None) -> tuple[Store, Folders, Limits]:
    store = open_store(path, database_url)
    limits = SharedLimits(Turns(store.database)) if database_url else _WEB_LIMITS
    return store, Folders(path, store.files), limits


class Parts:
    """Only the front ends hold one of these. They hand each part just what it uses."""

    def __init__(self, settings: Settings, events: Events, origin: Origin = "user") -> None:
        """Addresses from a caller who is not the user are not trusted, and count as found."""
        self.origin = origin
        self.settings = settings
        self.events = events
        self.store, self._folders, self._limits = _home(settings.home, settings.database_url)
        self.readers = _reader_pool(
            ReadLimits(settings.max_file_mb, settings.max_unpacked_mb, settings.read_seconds)
        )

    async def create_run(
        self, kind: str, question: str, request: object, parent: str | None = None
    ) -> Run:
        """Stores a run as queued. `request` is a dataclass that holds no key."""
        create = self.store.runs.create
        return await asyncio.to_thread(
            create, kind, question, to_json(request), parent, self.origin
        )

    async def reranker(self) -> Reranker | None:
        return await self._local_model(
            self.settings.reranker, load_reranker, "passages are ranked by words alone"
        )

    async def embedder(self) -> Embedder | None:
        return await self._local_model(
            self.settings.embedder, load_embedder, "files are searched by words alone"
        )

    async def checker(self) -> "Checker":
        from citewell.checks.checker import Checker
        from citewell.inference.entailment import load_entailment

        languages = self.settings.entailment_languages.split(",")
        entailment = await self._local_model(
            self.settings.entailment_model,
            lambda name, events: load_entailment(name, events, languages),
            "only figures, names and quotations are checked",
        )
        return Checker(entailment)

    async def folders(self, paths: Sequence[str], *, retry: bool = False) -> list[Folder]:
        """A run that was handed to workers gets the files as they were then, from the store."""
        run_id = current_run.get()
        copies = await asyncio.to_thread(self.store.documents.of, run_id) if run_id else {}
        intake = Intake(self.store.files, self.readers, self.events)
        opened = [
            await self._folders.open_copy(copies[path], self.events)
            if path in copies
            else await self._folders.open(path, intake, self.events, retry)
            for path in paths
        ]
        return list(dict.fromkeys(opened))

    async def corpus(self, paths: Sequence[str], *, complete: bool = False) -> Corpus:
        """The up-to-date index of these paths. `complete` does all that a question puts off."""
        corpus = Corpus(await self.folders(paths, retry=complete), await self.embedder())
        await corpus.embed(self.events, everything=complete)
        return corpus

    def web(
        self,
        providers: Sequence[Provider] = (),
        options: SearchOptions | None = None,
        *,
        fresh: bool = False,
        cache: Cache | None = None,
    ) -> Web:
        return Web(
            providers=providers,
            options=options,
            cache=cache or self.store.cache,
            trusts_typed=self.origin == "user",
            snapshots=self.store.snapshots,
            pool=self.readers,
            events=self.events,
            environment=self.settings.environment,
            limits=self._limits,
            fresh=fresh,
            allow_private=self.settings.allow_private,
            page_mb=self.settings.max_page_mb,
            fetch_seconds=self.settings.fetch_seconds,
            cache_seconds=self.settings.cache_hours * 3600,
        )

    async def _local_model(
        self, name: str, load: Callable[[str, Events], Model], without: str
    ) -> Model | None:
        if name == "none":
            return None
        try:
            return await asyncio.wrap_future(_loader(name).submit(load, name, self.events))
        except ModelUnavailableError as error:
            self.events.notice(f"The model {error}, so {without}.")
            return None
