"""Searches and pages, kept until they expire, or for as long as a run that fetched them."""

import time

from citewell.evidence.sources import Snapshot
from citewell.evidence.text import sha256
from citewell.store.database import Database
from citewell.store.runs import FETCHED, Lease, Runs, owner_name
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
                self._snapshots.put(snapshot, _owner(digest))

    def remove_expired(self) -> None:
        with self._database.transaction():
            self._remove("expires <= ?", time.time())

    def _remove(self, condition: str, *parameters: object) -> None:
        sql = f"DELETE FROM cache WHERE {condition} RETURNING key"
        for (digest,) in self._database.execute(sql, *parameters):
            self._snapshots.release(_owner(digest))


class RunCache(Cache):
    """The cache as one run sees it. What the run has fetched never expires for it, so that no
    attempt fetches it again. With `fresh`, what other runs fetched is not used.
    """

    def __init__(
        self, database: Database, snapshots: Snapshots, runs: Runs, lease: Lease, fresh: bool
    ) -> None:
        super().__init__(database, snapshots)
        self._runs = runs
        self._lease = lease
        self._fresh = fresh

    def get(self, key: str) -> str | None:
        own = self._runs.step(self._lease.run_id, FETCHED + sha256(key))
        if own is not None or self._fresh or super().get(key) is None:
            return own
        with self._database.transaction():
            # Another process may have replaced the entry just now.
            if (value := super().get(key)) is not None:
                self._keep(key, value)
        return value

    def put(self, key: str, value: str, seconds: float, snapshot: Snapshot | None = None) -> None:
        with self._database.transaction():
            super().put(key, value, seconds, snapshot)
            self._keep(key, value)

    def _keep(self, key: str, value: str) -> None:
        digest = sha256(key)
        self._runs.save_steps(self._lease, {FETCHED + digest: value})
        self._snapshots.share(_owner(digest), owner_name(self._lease.run_id))


def _owner(digest: str) -> str:
    return f"cache:{digest}"
