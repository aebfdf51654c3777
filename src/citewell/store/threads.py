"""Conversations: each turn's report, and the sources that their tools read."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from citewell.errors import InputError
from citewell.evidence.codec import from_json, to_json
from citewell.evidence.report import Report, report_from_dict
from citewell.evidence.sources import Reading, Source
from citewell.store.database import Database
from citewell.store.snapshots import Snapshots


@dataclass(frozen=True)
class Thread:
    name: str
    updated_at: str
    turns: int
    first_message: str


@dataclass(frozen=True)
class Kept:
    """A source of a thread. The words of a `private` one may not be sent to the web."""

    source: Source
    private: bool


class Threads:
    def __init__(self, database: Database, snapshots: Snapshots) -> None:
        self._database = database
        self._snapshots = snapshots

    def newest_first(self) -> list[Thread]:
        rows = self._database.execute(
            "SELECT name, updated_at, (SELECT COUNT(*) FROM thread_turns WHERE thread = name), "
            "COALESCE((SELECT question FROM thread_turns WHERE thread = name AND number = 1), '') "
            "FROM threads ORDER BY updated_at DESC"
        )
        return [Thread(*row) for row in rows]

    def turns(self, name: str) -> list[Report]:
        rows = self._database.execute(
            "SELECT report FROM thread_turns WHERE thread = ? ORDER BY number", name
        )
        return [report_from_dict(json.loads(report)) for (report,) in rows]

    def add_turn(self, name: str, report: Report) -> None:
        with self._database.transaction():
            self._touch(name)
            self._database.execute(
                "INSERT INTO thread_turns SELECT ?, COUNT(*) + 1, ?, ? "
                "FROM thread_turns WHERE thread = ?",
                name,
                report.question,
                json.dumps(report.to_dict(), ensure_ascii=False),
                name,
            )

    def sources(self, name: str) -> list[Kept]:
        rows = self._database.execute(
            "SELECT source, private FROM thread_sources WHERE thread = ? ORDER BY number", name
        )
        return [Kept(from_json(Source, source), bool(private)) for source, private in rows]

    def keep(self, name: str, readings: Sequence[Reading], private: bool) -> list[Source]:
        """Holds their snapshots, and gives each source its id in the thread.

        One that comes from a run keeps the id that it has there, if that is free.
        """
        with self._database.transaction():
            self._touch(name)
            known = {(k.source.uri, k.source.snapshot_id): k.source for k in self.sources(name)}
            for reading in readings:
                key = reading.source.uri, reading.source.snapshot_id
                if key not in known:
                    known[key] = self._add(name, reading, private, list(known.values()))
        return [known[reading.source.uri, reading.source.snapshot_id] for reading in readings]

    def delete(self, name: str) -> None:
        with self._database.transaction():
            sql = "DELETE FROM threads WHERE name = ? RETURNING name"
            if not self._database.execute(sql, name):
                raise InputError(f"There is no thread {name!r}. `citewell chat --list` lists them.")
            self._snapshots.release(_owner(name))

    def _add(self, name: str, reading: Reading, private: bool, known: list[Source]) -> Source:
        taken = {int(source.id[1:]) for source in known}
        own = reading.source.id[1:]
        number = int(own) if own.isdigit() and int(own) not in taken else max(taken, default=0) + 1
        source = replace(reading.source, id=f"S{number}")
        self._snapshots.put(reading.snapshot, _owner(name))
        sql = "INSERT INTO thread_sources VALUES (?, ?, ?, ?)"
        self._database.execute(sql, name, number, to_json(source), int(private))
        return source

    def _touch(self, name: str) -> None:
        """This also locks the thread's row, so that writers number their rows in turn."""
        self._database.execute(
            "INSERT INTO threads VALUES (?, ?) "
            "ON CONFLICT (name) DO UPDATE SET updated_at = excluded.updated_at",
            name,
            datetime.now(UTC).isoformat(timespec="microseconds"),
        )


def _owner(name: str) -> str:
    return f"thread:{name}"
