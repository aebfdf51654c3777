"""The requests that all machines have in flight to each host, and when the next may start."""

import secrets
from collections.abc import Iterable

from citewell.store.database import Database

# A turn that is not renewed for this long belonged to a process that has died.
TURN_SECONDS = 10.0
_NO_CEILING = 1000
_FORGET_SECONDS = 300


class Turns:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._busy = (
            f"(SELECT COUNT(*) FROM turns WHERE host = hosts.host AND expires > {database.now})"
        )

    def wait_for(self, host: str, at_once: int) -> float | None:
        """None if a turn is free. Otherwise the seconds that it will take at the least."""
        now = self._database.now
        rows = self._database.execute(
            f"SELECT next_start - {now} FROM hosts WHERE host = ? AND NOT ({self._is_free()})",
            host,
            at_once,
        )
        return max(0.0, float(rows[0][0])) if rows else None

    def take(self, host: str, at_once: int, gap: float) -> str | None:
        """The id of a new turn, or None if none is free."""
        now, turn = self._database.now, secrets.token_hex(8)
        with self._database.transaction():
            self._database.lock(f"host:{host}")
            if not self._database.execute(
                f"INSERT INTO hosts VALUES (?, {_NO_CEILING}, {now} + ?) ON CONFLICT (host) "
                f"DO UPDATE SET next_start = excluded.next_start WHERE {self._is_free()} "
                "RETURNING 1",
                host,
                gap,
                at_once,
            ):
                return None
            sql = f"INSERT INTO turns VALUES (?, ?, {now} + ?)"
            self._database.execute(sql, turn, host, TURN_SECONDS)
        return turn

    def end(self, turn: str) -> None:
        self._database.execute("DELETE FROM turns WHERE id = ?", turn)

    def renew(self, turns: Iterable[str]) -> None:
        sql = f"UPDATE turns SET expires = {self._database.now} + ? WHERE id = ?"
        self._database.execute_many(sql, [(TURN_SECONDS, turn) for turn in turns])

    def slow_down(self, host: str, seconds: float) -> None:
        """Pauses the host, and then allows fewer requests than are now in flight."""
        fewer, later = f"{self._busy} - 1", f"{self._database.now} + ?"
        self._database.execute(
            f"UPDATE hosts SET ceiling = CASE WHEN {fewer} < 1 THEN 1 "
            f"WHEN {fewer} < ceiling THEN {fewer} ELSE ceiling END, "
            f"next_start = CASE WHEN next_start < {later} THEN {later} ELSE next_start END "
            "WHERE host = ?",
            seconds,
            seconds,
            host,
        )

    def forget_idle_hosts(self) -> None:
        now = self._database.now
        self._database.execute(f"DELETE FROM turns WHERE expires < {now} - {_FORGET_SECONDS}")
        self._database.execute(
            f"DELETE FROM hosts WHERE next_start < {now} - {_FORGET_SECONDS} AND {self._busy} = 0"
        )

    def _is_free(self) -> str:
        """SQL whose one parameter is how many may be in flight."""
        started = f"hosts.next_start <= {self._database.now}"
        return f"{started} AND {self._busy} < hosts.ceiling AND {self._busy} < ?"
