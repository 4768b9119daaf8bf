-- Times are microseconds since 1970. `created_at` is unique within a table, so it also orders and pages the rows.

CREATE TABLE clock (latest INTEGER NOT NULL) STRICT;
INSERT INTO clock VALUES (0);

CREATE TABLE stores (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    metadata TEXT NOT NULL,
    memories INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL UNIQUE,
    updated_at INTEGER NOT NULL,
    archived_at INTEGER
) STRICT;

-- What the dream that wrote a store left for the next one.
CREATE TABLE ledgers (
    store TEXT PRIMARY KEY REFERENCES stores ON DELETE CASCADE,
    ledger TEXT NOT NULL
) STRICT;

CREATE TABLE versions (
    id TEXT PRIMARY KEY,
    store TEXT NOT NULL REFERENCES stores ON DELETE CASCADE,
    memory TEXT NOT NULL,
    operation TEXT NOT NULL,
    -- The session of the dream that wrote it. NULL for a write through the API.
    session TEXT,
    created_at INTEGER NOT NULL,
    redacted_at INTEGER,
    path TEXT,
    sha256 TEXT,
    size INTEGER,
    -- Last, so that reading the other columns never touches its pages.
    content TEXT
) STRICT;
CREATE INDEX versions_by_store ON versions (store, created_at);
CREATE INDEX versions_by_memory ON versions (memory, created_at);

-- A memory's content is that of its current version.
CREATE TABLE memories (
    id TEXT PRIMARY KEY,
    store TEXT NOT NULL REFERENCES stores ON DELETE CASCADE,
    path TEXT NOT NULL,
    version TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    -- The age that dreams give its notes. NULL if it is unknown.
    source_time INTEGER,
    UNIQUE (store, path)
) STRICT;

CREATE TRIGGER count_memory AFTER INSERT ON memories
BEGIN UPDATE stores SET memories = memories + 1 WHERE id = NEW.store; END;
CREATE TRIGGER uncount_memory AFTER DELETE ON memories
BEGIN UPDATE stores SET memories = memories - 1 WHERE id = OLD.store; END;

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    title TEXT,
    status TEXT NOT NULL,
    -- The size of an imported session's events.
    bytes INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL UNIQUE,
    updated_at INTEGER NOT NULL,
    archived_at INTEGER,
    -- Whether its events came without times, and so have that of their import.
    undated INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE events (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    -- Its place as it was given, which dreams read by.
    position INTEGER NOT NULL,
    -- Its place by time, which lists go by.
    rank INTEGER NOT NULL,
    type TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    json TEXT NOT NULL,
    UNIQUE (session, rank)
) STRICT;

-- A dream outlives the stores and sessions that it names.
CREATE TABLE dreams (
    id TEXT PRIMARY KEY,
    status TEXT NOT NULL,
    store TEXT NOT NULL,
    -- A JSON list of ids.
    sessions TEXT NOT NULL,
    in_place INTEGER NOT NULL,
    model TEXT NOT NULL,
    instructions TEXT,
    session TEXT,
    output TEXT,
    error_type TEXT,
    error_message TEXT,
    created_at INTEGER NOT NULL UNIQUE,
    ended_at INTEGER,
    archived_at INTEGER
) STRICT;
CREATE INDEX dreams_by_status ON dreams (status, created_at);

-- The page quotes notes, so it goes with the store that the dream wrote.
CREATE TABLE reviews (
    dream TEXT PRIMARY KEY REFERENCES dreams,
    store TEXT NOT NULL REFERENCES stores ON DELETE CASCADE,
    html TEXT NOT NULL
) STRICT;
CREATE INDEX reviews_by_store ON reviews (store);
