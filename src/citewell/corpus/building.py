"""Brings the index of a folder on disk up to date with the store."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from citewell.control.events import Events
from citewell.corpus.vectors import KEY, Keys
from citewell.corpus.word_index import WordIndex, write_index
from citewell.errors import InputError
from citewell.ranking.passages import Passage, each_passage
from citewell.store.files import Files


def update_index(
    root: Path, location: Path, files: Files, stamps: dict[str, str], events: Events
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
        try:
            written = write_index(location / "words", _passages(root, files, stale, events))
            keys |= {path: np.array(new, KEY).tobytes().hex() for path, new in written.items()}
            keys = {path: keys[path] for path in sorted(stamps)}
            manifest.write_text(json.dumps([stamps, keys]))
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot write the index in {location}: {error}") from error
    return np.frombuffer(bytes.fromhex("".join(keys.values())), KEY)


def _passages(
    root: Path, files: Files, paths: list[str], events: Events
) -> Iterator[tuple[str, Iterator[Passage]]]:
    for done, path in enumerate(paths, 1):
        reading = files.reading(str(root), path)
        yield path, each_passage(reading) if reading else iter(())
        if done % 50 == 0 or done == len(paths):
            events.progress(f"Indexing {root.name}", done, len(paths))
