"""Reads the files of a folder that are new or changed into the store."""

import asyncio
from pathlib import Path

from citewell.control.events import Events
from citewell.errors import InputError, UnreadableError
from citewell.evidence.report import is_signed
from citewell.evidence.sources import Reading
from citewell.readers.formats import NotADocumentError
from citewell.readers.pool import ReaderPool
from citewell.store.files import Files, FileState

_BATCH = 64
_MAX_NOTICES = 10
_NOT_A_DOCUMENT = "it is not a document"


class Intake:
    def __init__(self, files: Files, readers: ReaderPool, events: Events) -> None:
        self._files = files
        self._readers = readers
        self._events = events

    async def update(self, root: Path, stamps: dict[str, str], retry: bool) -> dict[str, str]:
        """Returns the stamps of the readable files. `retry` reads those that failed before."""
        states = await asyncio.to_thread(self._files.states, str(root))
        if gone := states.keys() - stamps.keys():
            await asyncio.to_thread(self._files.forget, str(root), gone)
        stale = [path for path in stamps if _is_stale(states.get(path), stamps[path], retry)]
        for start in range(0, len(stale), _BATCH):
            self._events.progress(f"Reading {root.name}", start, len(stale))
            batch = stale[start : start + _BATCH]
            outcomes = await asyncio.gather(*(self._read(root, Path(path)) for path in batch))
            records = [(p, stamps[p], outcome) for p, outcome in zip(batch, outcomes, strict=True)]
            states |= await asyncio.to_thread(self._files.record, str(root), records)
        if stale:
            self._events.progress(f"Reading {root.name}", len(stale), len(stale))
        problems = {path: problem for path in stamps if (problem := states[path].problem)}
        self._report(root, problems, len(stamps))
        return {path: stamp for path, stamp in stamps.items() if path not in problems}

    async def _read(self, root: Path, path: Path) -> Reading | str:
        try:
            document = await self._readers.read_file(path)
        except NotADocumentError:
            return _NOT_A_DOCUMENT
        except UnreadableError as error:
            return str(error).rstrip(".")
        if path != root and is_signed(document.snapshot.text):
            return "it is a report that Citewell made, not evidence"
        return Reading.of(document, str(path), "file", untitled=path.stem)

    def _report(self, root: Path, problems: dict[str, str], total: int) -> None:
        if total == 0:
            raise InputError(f"The folder {root} is empty, or has only hidden and ignored files.")
        if len(problems) == total:
            path, problem = next(iter(problems.items()))
            lead = "" if total == 1 else f"None of the {total} files in {root} is readable. "
            raise InputError(f"{lead}Cannot read {path}: {problem}.")
        named = sorted(problems.items(), key=lambda item: item[1] == _NOT_A_DOCUMENT)
        for path, problem in named[:_MAX_NOTICES]:
            self._events.notice(f"Skipped {path}: {problem}.")
        if (more := len(named) - _MAX_NOTICES) > 0:
            self._events.notice(f"Skipped {more} more files in {root} that could not be read.")


def _is_stale(state: FileState | None, stamp: str, retry: bool) -> bool:
    if state is None or state.stamp != stamp:
        return True
    # A limit may have been raised since, and a file is refused for its size without being read.
    return state.problem is not None and (retry or "limit" in state.problem)
