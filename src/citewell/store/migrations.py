"""The stored format. A released migration never changes: add another."""

from citewell.errors import InputError
from citewell.store.database import Database

_VERSION_1 = """
CREATE TABLE texts (sha256 TEXT PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE snapshots (
    id TEXT PRIMARY KEY, sha256 TEXT NOT NULL REFERENCES texts,
    reader TEXT NOT NULL, marks TEXT NOT NULL
);
CREATE INDEX snapshots_by_text ON snapshots (sha256);
CREATE TABLE holds (
    owner TEXT NOT NULL, snapshot_id TEXT NOT NULL REFERENCES snapshots,
    PRIMARY KEY (owner, snapshot_id)
);
CREATE INDEX holds_by_snapshot ON holds (snapshot_id);
CREATE TABLE runs (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, question TEXT NOT NULL, status TEXT NOT NULL,
    created_at TEXT NOT NULL, parent TEXT, request TEXT NOT NULL, report TEXT, error TEXT,
    lease INTEGER NOT NULL DEFAULT 0, holder TEXT, heartbeat DOUBLE PRECISION
);
CREATE INDEX runs_by_age ON runs (created_at);
CREATE TABLE steps (
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, key TEXT NOT NULL,
    result TEXT NOT NULL, PRIMARY KEY (run_id, key)
);
CREATE TABLE files (
    root TEXT NOT NULL, path TEXT NOT NULL, stamp TEXT NOT NULL, source TEXT, problem TEXT,
    PRIMARY KEY (root, path)
);
CREATE TABLE cache (key TEXT PRIMARY KEY, value TEXT NOT NULL, expires DOUBLE PRECISION NOT NULL);
CREATE INDEX cache_by_expiry ON cache (expires)
"""

_VERSION_2 = """
ALTER TABLE runs ADD COLUMN origin TEXT NOT NULL DEFAULT 'user';
CREATE TABLE events (
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, number INTEGER NOT NULL,
    event TEXT NOT NULL, PRIMARY KEY (run_id, number)
);
CREATE TABLE batches (key TEXT PRIMARY KEY, id TEXT NOT NULL);
CREATE TABLE batch_runs (
    run_id TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE, batch TEXT NOT NULL,
    question TEXT NOT NULL, UNIQUE (batch, question)
);
CREATE TABLE batch_files (path TEXT PRIMARY KEY, report TEXT NOT NULL);
CREATE TABLE ledgers (
    name TEXT PRIMARY KEY, usd DOUBLE PRECISION, spent DOUBLE PRECISION NOT NULL DEFAULT 0
);
CREATE TABLE reservations (
    id TEXT PRIMARY KEY, ledger TEXT NOT NULL REFERENCES ledgers,
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, amount DOUBLE PRECISION NOT NULL
);
CREATE TABLE threads (name TEXT PRIMARY KEY, updated_at TEXT NOT NULL);
CREATE TABLE thread_turns (
    thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE, number INTEGER NOT NULL,
    question TEXT NOT NULL, report TEXT NOT NULL, PRIMARY KEY (thread, number)
);
CREATE TABLE thread_sources (
    thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE, number INTEGER NOT NULL,
    source TEXT NOT NULL, private INTEGER NOT NULL, PRIMARY KEY (thread, number)
);
CREATE TABLE documents (
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, source TEXT NOT NULL,
    root TEXT NOT NULL, read_at TEXT NOT NULL, place TEXT NOT NULL, notices TEXT NOT NULL,
    PRIMARY KEY (run_id, source)
);
CREATE INDEX documents_by_place ON documents (place);
CREATE TABLE hosts (
    host TEXT PRIMARY KEY, ceiling INTEGER NOT NULL, next_start DOUBLE PRECISION NOT NULL
);
CREATE TABLE turns (id TEXT PRIMARY KEY, host TEXT NOT NULL, expires DOUBLE PRECISION NOT NULL);
CREATE INDEX turns_by_host ON turns (host)
"""

MIGRATIONS = [_VERSION_1, _VERSION_2]


def migrate(database: Database) -> None:
    """Brings the store up to this release's format. One from a newer release is left untouched."""
    if _version(database) == len(MIGRATIONS):
        return
    with database.transaction():
        database.lock("format")
        version = _version(database)
        database.execute("CREATE TABLE IF NOT EXISTS format (version INTEGER NOT NULL)")
        for migration in MIGRATIONS[version:]:
            for statement in migration.split(";"):
                database.execute(statement)
        database.execute("DELETE FROM format")
        database.execute("INSERT INTO format VALUES (?)", len(MIGRATIONS))


def _version(database: Database) -> int:
    if not database.has_table("format"):
        return 0
    version: int = database.execute("SELECT version FROM format")[0][0]
    if version > len(MIGRATIONS):
        raise InputError(
            f"The store {database.name} has format {version}, and this release reads up to "
            f"{len(MIGRATIONS)}. Upgrade Citewell to open it."
        )
    return version
