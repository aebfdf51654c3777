"""Finds runs without loading their requests and reports, which can be large."""

from citewell.store.database import Database
from citewell.store.runs import Origin


class RunSearch:
    """Each method gives the ids of runs."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def matching(self, words: str, kind: str | None, parent: str | None) -> list[str]:
        """Newest first, those whose question has all the words."""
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
        """Oldest first, those that neither ended nor were stopped on purpose."""
        rows = self._database.execute(
            "SELECT id FROM runs WHERE origin = ? AND error IS NULL "
            "AND status IN ('queued', 'running', 'interrupted') ORDER BY created_at",
            origin,
        )
        return [run_id for (run_id,) in rows]

    def mentioning(self, word: str) -> list[str]:
        """Those whose request holds this word, which must be of letters and digits."""
        rows = self._database.execute("SELECT id FROM runs WHERE request LIKE ?", f"%{word}%")
        return [run_id for (run_id,) in rows]
