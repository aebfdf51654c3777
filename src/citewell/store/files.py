"""What was last read from each of the user's files, from which an index can be rebuilt."""

from collections.abc import Iterable
from dataclasses import dataclass

from citewell.evidence.codec import from_json, to_json
from citewell.evidence.sources import Reading, Source
from citewell.store.database import Database
from citewell.store.snapshots import Snapshots


@dataclass(frozen=True)
class FileState:
    """`stamp` changes whenever the file does. `problem` says why a file could not be read."""

    stamp: str
    problem: str | None


class Files:
    """Files are named by the root that was indexed and their path under it."""

    def __init__(self, database: Database, snapshots: Snapshots) -> None:
        self._database = database
        self._snapshots = snapshots

    def states(self, root: str) -> dict[str, FileState]:
        rows = self._database.execute("SELECT path, stamp, problem FROM files WHERE root = ?", root)
        return {path: FileState(stamp, problem) for path, stamp, problem in rows}

    def reading(self, root: str, path: str) -> Reading | None:
        rows = self._database.execute(
            "SELECT source FROM files WHERE root = ? AND path = ? AND source IS NOT NULL",
            root,
            path,
        )
        return self._snapshots.reading(from_json(Source, rows[0][0])) if rows else None

    def record(
        self, root: str, outcomes: Iterable[tuple[str, str, Reading | str]]
    ) -> dict[str, FileState]:
        """Takes each file's path, its stamp, and its reading or the reason that it has none."""
        states = {}
        with self._database.transaction():
            for path, stamp, outcome in outcomes:
                self.forget(root, [path])
                if isinstance(outcome, Reading):
                    self._snapshots.put(outcome.snapshot, _owner(root, path))
                    source, problem = to_json(outcome.source), None
                else:
                    source, problem = None, outcome
                self._database.execute(
                    "INSERT INTO files VALUES (?, ?, ?, ?, ?)", root, path, stamp, source, problem
                )
                states[path] = FileState(stamp, problem)
        return states

    def forget(self, root: str, paths: Iterable[str]) -> None:
        with self._database.transaction():
            for path in paths:
                self._database.execute("DELETE FROM files WHERE root = ? AND path = ?", root, path)
                self._snapshots.release(_owner(root, path))


def _owner(root: str, path: str) -> str:
    return f"file:{root}//{path}"
