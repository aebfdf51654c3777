"""What was last read from each of the user's files, from which an index can be rebuilt."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from citewell.evidence.codec import from_json, to_json
from citewell.evidence.sources import Reading, Source
from citewell.store.database import Database
from citewell.store.snapshots import Snapshots

_FORGET_AT_ONCE = 64


class FileState(NamedTuple):
    # Changes whenever the file does.
    stamp: str
    # Why the file could not be read.
    problem: str | None
    # What is missing from a file that could.
    note: str = ""


class Files:
    """Files are named by the root that was indexed and their path under it.

    Where machines share a store, the same path can hold other files on each: `place` says whose.
    """

    def __init__(self, database: Database, snapshots: Snapshots, place: str = "") -> None:
        self._database = database
        self._snapshots = snapshots
        self.place = place

    def at(self, place: str) -> "Files":
        return Files(self._database, self._snapshots, place)

    def states(self, root: str) -> dict[str, FileState]:
        # Few sources have a note, and to parse them all would slow every question.
        rows = self._database.execute(
            "SELECT path, stamp, problem, CASE WHEN source NOT LIKE ? THEN source END "
            "FROM files WHERE root = ?",
            '%"note":""}',
            self.place + root,
        )
        return {
            path: FileState(stamp, problem, from_json(Source, noted).note if noted else "")
            for path, stamp, problem, noted in rows
        }

    def reading(self, root: str, path: str) -> Reading | None:
        rows = self._database.execute(
            "SELECT source FROM files WHERE root = ? AND path = ? AND source IS NOT NULL",
            self.place + root,
            path,
        )
        return self._snapshots.reading(from_json(Source, rows[0][0])) if rows else None

    def record(
        self, root: str, outcomes: Iterable[tuple[str, str, Reading | str]]
    ) -> dict[str, FileState]:
        """Takes each file's path, its stamp, and its reading or the reason that it has none."""
        states, rows, held = {}, [], []
        for path, stamp, outcome in outcomes:
            if isinstance(outcome, Reading):
                held.append((outcome.snapshot, self._owner(root, path)))
                source, state = to_json(outcome.source), FileState(stamp, None, outcome.source.note)
            else:
                source, state = None, FileState(stamp, outcome)
            rows.append((self.place + root, path, stamp, source, state.problem))
            states[path] = state
        with self._database.transaction():
            self._forget(root, states)
            self._snapshots.put_all(held)
            self._database.execute_many("INSERT INTO files VALUES (?, ?, ?, ?, ?)", rows)
        return states

    def forget(self, root: str, paths: Iterable[str]) -> None:
        paths = list(paths)
        for start in range(0, len(paths), _FORGET_AT_ONCE):
            self._forget(root, paths[start : start + _FORGET_AT_ONCE])

    def copy(self, root: str, place: str) -> None:
        """Keeps the root's files as they are now in another place, which owns their snapshots."""
        with self._database.transaction():
            self._database.lock(f"files:{self.place}{root}")
            self._database.execute(
                "INSERT INTO files SELECT ?, path, stamp, source, problem FROM files "
                "WHERE root = ?",
                place + root,
                self.place + root,
            )
            self._database.execute(
                "INSERT INTO holds SELECT DISTINCT ?, snapshot_id FROM files "
                "JOIN holds ON owner = ? || path WHERE root = ?",
                place,
                self._owner(root, ""),
                self.place + root,
            )

    def remove_copy(self, root: str, place: str) -> None:
        with self._database.transaction():
            self._database.execute("DELETE FROM files WHERE root = ?", place + root)
            self._snapshots.release(place)

    def _forget(self, root: str, paths: Collection[str]) -> None:
        with self._database.transaction():
            self._database.lock(f"files:{self.place}{root}")
            self._database.execute_many(
                "DELETE FROM files WHERE root = ? AND path = ?",
                [(self.place + root, path) for path in paths],
            )
            self._snapshots.release(*(self._owner(root, path) for path in paths))

    def _owner(self, root: str, path: str) -> str:
        return f"file:{self.place}{root}//{path}"
