CREATE TABLE threads (name TEXT PRIMARY KEY, updated_at TEXT NOT NULL);
CREATE TABLE thread_turns (
    thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE, number INTEGER NOT NULL,
    question TEXT NOT NULL, report TEXT NOT NULL, PRIMARY KEY (thread, number)
);
CREATE TABLE thread_sources (
    thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE, number INTEGER NOT NULL,
    source TEXT NOT NULL, private INTEGER NOT NULL, PRIMARY KEY (thread, number)
);
