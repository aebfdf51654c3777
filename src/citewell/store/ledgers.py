"""Budgets that many runs share, in whichever processes they work."""

import secrets

from citewell.store.database import Database
from citewell.store.runs import Runs


class Ledgers:
    """Each has a limit in dollars, or None, and the total that has been spent."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def set_limit(self, name: str, usd: float | None) -> None:
        """Opens the ledger if it is new. What it has spent stays."""
        self._database.execute(
            "INSERT INTO ledgers (name, usd) VALUES (?, ?) "
            "ON CONFLICT (name) DO UPDATE SET usd = excluded.usd",
            name,
            usd,
        )

    def limit(self, name: str) -> float | None:
        usd: float | None = self._database.execute("SELECT usd FROM ledgers WHERE name = ?", name)[
            0
        ][0]
        return usd

    def spent(self, name: str) -> float:
        return float(self._database.execute("SELECT spent FROM ledgers WHERE name = ?", name)[0][0])


class RunLedger:
    """A ledger as one attempt at a run uses it. Make it once the attempt has the run's lease."""

    def __init__(self, database: Database, runs: Runs, name: str, run_id: str) -> None:
        self._database, self._runs = database, runs
        self._name, self._run_id = name, run_id
        database.execute("DELETE FROM reservations WHERE run_id = ?", run_id)

    def reserve(self, amount: float, ceiling: float) -> str | None:
        reservation = self._try(amount, ceiling)
        if reservation is None and self._release_dead():
            return self._try(amount, ceiling)
        return reservation

    def release(self, reservation: str) -> None:
        self._database.execute("DELETE FROM reservations WHERE id = ?", reservation)

    def spend(self, amount: float) -> None:
        sql = "UPDATE ledgers SET spent = spent + ? WHERE name = ?"
        self._database.execute(sql, amount, self._name)

    def open_reservations(self) -> int:
        sql = "SELECT COUNT(*) FROM reservations WHERE ledger = ?"
        return int(self._database.execute(sql, self._name)[0][0])

    def _try(self, amount: float, ceiling: float) -> str | None:
        with self._database.transaction():
            # The write locks the ledger's row, so the sum below sees every earlier reservation.
            [(spent,)] = self._database.execute(
                "UPDATE ledgers SET spent = spent WHERE name = ? RETURNING spent", self._name
            )
            [(reserved,)] = self._database.execute(
                "SELECT COALESCE(SUM(amount), 0) FROM reservations WHERE ledger = ?", self._name
            )
            if spent + reserved + amount > ceiling:
                return None
            reservation = secrets.token_hex(8)
            self._database.execute(
                "INSERT INTO reservations VALUES (?, ?, ?, ?)",
                reservation,
                self._name,
                self._run_id,
                amount,
            )
        return reservation

    def _release_dead(self) -> bool:
        """A process that was killed has not released what it reserved."""
        sql = "SELECT id, run_id FROM reservations WHERE ledger = ?"
        holders: dict[str, str] = dict(self._database.execute(sql, self._name))
        dead = {run for run in set(holders.values()) if self._runs.get(run).status != "running"}
        # By id, since the run may be resumed meanwhile, and reserve anew.
        for reservation in (name for name, run in holders.items() if run in dead):
            self.release(reservation)
        return bool(dead)
