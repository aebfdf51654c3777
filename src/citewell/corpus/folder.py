"""One indexed file or folder. Its index is a cache, which the store can always rebuild.

Every run imports this, so numpy, tantivy and filelock are loaded only once a folder is opened.
"""

import asyncio
import shutil
import threading
import time
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from citewell.control.events import Events
from citewell.corpus.intake import Intake
from citewell.corpus.records import Entry
from citewell.errors import InputError
from citewell.evidence.sources import Reading
from citewell.evidence.text import sha256
from citewell.ranking.passages import Passage
from citewell.store.documents import Copy
from citewell.store.files import Files

if TYPE_CHECKING:
    from citewell.corpus.embedding import Embedding
    from citewell.corpus.vectors import Keys
    from citewell.inference.embedder import Embedder

# Raise this when passages or terms change: every index is then built afresh.
_INDEX_FORMAT = 3
_KEPT_LOADED = 32


class Folder:
    """The index as it was when opened. Blocking, and safe to share between threads."""

    def __init__(
        self, root: Path, location: Path, files: Files, stamps: dict[str, str], keys: "Keys"
    ) -> None:
        from citewell.corpus.word_index import WordIndex

        self.root = root
        self.stamps = stamps
        self._keys = keys
        self.words = WordIndex(location / "words")
        self._location = location
        self._embeddings: dict[str, Embedding] = {}
        self._lock = threading.Lock()
        self.reading = lru_cache(maxsize=64)(lambda path: files.reading(str(root), path))

    def passage(self, entry: Entry) -> Passage | None:
        """None if the file has been read again, and changed, since this index was opened."""
        reading: Reading | None = self.reading(entry.path)
        if reading is None or reading.source.snapshot_id != entry.snapshot_id:
            return None
        text = reading.snapshot.text[entry.start : entry.end]
        return Passage(
            reading.source,
            entry.start,
            entry.end,
            text,
            entry.heading,
            tuple(entry.subjects),
            entry.opens_in_code,
        )

    def embedding(self, embedder: "Embedder") -> "Embedding":
        from citewell.corpus.embedding import Embedding
        from citewell.corpus.vectors import Vectors

        with self._lock:
            if (name := embedder.identity) not in self._embeddings:
                vectors = Vectors(self._location / f"{name}.db")
                self._embeddings[name] = Embedding(vectors, embedder, self._keys, self._text_of)
            return self._embeddings[name]

    def _text_of(self, key: int) -> str | None:
        passages = map(self.passage, self.words.with_key(key))
        return next((passage.in_context for passage in passages if passage), None)


@dataclass(frozen=True)
class _Opened:
    folder: Folder
    notices: tuple[str, ...]
    # When the listing of its files began.
    listed_at: float


class Folders:
    """Opens folders, bringing their indexes up to date, and keeps them loaded between runs."""

    def __init__(self, home: Path, files: Files) -> None:
        self._home = home
        self._files = files
        # By the place and root of their files, the last used last.
        self._open: dict[tuple[str, Path], _Opened] = {}

    async def open(self, path: str, intake: Intake, events: Events, retry: bool = False) -> Folder:
        """Runs that start together share one listing, if it began after they asked."""
        from citewell.corpus.building import update_index

        asked_at, place, root = time.perf_counter(), self._files.place, existing_path(path)
        location = index_location(self._home, place, root)
        async with index_lock(location):
            opened = self._open.get((place, root))
            if opened is None or opened.listed_at <= asked_at or retry:
                listed_at = time.perf_counter()
                stamps, notices = await intake.update(root, self._home, retry)
                if opened and opened.folder.stamps == stamps:
                    folder = opened.folder
                else:
                    keys = await asyncio.to_thread(
                        update_index, root, location, self._files, stamps, intake.readers, events
                    )
                    folder = Folder(root, location, self._files, stamps, keys)
                opened = _Opened(folder, notices, listed_at)
            return self._use(place, opened, events)

    async def open_copy(self, copy: Copy, events: Events) -> Folder:
        """From the store alone. Copies of one folder share an index on disk."""
        from citewell.corpus.building import update_index

        root, files = Path(copy.root), self._files.at(copy.place)
        location = index_location(self._home, copy.read_at, root)
        async with index_lock(location):
            if opened := self._open.get((copy.place, root)):
                folder = opened.folder
            else:
                states = await asyncio.to_thread(files.states, copy.root)
                stamps = {path: s.stamp for path, s in states.items() if s.problem is None}
                keys = await asyncio.to_thread(
                    update_index, root, location, files, stamps, None, events
                )
                folder = Folder(root, location, files, stamps, keys)
            return self._use(copy.place, _Opened(folder, copy.notices, 0), events)

    def _use(self, place: str, opened: _Opened, events: Events) -> Folder:
        name = (place, opened.folder.root)
        others = [item for item in list(self._open.items()) if item[0] != name]
        self._open = dict([*others, (name, opened)][-_KEPT_LOADED:])
        for notice in opened.notices:
            events.notice(notice)
        return opened.folder


def index_location(home: Path, place: str, root: Path) -> Path:
    """Also removes what earlier versions kept for the same files."""
    name = sha256(f"{place}{root}")[:16]
    *earlier, location = (home / "indexes" / f"{n + 1}-{name}" for n in range(_INDEX_FORMAT))
    for outdated in earlier:
        shutil.rmtree(outdated, ignore_errors=True)
    location.mkdir(parents=True, exist_ok=True)
    return location


def index_lock(location: Path) -> AbstractAsyncContextManager[object]:
    from filelock import AsyncFileLock

    return AsyncFileLock(location / "lock")


def existing_path(path: str) -> Path:
    """The absolute form of a path that the user named."""
    try:
        if not path.strip():
            raise InputError("The path of a source is empty.")
        resolved = Path(path).expanduser().resolve(strict=True)
    except FileNotFoundError as error:
        raise InputError(f"There is no file or folder {path}.") from error
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}.") from error
    if not resolved.is_file() and not resolved.is_dir():
        raise InputError(f"{path} is neither a file nor a folder.")
    return resolved
