"""What runs told their watchers, kept so that a watcher can come late or from another machine."""

from collections.abc import Sequence

from citewell.control.events import Event
from citewell.evidence.codec import from_json, to_json
from citewell.store.database import Database


class EventLog:
    """A run's events are numbered from 1, across all the attempts at it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def append(self, run_id: str, events: Sequence[Event]) -> None:
        """Does nothing for a run that has been deleted."""
        with self._database.transaction():
            # Writers take turns, so that a reader never sees a number before the one below it.
            self._database.lock(log_name(run_id))
            self._database.execute_many(
                "INSERT INTO events SELECT id, "
                "(SELECT COALESCE(MAX(number), 0) + 1 FROM events WHERE run_id = runs.id), ? "
                "FROM runs WHERE id = ?",
                [(to_json(event), run_id) for event in events],
            )

    def after(self, run_id: str, number: int) -> list[tuple[int, Event]]:
        rows = self._database.execute(
            "SELECT number, event FROM events WHERE run_id = ? AND number > ? ORDER BY number",
            run_id,
            number,
        )
        return [(number, from_json(Event, event)) for number, event in rows]


def log_name(run_id: str) -> str:
    return f"events:{run_id}"
