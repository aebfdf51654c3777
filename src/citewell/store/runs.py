"""Runs and their finished steps. Only the holder of a run's newest lease may write to it."""

import json
import re
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal

from citewell.errors import CitewellError, InputError
from citewell.evidence.report import Report, Status, report_from_dict
from citewell.evidence.sources import Snapshot
from citewell.evidence.text import normalise
from citewell.store.database import Database, Row
from citewell.store.documents import Documents
from citewell.store.event_log import log_name
from citewell.store.holders import SILENCE_SECONDS, has_died, this_process
from citewell.store.snapshots import Snapshots

_COLUMNS = "id, kind, question, status, created_at, parent, request, error, origin, lease, holder"
# The keys of the steps that hold what a run fetched start with this.
FETCHED = "fetched:"

# Who asked for a run. Only the addresses that the user typed may be private ones.
Origin = Literal["user", "mcp", "server"]


class StaleLeaseError(CitewellError):
    """Another process has taken the run over, or it was deleted."""


class StillRunningError(InputError):
    """A live process is working on the run."""


@dataclass(frozen=True)
class Run:
    id: str
    kind: str
    question: str
    status: Status
    created_at: str
    parent: str | None
    # The JSON of what was asked, from which the run can be started again. It holds no key.
    request: str
    error: str | None
    origin: Origin
    # The number of its newest lease.
    lease: int = 0


@dataclass(frozen=True)
class Lease:
    run_id: str
    number: int


class Runs:
    def __init__(self, database: Database, snapshots: Snapshots, documents: Documents) -> None:
        self._database = database
        self._snapshots = snapshots
        self._documents = documents
        silent = f"status = 'running' AND heartbeat < {database.now} - {SILENCE_SECONDS}"
        self._select = f"SELECT {_COLUMNS}, {silent} FROM runs"

    def create(
        self,
        kind: str,
        question: str,
        request: str,
        parent: str | None = None,
        origin: Origin = "user",
    ) -> Run:
        run_id = secrets.token_hex(6)
        self._database.execute(
            "INSERT INTO runs (id, kind, question, status, created_at, parent, request, origin) "
            "VALUES (?, ?, ?, 'queued', ?, ?, ?, ?)",
            run_id,
            kind,
            question,
            datetime.now(UTC).isoformat(timespec="microseconds"),
            parent,
            request,
            origin,
        )
        return self.get(run_id)

    def branch(self, parent: Run, request: str) -> Run:
        """A new run that has all that `parent` read, and so outlives it."""
        with self._database.transaction():
            parent = self.lock(parent.id)
            run = self.create(parent.kind, parent.question, request, parent.id, parent.origin)
            self._snapshots.share(owner_name(parent.id), owner_name(run.id))
            self._documents.share(parent.id, run.id)
            self._database.execute(
                "INSERT INTO steps SELECT ?, key, result FROM steps "
                "WHERE run_id = ? AND key LIKE ?",
                run.id,
                parent.id,
                f"{FETCHED}%",
            )
        return run

    def get(self, run_id: str) -> Run:
        """Finds a run by its id, or by the first characters of it."""
        run_id = normalise(run_id).strip()
        rows = self._database.execute(f"{self._select} WHERE id = ?", run_id)
        matches = rows or self._starting_with(run_id)
        if len(matches) != 1:
            problem = "More than one run starts with" if matches else "There is no run"
            raise InputError(f"{problem} {run_id!r}. `citewell runs` lists them.")
        return _run(matches[0])

    def lock(self, run_id: str) -> Run:
        """Like `get`, and nobody else changes the run until this transaction ends."""
        sql = "UPDATE runs SET lease = lease WHERE id = ? RETURNING id"
        if self._database.execute(sql, run_id):
            return self.get(run_id)
        return self.lock(self.get(run_id).id)

    def newest_first(self) -> list[Run]:
        rows = self._database.execute(f"{self._select} ORDER BY created_at DESC")
        return [_run(row) for row in rows]

    def report(self, run_id: str) -> Report:
        """The run's report, or an empty one with its status if it has written none."""
        run = self.get(run_id)
        rows = self._database.execute("SELECT report FROM runs WHERE id = ?", run.id)
        if rows and rows[0][0]:
            return report_from_dict({**json.loads(rows[0][0]), "status": run.status})
        return Report(
            id=run.id,
            question=run.question,
            status=run.status,
            kind=run.kind,
            parent=run.parent,
            notices=(run.error,) if run.error else (),
        )

    def delete(self, run_id: str) -> Run:
        with self._database.transaction():
            run = _if_idle(self.lock(run_id))
            self._database.lock(log_name(run.id))
            self._documents.release(run.id)
            self._database.execute("DELETE FROM runs WHERE id = ?", run.id)
            self._snapshots.release(owner_name(run.id))
        return run

    def acquire(self, run_id: str) -> Lease:
        """Makes this process the run's only writer. A report stays until it is replaced."""
        with self._database.transaction():
            run = _if_idle(self.lock(run_id))
            [(number,)] = self._database.execute(
                "UPDATE runs SET lease = lease + 1, status = 'running', error = NULL, "
                "report = CASE WHEN status = 'awaiting_feedback' THEN NULL ELSE report END, "
                f"holder = ?, heartbeat = {self._database.now} WHERE id = ? RETURNING lease",
                this_process(),
                run.id,
            )
        return Lease(run.id, number)

    def renew(self, lease: Lease) -> None:
        self._update(lease, f"heartbeat = {self._database.now}")

    def finish(self, lease: Lease, report: Report) -> None:
        stored = json.dumps(report.to_dict(), ensure_ascii=False)
        self._update(lease, "status = ?, report = ?", report.status, stored)

    def abandon(self, lease: Lease, status: Status, error: str | None = None) -> None:
        self._update(lease, "status = ?, error = ?", status, error)

    def set_idle_status(self, run_id: str, status: Status, error: str | None = None) -> None:
        """For a run that nobody is working on, such as one that goes back into a queue."""
        with self._database.transaction():
            self.take_away(_if_idle(self.lock(run_id)).id, status, error)

    def take_away(self, run_id: str, status: Status, error: str | None = None) -> None:
        """Sets the status. If a process has the run, even a live one, it can write no more."""
        self._database.execute(
            "UPDATE runs SET status = ?, error = ?, "
            "lease = lease + CASE WHEN status = 'running' THEN 1 ELSE 0 END WHERE id = ?",
            status,
            error,
            run_id,
        )

    def refuse(self, run: Run, error: str) -> None:
        """Marks a run failed that could not begin, unless anyone has worked on it since `run`."""
        with self._database.transaction():
            now = self.lock(run.id)
            if now.lease == run.lease and now.status in ("queued", "interrupted", "failed"):
                self.take_away(run.id, "failed", error)

    def keep(self, lease: Lease, snapshots: list[Snapshot]) -> None:
        """Stores snapshots for as long as the run exists."""
        with self._database.transaction():
            self.renew(lease)
            self._snapshots.put_all((snapshot, owner_name(lease.run_id)) for snapshot in snapshots)

    def save_steps(self, lease: Lease, results: Mapping[str, str]) -> None:
        with self._database.transaction():
            self.renew(lease)
            self._database.execute_many(
                "INSERT INTO steps VALUES (?, ?, ?) "
                "ON CONFLICT (run_id, key) DO UPDATE SET result = excluded.result",
                [(lease.run_id, key, result) for key, result in results.items()],
            )

    def forget_steps(self, lease: Lease, keys: Iterable[str]) -> None:
        with self._database.transaction():
            self.renew(lease)
            self._database.execute_many(
                "DELETE FROM steps WHERE run_id = ? AND key = ?", [(lease.run_id, k) for k in keys]
            )

    def steps(self, run_id: str) -> dict[str, str]:
        rows = self._database.execute("SELECT key, result FROM steps WHERE run_id = ?", run_id)
        return dict(rows)

    def step(self, run_id: str, key: str) -> str | None:
        rows = self._database.execute(
            "SELECT result FROM steps WHERE run_id = ? AND key = ?", run_id, key
        )
        return rows[0][0] if rows else None

    def idle(self, run_id: str) -> Run:
        """Like `get`, but refuses a run that a live process is working on."""
        return _if_idle(self.get(run_id))

    def _starting_with(self, start: str) -> list[Row]:
        """By LIKE, since a range of ids depends on the database's collation."""
        if not re.fullmatch("[0-9a-f]+", start):
            return []
        sql = f"{self._select} WHERE id IN (SELECT id FROM runs WHERE id LIKE ? LIMIT 2)"
        return self._database.execute(sql, f"{start}%")

    def _update(self, lease: Lease, assignments: str, *values: object) -> None:
        sql = f"UPDATE runs SET {assignments} WHERE id = ? AND lease = ? RETURNING id"
        if not self._database.execute(sql, *values, lease.run_id, lease.number):
            raise StaleLeaseError(f"Run {lease.run_id} was taken over or deleted meanwhile.")


def owner_name(run_id: str) -> str:
    return f"run:{run_id}"


def _if_idle(run: Run) -> Run:
    if run.status == "running":
        raise StillRunningError(f"Run {run.id} is still running. Wait for it, or stop it first.")
    return run


def _run(row: Row) -> Run:
    *fields, holder, silent = row
    run = Run(*fields)
    if run.status == "running" and (silent or has_died(holder)):
        return replace(run, status="interrupted")
    return run
