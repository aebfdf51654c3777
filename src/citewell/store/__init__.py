"""The database of snapshots, runs and finished steps."""

import secrets
from pathlib import Path

from filelock import FileLock

from citewell.errors import InputError, missing_extra
from citewell.store.cache import Cache, RunCache
from citewell.store.database import Database, SqliteDatabase
from citewell.store.documents import Documents
from citewell.store.event_log import EventLog
from citewell.store.files import Files
from citewell.store.migrations import migrate
from citewell.store.runs import Lease, Runs
from citewell.store.snapshots import Snapshots


class Store:
    """The tables of one database. Hand a part only the one that it uses."""

    def __init__(self, database: Database, place: str = "") -> None:
        migrate(database)
        self.database = database
        self.snapshots = Snapshots(database)
        self.files = Files(database, self.snapshots, place)
        self.documents = Documents(database, self.files)
        self.runs = Runs(database, self.snapshots, self.documents)
        self.cache = Cache(database, self.snapshots)
        self.event_log = EventLog(database)

    def cache_for(self, lease: Lease, fresh: bool) -> Cache:
        return RunCache(self.database, self.snapshots, self.runs, lease, fresh)


def open_store(home: Path, database_url: str | None = None) -> Store:
    """The store in PostgreSQL if there is a URL, and otherwise the one in the home folder."""
    if database_url is None:
        return Store(SqliteDatabase(home / "citewell.db"))
    try:
        from citewell.store.postgres import PostgresDatabase
    except ImportError:
        raise missing_extra("postgres", "CITEWELL_DATABASE_URL") from None
    return Store(PostgresDatabase(database_url), _place(home))


def _place(home: Path) -> str:
    """Tells this machine's files from those that others have at the same paths."""
    path = home / "machine-id"
    try:
        home.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(home / "citewell.lock"):
            if not path.exists():
                path.write_text(secrets.token_hex(8))
            return f"{path.read_text().strip()}:"
    except OSError as error:
        raise InputError(f"Cannot use CITEWELL_HOME, {home}: {error.strerror}.") from error
