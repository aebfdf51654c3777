"""The jobs in Procrastinate's queue, one a run. A job and its run change in one transaction.

A run that goes back into the queue gets a new job. So a worker that was only paused, and wakes
after its run was given away, finds its job gone and can end neither.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

from procrastinate.jobs import Job
from procrastinate.manager import JobManager

from citewell.errors import InputError
from citewell.evidence.codec import from_data
from citewell.jobs.engine import Connector, migrate_queue
from citewell.jobs.queue import CANCELLED
from citewell.store.database import Database
from citewell.store.postgres import PostgresDatabase
from citewell.store.runs import Lease, Run, Runs, StaleLeaseError

QUEUE, TASK = "citewell", "run"
# A worker whose heartbeat has been silent for this long counts as dead.
SILENCE_SECONDS = 10.0
# After so many deaths of its worker a run is given one to itself, and after so many it fails.
_SUSPECT_AT, _GUILTY_AT = 2, 4
_KILLER = (
    f"The worker died {_GUILTY_AT} times at the same step of this run, twice with no other run. "
    "It may need more memory."
)
UNFINISHED = ("queued", "running", "interrupted")
_OPEN_JOBS = "FROM procrastinate_jobs WHERE status IN ('todo', 'doing')"


@dataclass(frozen=True)
class Ticket:
    """All that a job holds. `deaths` counts the workers that died since the run had `steps`."""

    run_id: str
    deaths: int = 0
    steps: int = 0

    @property
    def is_suspect(self) -> bool:
        return self.deaths >= _SUSPECT_AT


class Board:
    """Blocking."""

    def __init__(self, database: Database, runs: Runs) -> None:
        assert isinstance(database, PostgresDatabase)
        migrate_queue(database)
        self.database, self._runs = database, runs
        self.connector = Connector(database)
        self._manager = JobManager(self.connector)

    def add(self, run_id: str) -> None:
        with self.database.transaction():
            run = self._runs.lock(run_id)
            if run.status in ("failed", "interrupted"):
                self._runs.take_away(run.id, "queued")
            if not self.queued([run.id]):
                self._defer(Ticket(run.id), priority=0)

    def acquire(self, job: Job, run_id: str) -> Lease:
        """The run may have been cancelled, or given away, since the job was fetched."""
        with self.database.transaction():
            lease = self._runs.acquire(run_id)
            if not self.database.execute("SELECT 1 FROM procrastinate_jobs WHERE id = ?", job.id):
                raise StaleLeaseError(f"Run {run_id} was cancelled or taken over meanwhile.")
        return lease

    def cancel(self, run_id: str) -> None:
        """Its worker can write no more from now on, and stops when it sees that the job is gone."""
        with self.database.transaction():
            run = self._runs.lock(run_id)
            if not self.database.execute(f"DELETE {_OPEN_JOBS} AND lock = ? RETURNING 1", run.id):
                self._runs.idle(run.id)
            if run.status in UNFINISHED:
                self._runs.take_away(run.id, "interrupted", CANCELLED)

    def settle(self, job: Job) -> Run | None:
        """Ends a job that its worker has let go of. If the run is not over, it is queued again."""
        with self.database.transaction():
            run = self._remove(job)
            if run and run.status in UNFINISHED:
                if run.status == "interrupted":
                    self._runs.take_away(run.id, "queued")
                self._defer(ticket_of(job), priority=1)
        return run

    def rescue(self, jobs: Sequence[Job]) -> list[str]:
        """Takes all the jobs of one dead worker. Returns the ids of the runs that it took."""
        with self.database.transaction():
            taken = [(job, self._remove(job)) for job in sorted(jobs, key=lambda job: job.id or 0)]
            unfinished = [ticket_of(job) for job, run in taken if run and run.status in UNFINISHED]
            for ticket in unfinished:
                ticket = self._after_death(ticket, alone=len(jobs) == 1)
                if ticket.deaths >= _GUILTY_AT:
                    self._runs.take_away(ticket.run_id, "failed", _KILLER)
                else:
                    self._runs.take_away(ticket.run_id, "queued")
                    self._defer(ticket, priority=1)
        return [ticket.run_id for ticket in unfinished]

    def queued(self, run_ids: Sequence[str]) -> set[str]:
        rows = self.database.execute(f"SELECT lock {_OPEN_JOBS} AND lock = ANY(?)", list(run_ids))
        return {run_id for (run_id,) in rows}

    def is_unfinished(self, run_id: str) -> bool:
        return self._runs.get(run_id).status in UNFINISHED

    def jobs_of(self, worker_id: int) -> set[int]:
        sql = "SELECT id FROM procrastinate_jobs WHERE status = 'doing' AND worker_id = ?"
        return {job_id for (job_id,) in self.database.execute(sql, worker_id)}

    def length(self) -> int:
        return int(self.database.execute(f"SELECT COUNT(*) {_OPEN_JOBS}")[0][0])

    def has_workers(self) -> bool:
        sql = "SELECT 1 FROM procrastinate_workers WHERE last_heartbeat > now() - ?::interval"
        return bool(self.database.execute(sql, f"{SILENCE_SECONDS} seconds"))

    def beat(self, worker_id: int) -> None:
        """Also registers a worker again that was paused for so long that it was struck off."""
        self.database.execute(
            "INSERT INTO procrastinate_workers (id) OVERRIDING SYSTEM VALUE VALUES (?) "
            "ON CONFLICT (id) DO UPDATE SET last_heartbeat = now()",
            worker_id,
        )

    def _after_death(self, ticket: Ticket, alone: bool) -> Ticket:
        [(steps,)] = self.database.execute(
            "SELECT COUNT(*) FROM steps WHERE run_id = ?", ticket.run_id
        )
        if steps > ticket.steps:
            return replace(ticket, deaths=1, steps=steps)
        # A suspect that was not alone had not begun: it was waiting for the others to end.
        return replace(ticket, deaths=ticket.deaths + (alone or not ticket.is_suspect))

    def _remove(self, job: Job) -> Run | None:
        """The job's run, locked. None if either was gone already."""
        run, run_id = None, ticket_of(job).run_id
        with suppress(InputError):
            run = self._runs.lock(run_id)
        sql = "DELETE FROM procrastinate_jobs WHERE id = ? RETURNING 1"
        return run if self.database.execute(sql, job.id) else None

    def _defer(self, ticket: Ticket, priority: int) -> None:
        job = Job(
            queue=QUEUE,
            task_name=TASK,
            task_kwargs=asdict(ticket),
            lock=ticket.run_id,
            queueing_lock=None,
            priority=priority,
        )
        self._manager.defer_job(job)


def ticket_of(job: Job) -> Ticket:
    return from_data(Ticket, job.task_kwargs)
