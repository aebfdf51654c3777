"""What every route works with."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Request

from citewell.api.access import Access, NotAllowedError, paths_of
from citewell.assistant.chat import threads_of
from citewell.control.events import Events
from citewell.errors import CitewellError, InputError
from citewell.evidence.sources import is_address, is_valid_address
from citewell.parts import Parts
from citewell.server.child import Child
from citewell.server.dispatcher import Dispatcher
from citewell.server.guard import Gate
from citewell.server.library import Library
from citewell.server.limits import total_upload_limit
from citewell.server.offer import options_of
from citewell.server.recordings import Recordings
from citewell.server.uploads import PREFIX, Uploads
from citewell.settings import Settings
from citewell.store.run_search import RunSearch
from citewell.store.runs import Run
from citewell.web.guard import PrivateAddressError, check_name

TIDY_SECONDS = 3600.0
_LOOKUP_SECONDS = 3


class Service:
    """`folders` are resolved. Runs may read them, and what was uploaded, and nothing else."""

    def __init__(
        self,
        settings: Settings,
        folders: Sequence[Path],
        models: Sequence[str],
        jobs: int,
        gate: Gate,
    ) -> None:
        self.gate = gate
        self.options = options_of(settings, folders, models, gate.token is not None)
        self._settings = settings
        self.store = self.parts().store
        home = settings.home.resolve()
        self.uploads = Uploads(home, self.store.files, total_upload_limit(self.options.limits))
        self._nameable = Access(folders, home, "--in")
        readable = Access([*folders, self.uploads.folder], home, "--in")
        self.library = Library(self.store.runs, RunSearch(self.store.database), readable)
        self.child = Child(settings, jobs)
        self.dispatcher = Dispatcher(self.child, self.store.runs, settings.max_queued_runs)
        self.recordings = Recordings(home / "audio", self.child)
        self._chores: list[asyncio.Task[None]] = []

    def parts(self) -> Parts:
        """For whatever a request names: every address counts as found, never as typed."""
        return Parts(self._settings, Events(), "server")

    async def start(self) -> None:
        await self.child.start()
        held = await self.dispatcher.take_up(await asyncio.to_thread(self._left_over))
        for chore in (self.dispatcher.take_up_later(held), self._keep_tidy()):
            self._chores.append(asyncio.create_task(chore))

    async def aclose(self) -> None:
        for chore in self._chores:
            chore.cancel()
        await self.child.aclose()

    async def sources(self, names: Sequence[str] | None) -> tuple[str, ...]:
        """Paths and addresses for what a request names. None names the allowed folders."""
        given = self.options.folders if names is None else names
        await asyncio.gather(*map(self._check_address, filter(is_address, given)))
        return await asyncio.to_thread(lambda: tuple(map(self._source, given)))

    def delete(self, run: Run) -> None:
        """Blocking. What was kept for this run alone goes with it."""
        self.store.runs.delete(run.id)
        with suppress(InputError):
            threads_of(self.parts()).delete(thread_of(run.id))
        self._remove_unused(self.uploads.among(paths_of(run)))
        self.store.cache.remove_expired()

    def _source(self, name: str) -> str:
        if name.startswith(PREFIX):
            return str(self.uploads.path(name))
        return self._nameable.sources([name])[0]

    async def _check_address(self, address: str) -> None:
        """This only refuses early. The guard of each fetch is what keeps private addresses safe."""
        if not (is_valid_address(address) and address.isprintable()):
            raise InputError(f"{address!r} is not a valid address.")
        if self._settings.allow_private:
            return
        try:
            await asyncio.wait_for(check_name(urlsplit(address).hostname or ""), _LOOKUP_SECONDS)
        except PrivateAddressError as error:
            raise NotAllowedError(f"Cannot read {address}: {error}.") from None
        except (OSError, UnicodeError):
            # Behind a proxy, names are not looked up here.
            return

    def _left_over(self) -> list[str]:
        """A run that this server may not read is left for one that may."""
        runs = []
        for run in self.library.unfinished():
            with suppress(CitewellError):
                self.library.check_sources(self.library.run(run.id))
                runs.append(run.id)
        return runs

    async def _keep_tidy(self) -> None:
        while True:
            # The store may be away for a while.
            with suppress(CitewellError, OSError):
                await asyncio.to_thread(self._tidy)
            await asyncio.sleep(TIDY_SECONDS)

    def _tidy(self) -> None:
        """Removes what is left of runs that were never started, or were deleted elsewhere."""
        self._remove_unused(self.uploads.old())
        self.recordings.keep_only(self.library.exists)

    def _remove_unused(self, uploads: list[Path]) -> None:
        for upload in uploads:
            if not self.library.is_used(upload):
                self.uploads.remove(upload)


def thread_of(run_id: str) -> str:
    """The name of the chat on a run."""
    return f"run-{run_id}"


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]
