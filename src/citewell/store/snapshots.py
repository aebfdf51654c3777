"""Snapshots, stored once each and kept for as long as something holds them."""

from collections.abc import Iterable

from citewell.errors import InputError
from citewell.evidence.codec import from_json, to_json
from citewell.evidence.sources import Mark, Reading, Snapshot, Source
from citewell.store.database import Database


class Snapshots:
    """An owner names what needs a snapshot: a run, an indexed file, a cached page."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, snapshot: Snapshot, owner: str) -> None:
        self.put_all([(snapshot, owner)])

    def put_all(self, held: Iterable[tuple[Snapshot, str]]) -> None:
        """Takes each snapshot with its owner."""
        # In one order, or two writers of the same new texts could wait for each other.
        pairs = sorted(held, key=lambda pair: (pair[0].sha256, pair[0].id))
        with self._database.transaction():
            self._lock_texts((snapshot.sha256 for snapshot, _ in pairs), shared=True)
            for snapshot, _ in pairs:
                self._insert(snapshot)
            self._database.execute_many(
                "INSERT INTO holds VALUES (?, ?) ON CONFLICT DO NOTHING",
                [(owner, snapshot.id) for snapshot, owner in pairs],
            )

    def share(self, owner: str, other: str) -> None:
        """Keeps all of one owner's snapshots for another too."""
        with self._database.transaction():
            self._database.lock(owner, shared=True)
            self._database.execute(
                "INSERT INTO holds SELECT ?, snapshot_id FROM holds WHERE owner = ? "
                "ON CONFLICT DO NOTHING",
                other,
                owner,
            )

    def get(self, snapshot_id: str) -> Snapshot | None:
        rows = self._database.execute(
            "SELECT text, reader, marks FROM snapshots JOIN texts USING (sha256) WHERE id = ?",
            snapshot_id,
        )
        for text, reader, marks in rows:
            return Snapshot(text, reader, from_json(tuple[Mark, ...], marks))
        return None

    def reading(self, source: Source) -> Reading:
        snapshot = self.get(source.snapshot_id) if source.snapshot_id else None
        if snapshot is None:
            raise InputError(f"No text is stored for {source.uri}: it was never read.")
        return Reading(source, snapshot)

    def release(self, *owners: str) -> None:
        """Lets go of the owners' snapshots, and removes those that nothing else holds."""
        sql = (
            "DELETE FROM holds WHERE owner = ? "
            "RETURNING snapshot_id, (SELECT sha256 FROM snapshots WHERE id = snapshot_id)"
        )
        with self._database.transaction():
            self._database.lock(*owners)
            held: dict[str, str] = {}
            for owner in owners:
                held.update(self._database.execute(sql, owner))
            self._lock_texts(held.values(), shared=False)
            self._database.execute_many(
                "DELETE FROM snapshots WHERE id = ? AND NOT EXISTS "
                "(SELECT 1 FROM holds WHERE snapshot_id = snapshots.id)",
                [(snapshot_id,) for snapshot_id in held],
            )
            self._database.execute_many(
                "DELETE FROM texts WHERE sha256 = ? AND NOT EXISTS "
                "(SELECT 1 FROM snapshots WHERE snapshots.sha256 = texts.sha256)",
                [(sha256,) for sha256 in held.values()],
            )

    def _insert(self, snapshot: Snapshot) -> None:
        # Asking first saves copying a large text, or sending it to the server, for nothing.
        if not self._database.execute("SELECT 1 FROM texts WHERE sha256 = ?", snapshot.sha256):
            sql = "INSERT INTO texts VALUES (?, ?) ON CONFLICT DO NOTHING"
            self._database.execute(sql, snapshot.sha256, snapshot.text)
        self._database.execute(
            "INSERT INTO snapshots VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
            snapshot.id,
            snapshot.sha256,
            snapshot.reader,
            to_json(snapshot.marks),
        )

    def _lock_texts(self, hashes: Iterable[str], shared: bool) -> None:
        """Keeps a text from being removed while it is being stored for another owner.

        A lock covers all the hashes that start alike, since PostgreSQL has only so many.
        """
        self._database.lock(*(f"text:{sha256[:2]}" for sha256 in hashes), shared=shared)
