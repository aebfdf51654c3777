"""The stored format. A released migration never changes: add another."""

from pathlib import Path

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
)
"""
_DRAFTS = [path.read_text().strip(" \n;") for path in sorted(Path(__file__).parent.glob("*.sql"))]

MIGRATIONS = [_VERSION_1, ";".join([_VERSION_2, *_DRAFTS])]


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
