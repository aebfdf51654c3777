"""One indexed file or folder. Its index is a cache, which the store can always rebuild."""

import asyncio
import json
import shutil
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from filelock import AsyncFileLock

from citewell.control.events import Events
from citewell.corpus.intake import Intake
from citewell.corpus.vectors import Vectors
from citewell.corpus.walk import list_files
from citewell.corpus.word_index import Entry, WordIndex, write_index
from citewell.errors import InputError
from citewell.evidence.sources import Reading
from citewell.evidence.text import sha256
from citewell.inference.embedder import Embedder
from citewell.ranking.passages import Passage, split_passages
from citewell.store.documents import Copy
from citewell.store.files import Files

# Raise this when passages or terms change: every index is then built afresh.
_INDEX_FORMAT = 1
_EMBED_BATCH = 32
_KEPT_LOADED = 32


class Folder:
    """The index as it was when opened. Blocking, and safe to share between threads."""

    def __init__(self, root: Path, location: Path, files: Files, stamps: dict[str, str]) -> None:
        self.root = root
        self.stamps = stamps
        self.words = WordIndex(location / "words")
        self._location = location
        self._vectors: dict[str, Vectors] = {}
        # How many passages have no vector yet; None until `embed` has looked.
        self.unembedded: int | None = None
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

    def vectors(self, embedder: Embedder) -> Vectors:
        if embedder.identity not in self._vectors:
            self._vectors[embedder.identity] = Vectors(self._location / f"{embedder.identity}.db")
        return self._vectors[embedder.identity]

    def lacking_vectors(self, embedder: Embedder) -> list[Entry]:
        """Also drops the vectors of passages that are gone."""
        vectors = self.vectors(embedder)
        entries = {entry.key: entry for entry in self.words.entries()}
        embedded = set(vectors.keys())
        vectors.remove(embedded - entries.keys())
        lacking = [entry for key, entry in entries.items() if key not in embedded]
        self.unembedded = len(lacking)
        return lacking

    async def embed(self, embedder: Embedder, entries: list[Entry], events: Events) -> None:
        """A batch at a time, so that an interruption is quick and loses little."""
        for start in range(0, len(entries), _EMBED_BATCH):
            batch = entries[start : start + _EMBED_BATCH]
            await asyncio.to_thread(self._embed_batch, embedder, batch)
            self.unembedded = max(0, (self.unembedded or 0) - len(batch))
            events.progress(f"Embedding {self.root.name}", start + len(batch), len(entries))

    def _embed_batch(self, embedder: Embedder, batch: list[Entry]) -> None:
        if texts := {e.key: passage.in_context for e in batch if (passage := self.passage(e))}:
            self.vectors(embedder).add(list(texts), embedder.embed(list(texts.values())))


class Folders:
    """Opens folders, bringing their indexes up to date, and keeps them loaded between runs."""

    def __init__(self, home: Path, files: Files) -> None:
        self._home = home
        self._files = files
        # By the place and root of their files, the last used last.
        self._open: dict[tuple[str, Path], Folder] = {}

    async def open(self, path: str, intake: Intake, events: Events, retry: bool = False) -> Folder:
        root = existing_path(path)
        location = index_location(self._home, self._files.place, root)
        async with AsyncFileLock(location / "lock"):
            stamps = await asyncio.to_thread(list_files, root, events, self._home)
            readable = await intake.update(root, stamps, retry)
            folder = self._open.get((self._files.place, root))
            if folder is None or folder.stamps != readable:
                folder = await asyncio.to_thread(
                    self._indexed, root, location, self._files, readable, events
                )
            return self._keep(self._files.place, folder)

    async def open_copy(self, copy: Copy, events: Events) -> Folder:
        """From the store alone. Copies of one folder share an index on disk."""
        for notice in copy.notices:
            events.notice(notice)
        root, files = Path(copy.root), self._files.at(copy.place)
        location = index_location(self._home, copy.read_at, root)
        async with AsyncFileLock(location / "lock"):
            folder = self._open.get((copy.place, root))
            if folder is None:
                states = await asyncio.to_thread(files.states, copy.root)
                readable = {path: s.stamp for path, s in states.items() if s.problem is None}
                folder = await asyncio.to_thread(
                    self._indexed, root, location, files, readable, events
                )
            return self._keep(copy.place, folder)

    def _keep(self, place: str, folder: Folder) -> Folder:
        others = [item for item in list(self._open.items()) if item[0] != (place, folder.root)]
        self._open = dict([*others, ((place, folder.root), folder)][-_KEPT_LOADED:])
        return folder

    def _indexed(
        self, root: Path, location: Path, files: Files, stamps: dict[str, str], events: Events
    ) -> Folder:
        manifest = location / "files.json"
        try:
            indexed = json.loads(manifest.read_bytes())
            WordIndex(location / "words")
        except (OSError, ValueError):
            indexed = {}
            shutil.rmtree(location / "words", ignore_errors=True)
        if stale := sorted({path for path, _ in stamps.items() ^ indexed.items()}):
            try:
                write_index(location / "words", _passages(root, files, stale, events))
                manifest.write_text(json.dumps(stamps))
            except (OSError, ValueError) as error:
                raise InputError(f"Cannot write the index in {location}: {error}") from error
        return Folder(root, location, files, stamps)


def index_location(home: Path, place: str, root: Path) -> Path:
    location = home / "indexes" / f"{_INDEX_FORMAT}-{sha256(f'{place}{root}')[:16]}"
    location.mkdir(parents=True, exist_ok=True)
    return location


def _passages(
    root: Path, files: Files, paths: list[str], events: Events
) -> Iterator[tuple[str, list[Passage]]]:
    for done, path in enumerate(paths, 1):
        reading = files.reading(str(root), path)
        yield path, split_passages(reading) if reading else []
        if done % 50 == 0 or done == len(paths):
            events.progress(f"Indexing {root.name}", done, len(paths))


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
