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
        with self._database.transaction():
            self._database.execute(
                "INSERT INTO texts VALUES (?, ?) ON CONFLICT DO NOTHING",
                snapshot.sha256,
                snapshot.text,
            )
            self._database.execute(
                "INSERT INTO snapshots VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                snapshot.id,
                snapshot.sha256,
                snapshot.reader,
                to_json(snapshot.marks),
            )
            self.hold([snapshot.id], owner)

    def hold(self, snapshot_ids: Iterable[str], owner: str) -> None:
        """Keeps snapshots that are already stored for one more owner."""
        self._database.execute_many(
            "INSERT INTO holds SELECT ?, id FROM snapshots WHERE id = ? ON CONFLICT DO NOTHING",
            [(owner, snapshot_id) for snapshot_id in snapshot_ids],
        )

    def share(self, owner: str, other: str) -> None:
        """Keeps all of one owner's snapshots for another too."""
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

    def release(self, owner: str) -> None:
        """Lets go of the owner's snapshots, and removes those that nothing else holds."""
        with self._database.transaction():
            held = self._database.execute(
                "DELETE FROM holds WHERE owner = ? RETURNING snapshot_id", owner
            )
            for (snapshot_id,) in held:
                self._remove_if_unused(snapshot_id)

    def _remove_if_unused(self, snapshot_id: str) -> None:
        removed = self._database.execute(
            "DELETE FROM snapshots WHERE id = ? AND NOT EXISTS "
            "(SELECT 1 FROM holds WHERE snapshot_id = snapshots.id) RETURNING sha256",
            snapshot_id,
        )
        self._database.execute_many(
            "DELETE FROM texts WHERE sha256 = ? AND NOT EXISTS "
            "(SELECT 1 FROM snapshots WHERE snapshots.sha256 = texts.sha256)",
            removed,
        )
