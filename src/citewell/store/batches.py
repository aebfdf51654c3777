"""Which run answers each question of a batch, and which report each of its files holds."""

import secrets
from collections.abc import Callable
from pathlib import Path

from citewell.evidence.text import sha256
from citewell.store.database import Database


class Batches:
    def __init__(self, database: Database) -> None:
        self._database = database

    def open(self, description: str, fresh: bool) -> str:
        """The id of the newest batch of this description. `fresh` begins another."""
        [(batch,)] = self._database.execute(
            "INSERT INTO batches VALUES (?, ?) ON CONFLICT (key) DO UPDATE "
            f"SET id = {'excluded' if fresh else 'batches'}.id RETURNING id",
            sha256(description),
            secrets.token_hex(6),
        )
        return str(batch)

    def run_of(self, batch: str, question: str) -> str | None:
        sql = "SELECT run_id FROM batch_runs WHERE batch = ? AND question = ?"
        rows = self._database.execute(sql, batch, sha256(question))
        return rows[0][0] if rows else None

    def assign(self, batch: str, question: str, create_run: Callable[[], str]) -> str:
        """The id of the question's one run. Neither a race nor a kill leaves a stray one."""
        with self._database.transaction():
            self._database.lock(f"batch:{batch}:{question}")
            if (run_id := self.run_of(batch, question)) is None:
                sql = "INSERT INTO batch_runs VALUES (?, ?, ?)"
                self._database.execute(sql, run_id := create_run(), batch, sha256(question))
        return run_id

    def is_written(self, path: Path, report: str) -> bool:
        """Whether this report, as JSON, is the last that a batch wrote to the path."""
        sql = "SELECT 1 FROM batch_files WHERE path = ? AND report = ?"
        return bool(self._database.execute(sql, sha256(path.as_uri()), sha256(report)))

    def mark_written(self, path: Path, report: str) -> None:
        self._database.execute(
            "INSERT INTO batch_files VALUES (?, ?) "
            "ON CONFLICT (path) DO UPDATE SET report = excluded.report",
            sha256(path.as_uri()),
            sha256(report),
        )
