CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

CREATE TABLE browsers (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    product TEXT,
    product_version TEXT,
    extension_version TEXT,
    key_storage TEXT NOT NULL
) STRICT;

-- Outlives the pairing, so that forgetting a browser and pairing it again does not loosen it.
CREATE TABLE browser_policies (id TEXT PRIMARY KEY, policy TEXT NOT NULL) STRICT;

CREATE TABLE scriptcats (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    paired_at INTEGER NOT NULL,
    product TEXT,
    product_version TEXT,
    extension_version TEXT
) STRICT;

CREATE TABLE rules (site TEXT NOT NULL, kind TEXT NOT NULL, client TEXT) STRICT;
CREATE UNIQUE INDEX rules_once ON rules (site, kind, ifnull(client, ''));

CREATE TABLE grants (
    client TEXT NOT NULL,
    privilege TEXT NOT NULL, -- JSON
    created_at INTEGER NOT NULL,
    last_used_at INTEGER NOT NULL,
    expires_at INTEGER,
    PRIMARY KEY (client, privilege)
) STRICT;

CREATE TABLE audit (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL,
    client TEXT NOT NULL,
    browser TEXT,
    tab_id INTEGER,
    site TEXT,
    operation TEXT NOT NULL,
    summary TEXT NOT NULL,
    decision TEXT,
    outcome TEXT NOT NULL,
    duration_ms REAL NOT NULL,
    result_bytes INTEGER NOT NULL,
    undo INTEGER
) STRICT;
CREATE INDEX audit_at ON audit (at);

-- Holds each row's words and a token for each of its filter values, so any mix of search and filters is one look-up.
CREATE VIRTUAL TABLE audit_terms USING fts5 (
    terms, content = '', contentless_delete = 1, detail = none, tokenize = 'ascii', prefix = '1 2 3'
);

CREATE TABLE audit_facets (
    kind TEXT NOT NULL,
    value TEXT NOT NULL,
    last_at INTEGER NOT NULL,
    PRIMARY KEY (kind, value)
) STRICT, WITHOUT ROWID;

-- Bookmarks that an agent removed, for as long as the audit log is kept.
CREATE TABLE removals (id INTEGER PRIMARY KEY, at INTEGER NOT NULL, content TEXT NOT NULL) STRICT;

-- Tabs that a secret has been sent to. Origins and selectors stand one a line.
CREATE TABLE vault_markers (
    kind TEXT NOT NULL,
    browser TEXT NOT NULL,
    tab_id INTEGER NOT NULL,
    target_id TEXT NOT NULL,
    owner TEXT NOT NULL,
    origins TEXT NOT NULL,
    selectors TEXT NOT NULL,
    since INTEGER NOT NULL
) STRICT;

-- The SHA-256 of each request ID that `sctl vault` has used.
CREATE TABLE vault_requests (hash BLOB PRIMARY KEY, at INTEGER NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE vault_notes (
    kind INTEGER NOT NULL,
    number INTEGER NOT NULL,
    browser TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (kind, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE claims (
    browser TEXT NOT NULL,
    tab INTEGER NOT NULL,
    owner TEXT NOT NULL,
    label TEXT NOT NULL,
    process INTEGER,
    renewed_at INTEGER NOT NULL,
    PRIMARY KEY (browser, tab)
) STRICT;

-- Their secrets are in the keychain.
CREATE TABLE logins (
    id TEXT PRIMARY KEY,
    label TEXT NOT NULL,
    origins TEXT NOT NULL, -- JSON
    has_username INTEGER NOT NULL,
    has_password INTEGER NOT NULL,
    has_totp INTEGER NOT NULL
) STRICT;
