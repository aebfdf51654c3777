"""Connections and transactions. The SQL in this package runs on SQLite and PostgreSQL alike."""

import sqlite3
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Protocol

from filelock import FileLock

from citewell.errors import CitewellError, InputError

Row = tuple[Any, ...]


class StoreUnavailableError(CitewellError):
    """The database's server is away, or dropped a transaction. Nothing is wrong with the work."""

    exit_status = 3


class Database(Protocol):
    """Safe to share between threads. Statements mark their parameters with `?`."""

    name: str
    # SQL for the seconds since 1970 by the database's clock, which all machines agree on.
    now: str

    def execute(self, sql: str, *parameters: object) -> list[Row]: ...

    def execute_many(self, sql: str, rows: Sequence[Row]) -> None: ...

    def transaction(self) -> AbstractContextManager[None]:
        """This thread's statements happen together or not at all. Never await inside one.

        On PostgreSQL transactions run side by side, and each statement sees what others have
        committed. One that writes because of what it read must first `lock`, or update the row.
        """

    def lock(self, *names: str, shared: bool = False) -> None:
        """Waits for the transactions that locked any of these names, and holds them until this
        one ends. Shared locks do not wait for each other.
        """

    def has_table(self, table: str) -> bool: ...


class SqliteDatabase:
    now = "((julianday('now') - 2440587.5) * 86400)"

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._path = path
        self._local = threading.local()
        # Not one a thread: each takes a millisecond to open, and keeps up to 2 MB of pages.
        self._idle: deque[sqlite3.Connection] = deque()

    def execute(self, sql: str, *parameters: object) -> list[Row]:
        with self._connection() as connection:
            return connection.execute(sql, parameters).fetchall()

    def execute_many(self, sql: str, rows: Sequence[Row]) -> None:
        with self.transaction(), self._connection() as connection:
            connection.executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._connection() as connection:
            if connection.in_transaction:
                yield
                return
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield

    def lock(self, *names: str, shared: bool = False) -> None:
        """Every transaction has the whole file to itself already."""

    def has_table(self, table: str) -> bool:
        return bool(self.execute("SELECT 1 FROM sqlite_master WHERE name = ?", table))

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        """That of this thread's transaction, or else one that no other thread is using."""
        outer = getattr(self._local, "connection", None)
        try:
            connection = self._local.connection = outer or self._take()
            try:
                yield connection
            finally:
                self._local.connection = outer
                if not (outer or connection.in_transaction):
                    self._idle.append(connection)
        except sqlite3.DatabaseError as error:
            raise InputError(f"Cannot use the store {self.name}: {error}.") from error

    def _take(self) -> sqlite3.Connection:
        try:
            return self._idle.pop()
        except IndexError:
            return self._connect()

    def _connect(self) -> sqlite3.Connection:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            # Switching a new file to WAL does not wait for other connections, so take turns.
            with FileLock(self._path.with_suffix(".lock")):
                connection = sqlite3.connect(
                    self._path, timeout=60, isolation_level=None, check_same_thread=False
                )
                # The mode lasts, and a file that is already there may not be ours to change.
                if self._path.stat().st_size == 0:
                    connection.execute("PRAGMA journal_mode = WAL")
        except OSError as error:
            raise InputError(f"Cannot use the store {self.name}: {error.strerror}.") from error
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA secure_delete = ON")
        return connection
