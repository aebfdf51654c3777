"""The user's files as they were when a run was handed to workers, which cannot see them."""

from dataclasses import dataclass

from citewell.evidence.codec import from_json, to_json
from citewell.store.database import Database
from citewell.store.files import Files


@dataclass(frozen=True)
class Copy:
    """A root that was read at one place of `Files`, and is kept unchanged at another."""

    # The path as the run's request has it.
    source: str
    root: str
    read_at: str
    place: str
    # What was said while it was read, such as which files were skipped.
    notices: tuple[str, ...]


class Documents:
    """Runs share a copy, and it lasts as long as any of them."""

    def __init__(self, database: Database, files: Files) -> None:
        self._database = database
        self._files = files

    def of(self, run_id: str) -> dict[str, Copy]:
        """By their sources."""
        sql = "SELECT source, root, read_at, place, notices FROM documents WHERE run_id = ?"
        return {
            source: Copy(source, root, read_at, place, from_json(tuple[str, ...], notices))
            for source, root, read_at, place, notices in self._database.execute(sql, run_id)
        }

    def give(self, run_id: str, copy: Copy) -> None:
        """Makes the copy, if no other run has it."""
        with self._database.transaction():
            self._database.lock(copy.place)
            unused = not self._is_used(copy)
            added = self._database.execute(
                "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?) "
                "ON CONFLICT DO NOTHING RETURNING 1",
                run_id,
                copy.source,
                copy.root,
                copy.read_at,
                copy.place,
                to_json(copy.notices),
            )
            if added and unused:
                self._files.at(copy.read_at).copy(copy.root, copy.place)

    def share(self, run_id: str, other: str) -> None:
        for copy in self.of(run_id).values():
            self.give(other, copy)

    def release(self, run_id: str) -> None:
        with self._database.transaction():
            copies = self.of(run_id).values()
            self._database.lock(*(copy.place for copy in copies))
            self._database.execute("DELETE FROM documents WHERE run_id = ?", run_id)
            for copy in copies:
                if not self._is_used(copy):
                    self._files.remove_copy(copy.root, copy.place)

    def _is_used(self, copy: Copy) -> bool:
        sql = "SELECT 1 FROM documents WHERE place = ? LIMIT 1"
        return bool(self._database.execute(sql, copy.place))
