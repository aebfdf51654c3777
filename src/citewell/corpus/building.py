"""Brings the index of a folder on disk up to date with the store."""

import json
import shutil
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from citewell.control.events import Events
from citewell.corpus.records import Record, passage_records, records_of
from citewell.corpus.vectors import KEY, Keys
from citewell.corpus.word_index import WordIndex, write_index
from citewell.errors import InputError, UnreadableError
from citewell.evidence.sources import Reading
from citewell.ranking.passages import each_passage
from citewell.readers.pool import ReaderPool
from citewell.store.files import Files

# A reader is given about this many characters at a time, and this many such batches are under way.
_BATCH_TEXT = 100_000
_UNDER_WAY = 16
# A longer text is shared out too, this many passages at a time.
_LARGE_TEXT = 2_000_000
_BATCH_PASSAGES = 200

_Work = Callable[[], list[Record]]


def update_index(
    root: Path,
    location: Path,
    files: Files,
    stamps: dict[str, str],
    readers: ReaderPool | None,
    events: Events,
) -> Keys:
    """Indexes the files whose stamps have changed, and returns the keys of all passages."""
    # Each file's stamp and the keys of its passages, which the word index is too slow to list.
    manifest = location / "files.json"
    try:
        indexed, keys = json.loads(manifest.read_bytes())
        WordIndex(location / "words")
    except (OSError, ValueError):
        indexed, keys = {}, {}
        shutil.rmtree(location / "words", ignore_errors=True)
    if stamps != indexed:
        stale = sorted({path for path, _ in stamps.items() ^ indexed.items()})
        records = _records(_batches(_readings(root, files, stale, events)), readers)
        try:
            written = write_index(location / "words", stale, records)
            keys |= {path: np.array(new, KEY).tobytes().hex() for path, new in written.items()}
            keys = {path: keys[path] for path in sorted(stamps)}
            manifest.write_text(json.dumps([stamps, keys]))
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot write the index in {location}: {error}") from error
    return np.frombuffer(bytes.fromhex("".join(keys.values())), KEY)


def _readings(
    root: Path, files: Files, paths: list[str], events: Events
) -> Iterator[tuple[str, Reading]]:
    for done, path in enumerate(paths, 1):
        if reading := files.reading(str(root), path):
            yield path, reading
        if done % 50 == 0 or done == len(paths):
            events.progress(f"Indexing {root.name}", done, len(paths))


def _batches(readings: Iterator[tuple[str, Reading]]) -> Iterator[_Work]:
    batch: dict[str, Reading] = {}
    size = 0
    for path, reading in readings:
        if len(reading.snapshot.text) > _LARGE_TEXT:
            passages = each_passage(reading)
            while some := list(islice(passages, _BATCH_PASSAGES)):
                yield partial(passage_records, path, some)
            continue
        batch[path] = reading
        if (size := size + len(reading.snapshot.text)) >= _BATCH_TEXT:
            yield partial(records_of, batch)
            batch, size = {}, 0
    yield partial(records_of, batch)


def _records(batches: Iterator[_Work], readers: ReaderPool | None) -> Iterator[Record]:
    """Made by the readers, on all cores, but for the last batch. The order never varies."""
    under_way: deque[tuple[Future[list[Record]], _Work]] = deque()
    work = next(batches)
    for following in batches:
        if readers is None:
            yield from work()
        else:
            under_way.append((readers.submit(work), work))
        if len(under_way) >= _UNDER_WAY:
            yield from _result(*under_way.popleft())
        work = following
    while under_way:
        yield from _result(*under_way.popleft())
    yield from work()


def _result(future: Future[list[Record]], work: _Work) -> list[Record]:
    """A reader that was stopped must not cost the index its files."""
    try:
        return future.result()
    except UnreadableError:
        return work()
