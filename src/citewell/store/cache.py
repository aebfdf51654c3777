"""Searches and pages, kept until they expire, or for as long as a run that fetched them."""

from citewell.evidence.sources import Snapshot
from citewell.evidence.text import sha256
from citewell.store.database import Database
from citewell.store.runs import FETCHED, Lease, Runs, owner_name
from citewell.store.snapshots import Snapshots

# Each new entry clears away up to this many old ones, so that no one write waits for a backlog.
_SWEEP = 32


class Cache:
    def __init__(self, database: Database, snapshots: Snapshots) -> None:
        self._database = database
        self._snapshots = snapshots

    def get(self, key: str) -> str | None:
        sql = f"SELECT value FROM cache WHERE key = ? AND expires > {self._database.now}"
        rows = self._database.execute(sql, sha256(key))
        return rows[0][0] if rows else None

    def put(self, key: str, value: str, seconds: float, snapshot: Snapshot | None = None) -> None:
        """`snapshot` is one that the value refers to: it stays stored while the entry does."""
        self._sweep()
        self._replace(sha256(key), value, seconds, snapshot)

    def remove_expired(self) -> None:
        while self._sweep():
            pass

    def _replace(self, digest: str, value: str, seconds: float, snapshot: Snapshot | None) -> None:
        with self._database.transaction():
            # This also locks the entry.
            self._snapshots.release(_owner(digest))
            self._database.execute(
                f"INSERT INTO cache VALUES (?, ?, {self._database.now} + ?) ON CONFLICT (key) "
                "DO UPDATE SET value = excluded.value, expires = excluded.expires",
                digest,
                value,
                seconds,
            )
            if snapshot:
                self._snapshots.put(snapshot, _owner(digest))

    def _sweep(self) -> bool:
        """Removes some expired entries. False if there were none."""
        expired = f"expires <= {self._database.now}"
        found = self._database.execute(f"SELECT key FROM cache WHERE {expired} LIMIT {_SWEEP}")
        for (digest,) in found:
            with self._database.transaction():
                self._database.lock(_owner(digest))
                sql = f"DELETE FROM cache WHERE key = ? AND {expired} RETURNING key"
                if self._database.execute(sql, digest):
                    self._snapshots.release(_owner(digest))
        return bool(found)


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
        digest = sha256(key)
        own = self._runs.step(self._lease.run_id, FETCHED + digest)
        if own is not None or self._fresh or super().get(key) is None:
            return own
        with self._database.transaction():
            self._database.lock(_owner(digest), shared=True)
            # Another process may have replaced the entry just now.
            if (value := super().get(key)) is not None:
                self._keep(digest, value)
        return value

    def put(self, key: str, value: str, seconds: float, snapshot: Snapshot | None = None) -> None:
        digest = sha256(key)
        self._sweep()
        with self._database.transaction():
            self._replace(digest, value, seconds, snapshot)
            self._keep(digest, value)

    def _keep(self, digest: str, value: str) -> None:
        self._runs.save_steps(self._lease, {FETCHED + digest: value})
        self._snapshots.share(_owner(digest), owner_name(self._lease.run_id))


def _owner(digest: str) -> str:
    return f"cache:{digest}"
