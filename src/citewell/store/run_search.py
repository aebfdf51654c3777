"""Finds runs without loading their requests and reports, which can be large."""

from citewell.store.database import Database
from citewell.store.runs import Origin


class RunSearch:
    def __init__(self, database: Database) -> None:
        self._database = database

    def exists(self, run_id: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM runs WHERE id = ?", run_id))

    def matching(self, words: str, kind: str | None, parent: str | None) -> list[str]:
        """The ids, newest first, of those whose question has all the words."""
        rows = self._database.execute(
            "SELECT id, question, kind, parent FROM runs ORDER BY created_at DESC"
        )
        # SQLite knows the case of ASCII letters only.
        wanted = words.casefold().split()
        return [
            run_id
            for run_id, question, its_kind, its_parent in rows
            if kind in (None, its_kind)
            and parent in (None, its_parent)
            and all(word in question.casefold() for word in wanted)
        ]

    def unfinished(self, origin: Origin) -> list[str]:
        """The ids, oldest first, of those that neither ended nor were stopped on purpose."""
        rows = self._database.execute(
            "SELECT id FROM runs WHERE origin = ? AND error IS NULL "
            "AND status IN ('queued', 'running', 'interrupted') ORDER BY created_at",
            origin,
        )
        return [run_id for (run_id,) in rows]

    def any_mentions(self, word: str) -> bool:
        """Whether a run's request holds this word, which must be of letters and digits."""
        sql = "SELECT 1 FROM runs WHERE request LIKE ? LIMIT 1"
        return bool(self._database.execute(sql, f"%{word}%"))
