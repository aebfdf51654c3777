"""The embeddings of one folder's passages, as int8, named by the passages' keys."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from citewell.store.database import SqliteDatabase

# No component of a unit-length sentence embedding comes near 0.5, so this uses the range well.
_SCALE = 254
_ROWS_AT_ONCE = 8192


class Vectors:
    def __init__(self, path: Path) -> None:
        self._database = SqliteDatabase(path)
        self._database.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, data)")
        self._loaded: tuple[list[str], NDArray[np.int8]] | None = None

    def keys(self) -> list[str]:
        return [key for (key,) in self._database.execute("SELECT key FROM vectors")]

    def add(self, keys: Sequence[str], vectors: NDArray[np.float32]) -> None:
        packed = np.clip(np.rint(vectors * _SCALE), -127, 127).astype(np.int8)
        rows = [(key, row.tobytes()) for key, row in zip(keys, packed, strict=True)]
        self._database.execute_many("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        self._loaded = None

    def remove(self, keys: Collection[str]) -> None:
        self._database.execute_many("DELETE FROM vectors WHERE key = ?", [(key,) for key in keys])
        self._loaded = None

    def nearest(self, query: NDArray[np.float32], limit: int) -> list[tuple[float, str]]:
        """The closest keys, each after its cosine similarity."""
        keys, matrix = self._loaded = self._loaded or self._load(len(query))
        if not keys:
            return []
        blocks = np.split(matrix, range(_ROWS_AT_ONCE, len(keys), _ROWS_AT_ONCE))
        scores = np.concatenate([np.einsum("ij,j->i", block, query) for block in blocks]) / _SCALE
        best = np.argpartition(-scores, min(limit, len(keys) - 1))[:limit]
        return sorted(((float(scores[row]), keys[row]) for row in best), reverse=True)

    def _load(self, width: int) -> tuple[list[str], NDArray[np.int8]]:
        rows = self._database.execute("SELECT key, data FROM vectors")
        matrix = np.frombuffer(b"".join(data for _, data in rows), dtype=np.int8)
        return [key for key, _ in rows], matrix.reshape(len(rows), width)
