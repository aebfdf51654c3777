CREATE TABLE batches (key TEXT PRIMARY KEY, id TEXT NOT NULL);
CREATE TABLE batch_runs (
    run_id TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE, batch TEXT NOT NULL,
    question TEXT NOT NULL, UNIQUE (batch, question)
);
CREATE TABLE batch_files (path TEXT PRIMARY KEY, report TEXT NOT NULL);
