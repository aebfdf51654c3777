"""Reads the files of a folder that are new or changed into the store."""

import asyncio
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from citewell.control.events import Events
from citewell.corpus.walk import list_files
from citewell.errors import InputError, UnreadableError
from citewell.evidence.report import is_signed
from citewell.evidence.sources import Reading
from citewell.readers.pool import ReaderPool
from citewell.readers.refusals import NotADocumentError
from citewell.store.files import Files, FileState

# Twice the most readers, so that none is idle while a batch is stored.
_LANES = 16
# What was read is stored once it comes to this many files or characters.
_BATCH_FILES = 64
_BATCH_TEXT = 2_000_000
_MAX_NOTICES = 10
_NOT_A_DOCUMENT = "it is not a document"


class _Recorder:
    """Stores what was read of one root in batches, one at a time."""

    def __init__(self, files: Files, root: Path) -> None:
        self._files, self._root = files, str(root)
        self._batch: list[tuple[str, str, Reading | str]] = []
        self._size = 0
        self._turn = asyncio.Lock()
        self.states: dict[str, FileState] = {}

    async def add(self, path: str, stamp: str, outcome: Reading | str) -> None:
        self._batch.append((path, stamp, outcome))
        self._size += len(outcome.snapshot.text) if isinstance(outcome, Reading) else 0
        if len(self._batch) >= _BATCH_FILES or self._size >= _BATCH_TEXT:
            await self.flush()

    async def flush(self) -> None:
        batch, self._batch, self._size = self._batch, [], 0
        async with self._turn:
            self.states.update(await asyncio.to_thread(self._files.record, self._root, batch))


class Intake:
    def __init__(self, files: Files, readers: ReaderPool, events: Events) -> None:
        self._files = files
        self.readers = readers
        self._events = events

    async def update(
        self, root: Path, skip: Path, retry: bool
    ) -> tuple[dict[str, str], tuple[str, ...]]:
        """Returns the stamps of the readable files, and notices of what was not read.

        `skip` is a folder to leave out. `retry` reads the files that failed before.
        """
        said = Events()
        stamps = await asyncio.to_thread(list_files, root, said, skip)
        states = await asyncio.to_thread(self._files.states, str(root))
        if gone := states.keys() - stamps.keys():
            await asyncio.to_thread(self._files.forget, str(root), gone)
        if stale := {p: s for p, s in stamps.items() if _is_stale(states.get(p), s, retry)}:
            states |= await self._read_all(root, stale)
        problems = {path: problem for path in stamps if (problem := states[path].problem)}
        notes = {path: note for path in stamps if (note := states[path].note)}
        _refuse_if_unreadable(root, problems, len(stamps))
        readable = {path: stamp for path, stamp in stamps.items() if path not in problems}
        return readable, (*said.notices, *_notices(root, problems, notes))

    async def _read_all(self, root: Path, stamps: dict[str, str]) -> dict[str, FileState]:
        """Each lane takes the next file when it is free, so a slow file holds up no other."""
        waiting, finished, recorder = iter(stamps), count(1), _Recorder(self._files, root)

        async def lane() -> None:
            for path in waiting:
                await recorder.add(path, stamps[path], await self._read(root, Path(path)))
                if (done := next(finished)) % _BATCH_FILES == 0 or done == len(stamps):
                    self._events.progress(f"Reading {root.name}", done, len(stamps))

        self._events.progress(f"Reading {root.name}", 0, len(stamps))
        lanes = [asyncio.create_task(lane()) for _ in range(_LANES)]
        try:
            await asyncio.gather(*lanes)
        finally:
            for task in lanes:
                task.cancel()
        await recorder.flush()
        return recorder.states

    async def _read(self, root: Path, path: Path) -> Reading | str:
        try:
            document = await self.readers.read_file(path)
        except NotADocumentError:
            return _NOT_A_DOCUMENT
        except UnreadableError as error:
            return str(error).rstrip(".")
        if path != root and is_signed(document.snapshot.text):
            return "it is a report that Citewell made, not evidence"
        return Reading.of(document, str(path), "file", untitled=path.stem)


def _refuse_if_unreadable(root: Path, problems: dict[str, str], total: int) -> None:
    if total == 0:
        raise InputError(f"The folder {root} is empty, or has only hidden and ignored files.")
    if len(problems) == total:
        path, problem = next(iter(problems.items()))
        lead = "" if total == 1 else f"None of the {total} files in {root} is readable. "
        raise InputError(f"{lead}Cannot read {path}: {problem}.")


def _notices(root: Path, problems: dict[str, str], notes: dict[str, str]) -> Iterator[str]:
    named = sorted(problems.items(), key=lambda item: item[1] == _NOT_A_DOCUMENT)
    for path, problem in named[:_MAX_NOTICES]:
        yield f"Skipped {path}: {problem}."
    if (more := len(named) - _MAX_NOTICES) > 0:
        yield f"Skipped {more} more files in {root} that could not be read."
    for path, note in list(notes.items())[:_MAX_NOTICES]:
        yield f"Read only part of {path}: {note}."
    if (more := len(notes) - _MAX_NOTICES) > 0:
        yield f"Read only part of {more} more files in {root}."


def _is_stale(state: FileState | None, stamp: str, retry: bool) -> bool:
    if state is None or state.stamp != stamp:
        return True
    # A limit may have been raised since, and a file is refused for its size without being read.
    return state.problem is not None and (retry or "limit" in state.problem)
