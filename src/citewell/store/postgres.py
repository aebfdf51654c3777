"""The store's database on PostgreSQL, which outlasts a restart of the server.

A transaction that loses its connection, or a deadlock, is played again from its start. If every
statement answers as it did before, the caller never knows. Each transaction also writes a receipt,
so one whose COMMIT got no answer is repeated only if it had not taken effect.
"""

import hashlib
import re
import secrets
import threading
import time
import weakref
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, TypeVar

import psycopg
from psycopg.pq import TransactionStatus

from citewell.errors import InputError
from citewell.store.database import Row, StoreUnavailableError
from citewell.store.postgres_server import Connection, Server

T = TypeVar("T")
Parameters = Sequence[object] | Mapping[str, object] | None

CONNECTIONS = 8
PATIENCE_SECONDS = 60.0
# The server ends the transaction of a paused process after this, and so frees its locks.
IDLE_SECONDS = 10.0

_PASSING = (
    psycopg.errors.AdminShutdown,
    psycopg.errors.CrashShutdown,
    psycopg.errors.DeadlockDetected,
    psycopg.errors.IdleInTransactionSessionTimeout,
    # From a server that has just handed over to another.
    psycopg.errors.ReadOnlySqlTransaction,
)
_RECEIPTS = """
SELECT pg_advisory_xact_lock(0, 0);
CREATE TABLE IF NOT EXISTS receipts (writer TEXT PRIMARY KEY, token TEXT, made TIMESTAMPTZ)
"""
_OLD_RECEIPTS = "DELETE FROM receipts WHERE made < now() - interval '1 day'"
# It waits for an earlier try that is still open, and gives no row if that one was committed.
_BEGIN = """
BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = %s;
INSERT INTO receipts VALUES (%s, %s, now()) ON CONFLICT (writer) DO UPDATE
SET token = excluded.token, made = excluded.made WHERE receipts.token <> excluded.token RETURNING 1
"""


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: list[Row]


@dataclass
class _Session:
    """One thread's use of a connection, for one query or one transaction."""

    connection: Connection | None = None
    token: str = field(default_factory=lambda: secrets.token_hex(8))
    done: list[tuple[str, Parameters, Answer]] = field(default_factory=list)


class PostgresDatabase:
    now = "date_part('epoch', statement_timestamp())"

    def __init__(self, url: str) -> None:
        self._server = Server(url)
        self.name = self._server.name
        self._writer = secrets.token_hex(8)
        self._has_receipts = False
        self._local = threading.local()
        self._places = threading.Semaphore(CONNECTIONS)
        # A server that was never there is not waited for.
        self._idle = deque([self._server.connect()])
        weakref.finalize(self, _close_all, self._idle)

    def execute(self, sql: str, *parameters: object) -> list[Row]:
        statement, values = _with_placeholders(sql), [*map(_adapted, parameters)]
        if self._transaction or not sql.lstrip().startswith("SELECT"):
            return self.run(statement, values).rows
        with self._session() as session:
            return self._patiently(session, lambda c: _ask(c, statement, values)).rows

    def execute_many(self, sql: str, rows: Sequence[Row]) -> None:
        if rows:
            script = "\n;".join([_with_placeholders(sql)] * len(rows))
            self.run(script, [_adapted(value) for row in rows for value in row])

    def run(self, sql: str, parameters: Parameters = None) -> Answer:
        """SQL in psycopg's own style, as part of this thread's transaction or as a whole one."""
        with self.transaction():
            session = self._local.transaction
            answer = self._patiently(session, partial(self._go_on, session, sql, parameters))
            session.done.append((sql, parameters, answer))
            return answer

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._transaction:
            yield
            return
        self._prepare_receipts()
        with self._session() as session:
            self._local.transaction = session
            try:
                yield
                if session.done:
                    self._patiently(session, partial(self._go_on, session, "COMMIT", None))
            finally:
                self._local.transaction = None

    def lock(self, *names: str, shared: bool = False) -> None:
        # Always in the same order, so that two calls cannot deadlock.
        if keys := sorted({_lock_key(name) for name in names}):
            function = "pg_advisory_xact_lock" + "_shared" * shared
            self.run(f"SELECT {function}(key) FROM unnest(%s::bigint[]) AS key", [keys])

    def has_table(self, table: str) -> bool:
        sql = "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = ?"
        return bool(self.execute(sql, table))

    def skip_the_line(self) -> None:
        """From now on this thread does not wait for a free connection. It is for a heartbeat."""
        self._local.places = threading.Semaphore()

    @property
    def _transaction(self) -> _Session | None:
        return getattr(self._local, "transaction", None)

    def _prepare_receipts(self) -> None:
        """Not before the first write, since a store from a newer release must stay untouched."""
        if not self._has_receipts:
            sql = _OLD_RECEIPTS if self.has_table("receipts") else _RECEIPTS
            with self._session() as session:
                self._patiently(session, lambda connection: _ask(connection, sql, None))
            self._has_receipts = True

    def _go_on(
        self, session: _Session, sql: str, parameters: Parameters, connection: Connection
    ) -> Answer:
        """Adds a statement to the transaction, which on a new connection is first played again."""
        if connection.info.transaction_status == TransactionStatus.IDLE:
            writer = f"{self._writer}:{threading.get_ident()}"
            if not _ask(connection, _BEGIN, [int(IDLE_SECONDS * 1000), writer, session.token]).rows:
                return Answer([], [])
            for earlier, given, answer in session.done:
                if _unordered(_ask(connection, earlier, given)) != _unordered(answer):
                    connection.close()
                    raise _OvertakenError(
                        f"A write to the store {self.name} was cut off, and is now out of date. "
                        "Try again."
                    )
        elif connection.info.transaction_status == TransactionStatus.INERROR:
            # PostgreSQL would answer COMMIT by rolling back, without an error.
            raise InputError(f"Cannot use the store {self.name}: a statement was refused.")
        return _ask(connection, sql, parameters)

    def _patiently(self, session: _Session, action: Callable[[Connection], T]) -> T:
        deadline, pause = None, 0.01
        while True:
            try:
                if session.connection is None or session.connection.closed:
                    session.connection = self._server.connect()
                return action(session.connection)
            except _OvertakenError:
                raise
            except (psycopg.Error, StoreUnavailableError) as error:
                failure = self._passing_failure(error, session.connection)
            if session.connection:
                session.connection.close()
            deadline = deadline or time.monotonic() + PATIENCE_SECONDS
            if time.monotonic() >= deadline:
                raise failure
            time.sleep(pause)
            pause = min(2 * pause, 0.5)

    def _passing_failure(self, error: Exception, connection: Connection | None) -> Exception:
        """Raises InputError for a failure that another try would not mend."""
        if not isinstance(error, psycopg.Error):
            return error
        cause = error.diag.message_primary or type(error).__name__
        if isinstance(error, _PASSING) or (connection and connection.closed):
            return StoreUnavailableError(f"Cannot reach the store {self.name}: {cause}.")
        raise InputError(f"Cannot use the store {self.name}: {cause}.") from None

    @contextmanager
    def _session(self) -> Iterator[_Session]:
        with getattr(self._local, "places", self._places):
            session = _Session()
            with suppress(IndexError):
                session.connection = self._idle.pop()
            try:
                yield session
            finally:
                if session.connection and _reset(session.connection):
                    self._idle.append(session.connection)


class _OvertakenError(StoreUnavailableError):
    """What a transaction had read changed before it could be played again."""


def _ask(connection: Connection, sql: str, parameters: Any) -> Answer:
    """The answer to the last statement."""
    cursor = connection.execute(sql, parameters)
    while cursor.nextset():
        pass
    if (columns := cursor.description) is None:
        return Answer([], [])
    return Answer([column.name for column in columns], cursor.fetchall())


def _reset(connection: Connection) -> bool:
    """Undoes what was left open. False if the connection is of no more use."""
    try:
        connection.rollback()
    except psycopg.Error:
        connection.close()
    return not connection.closed


def _close_all(connections: deque[Connection]) -> None:
    for connection in connections:
        connection.close()


def _unordered(answer: Answer) -> Counter[str]:
    return Counter(map(repr, answer.rows))


@lru_cache(maxsize=512)
def _with_placeholders(sql: str) -> str:
    """A question mark in a string or a comment is no parameter."""
    escaped = sql.replace("%", "%%")
    return re.sub(r"--.*|'[^']*'|\?", lambda m: "%s" if m[0] == "?" else m[0], escaped)


def _adapted(value: object) -> object:
    """SQLite stores a bool as a number, and takes NUL in text. PostgreSQL does neither."""
    if isinstance(value, str):
        return value.replace("\0", "\ufffd")
    return int(value) if isinstance(value, bool) else value


def _lock_key(name: str) -> int:
    digest = hashlib.sha256(name.encode(errors="replace")).digest()
    return int.from_bytes(digest[:8], signed=True)
