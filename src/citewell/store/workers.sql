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
CREATE INDEX turns_by_host ON turns (host);
