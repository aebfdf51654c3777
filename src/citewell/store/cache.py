"""Searches and pages, kept until they expire."""

import time

from citewell.evidence.sources import Snapshot
from citewell.evidence.text import sha256
from citewell.store.database import Database
from citewell.store.snapshots import Snapshots


class Cache:
    def __init__(self, database: Database, snapshots: Snapshots) -> None:
        self._database = database
        self._snapshots = snapshots

    def get(self, key: str) -> str | None:
        rows = self._database.execute(
            "SELECT value FROM cache WHERE key = ? AND expires > ?", sha256(key), time.time()
        )
        return rows[0][0] if rows else None

    def put(self, key: str, value: str, seconds: float, snapshot: Snapshot | None = None) -> None:
        """`snapshot` is one that the value refers to: it stays stored while the entry does."""
        digest = sha256(key)
        with self._database.transaction():
            self._remove("key = ? OR expires <= ?", digest, time.time())
            self._database.execute(
                "INSERT INTO cache VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                digest,
                value,
                time.time() + seconds,
            )
            if snapshot:
                self._snapshots.put(snapshot, f"cache:{digest}")

    def _remove(self, condition: str, *parameters: object) -> None:
        sql = f"DELETE FROM cache WHERE {condition} RETURNING key"
        for (digest,) in self._database.execute(sql, *parameters):
            self._snapshots.release(f"cache:{digest}")
