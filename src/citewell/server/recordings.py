"""The audio of podcasts: one file for each run, made in the child process."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from citewell.api.podcast import record
from citewell.control.events import Event
from citewell.errors import CitewellError
from citewell.render.export import write_atomically
from citewell.server.child import Child
from citewell.server.child_main import Context
from citewell.server.replies import Recording


class Recordings:
    def __init__(self, folder: Path, child: Child) -> None:
        self._folder, self._child = folder, child
        self._tasks: dict[str, asyncio.Task[None]] = {}
        # Of those that are under way or have failed.
        self._states: dict[str, Recording] = {}
        # A voice takes all the cores and much memory.
        self._one_at_a_time = asyncio.Lock()

    def path(self, run_id: str) -> Path:
        return self._folder / f"{run_id}.mp3"

    def state(self, run_id: str) -> Recording:
        if self.path(run_id).exists():
            return Recording(status="ready")
        return self._states.get(run_id, Recording(status="none"))

    def start(self, run_id: str) -> None:
        if self.state(run_id).status in ("none", "failed"):
            self._states[run_id] = Recording(status="recording")
            self._tasks[run_id] = asyncio.create_task(self._make(run_id))

    async def remove(self, run_id: str) -> None:
        if task := self._tasks.pop(run_id, None):
            task.cancel()
            await asyncio.wait([task])
        self._states.pop(run_id, None)
        self.path(run_id).unlink(missing_ok=True)

    def keep_only(self, run_exists: Callable[[str], bool]) -> None:
        for path in self._folder.glob("*.mp3"):
            if not run_exists(path.stem):
                path.unlink(missing_ok=True)

    async def _make(self, run_id: str) -> None:
        def note(event: Event) -> None:
            if event.kind == "progress":
                self._states[run_id] = Recording(
                    status="recording", done=event.done, total=event.total
                )

        try:
            async with self._one_at_a_time:
                await self._child.call(_record, run_id, self.path(run_id), listener=note)
            del self._states[run_id]
        except CitewellError as error:
            self._states[run_id] = Recording(status="failed", error=str(error))
        finally:
            self._tasks.pop(run_id, None)


async def _record(context: Context, run_id: str, path: Path) -> None:
    podcast = await asyncio.to_thread(context.parts.store.runs.report, run_id)
    audio = await record(podcast, path.suffix, context.parts)
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    await asyncio.to_thread(write_atomically, path, audio)
