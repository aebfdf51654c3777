"""Reads the user's files into the store, for workers that cannot see them."""

import asyncio
import json
from collections.abc import Sequence
from pathlib import Path

from citewell.control.events import Events
from citewell.corpus.folder import existing_path, index_location, index_lock
from citewell.corpus.intake import Intake
from citewell.evidence.text import sha256
from citewell.readers.pool import ReaderPool
from citewell.store.documents import Copy, Documents
from citewell.store.files import Files


class Handover:
    """Only files that are new or changed are read, and runs on the same files share one copy."""

    def __init__(self, files: Files, documents: Documents, readers: ReaderPool, home: Path) -> None:
        self._files, self._documents = files, documents
        self._readers, self._home = readers, home
        # Many runs that come at once would otherwise all poll for the folder's lock.
        self._turn = asyncio.Lock()

    async def give(self, run_id: str, paths: Sequence[str], events: Events) -> None:
        """A run keeps the files that it was first given."""
        given = await asyncio.to_thread(self._documents.of, run_id)
        for path in paths:
            if path not in given:
                async with self._turn:
                    await self._give(run_id, path, events)

    async def _give(self, run_id: str, path: str, events: Events) -> None:
        place, root = self._files.place, existing_path(path)
        async with index_lock(index_location(self._home, place, root)):
            intake = Intake(self._files, self._readers, events)
            readable, notices = await intake.update(root, self._home, retry=False)
            name = sha256(json.dumps([place, str(root), readable]))[:24]
            # Notices go with the copy, so that the worker puts them in the report.
            copy = Copy(path, str(root), place, f"copy:{name}:", notices)
            await asyncio.to_thread(self._documents.give, run_id, copy)
