"""The embeddings of one folder's passages, as int8, named by the passages' keys."""

import threading
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from citewell.store.database import SqliteDatabase

# The key of a passage is 8 bytes of a hash, so that those of a whole folder make one small array.
KEY = np.dtype("<u8")
Keys = NDArray[np.uint64]

# No component of a unit-length sentence embedding comes near 0.5, so this uses the range well.
_SCALE = 254
# As floats, this many rows stay in the processor's cache.
_ROWS_AT_ONCE = 256


class Vectors:
    """A row holds a batch of vectors, since a row for each would be slow to load."""

    def __init__(self, path: Path) -> None:
        self._database = SqliteDatabase(path)
        self._database.execute("CREATE TABLE IF NOT EXISTS batches (keys, vectors)")
        self._loaded: tuple[Keys, NDArray[np.int8]] | None = None
        self._lock = threading.Lock()

    def add(self, keys: Keys, vectors: NDArray[np.float32]) -> None:
        with self._lock:
            self._insert(keys, np.clip(np.rint(vectors * _SCALE), -127, 127).astype(np.int8))
            self._loaded = None

    def keep_only(self, wanted: Keys) -> Keys:
        """Drops the vectors of all other keys, and returns the wanted ones that have none."""
        rows = self._database.execute("SELECT rowid, keys FROM batches")
        present = np.frombuffer(b"".join(keys for _, keys in rows), KEY)
        row_of = np.repeat([row for row, _ in rows], [len(k) // KEY.itemsize for _, k in rows])
        is_gone = ~_is_among(present, wanted)
        if is_gone.any():
            self._remove(set(row_of[is_gone].tolist()), set(present[is_gone].tolist()))
        return wanted[~_is_among(wanted, present)]

    def nearest(self, query: NDArray[np.float32], limit: int) -> list[tuple[float, int]]:
        """The closest keys, each after its cosine similarity."""
        with self._lock:
            keys, matrix = self._loaded = self._loaded or self._load(len(query))
        if not len(keys):
            return []
        blocks = np.split(matrix, range(_ROWS_AT_ONCE, len(keys), _ROWS_AT_ONCE))
        scores = np.concatenate([block.astype(np.float32) @ query for block in blocks]) / _SCALE
        best = np.argpartition(-scores, min(limit, len(keys) - 1))[:limit]
        return sorted(((float(scores[row]), int(keys[row])) for row in best), reverse=True)

    def _insert(self, keys: Keys, matrix: NDArray[np.int8]) -> None:
        if len(keys):
            sql = "INSERT INTO batches VALUES (?, ?)"
            self._database.execute(sql, keys.tobytes(), matrix.tobytes())

    def _remove(self, rows: set[int], gone: set[int]) -> None:
        sql = "DELETE FROM batches WHERE rowid = ? RETURNING keys, vectors"
        with self._lock, self._database.transaction():
            for row in rows:
                for packed_keys, vectors in self._database.execute(sql, row):
                    keys = np.frombuffer(packed_keys, KEY)
                    matrix = np.frombuffer(vectors, np.int8).reshape(len(keys), -1)
                    kept = [key not in gone for key in keys.tolist()]
                    self._insert(keys[kept], matrix[kept])
            self._loaded = None

    def _load(self, width: int) -> tuple[Keys, NDArray[np.int8]]:
        rows = self._database.execute("SELECT keys, vectors FROM batches")
        keys = np.frombuffer(b"".join(keys for keys, _ in rows), KEY)
        matrix = np.frombuffer(b"".join(vectors for _, vectors in rows), np.int8)
        return keys, matrix.reshape(len(keys), width)


def _is_among(keys: Keys, others: Keys) -> NDArray[np.bool_]:
    """As `np.isin`, which takes several times as long on hashes."""
    if not len(others):
        return np.zeros(len(keys), bool)
    ordered = np.sort(others)
    found: NDArray[np.bool_] = ordered.take(np.searchsorted(ordered, keys), mode="clip") == keys
    return found
