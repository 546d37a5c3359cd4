"""The index of one checkout: a cache, deleted whenever it cannot be used. Hooks import this."""

import os
import sqlite3

from memlora.symbols.paths import INDEX_FILE

# Raise it when the tables, or what is extracted into them, change.
VERSION = 2
LOCK_WAIT_SECONDS = 10
HOOK_WAIT_SECONDS = 0.05

_TABLES = f"""
BEGIN;
CREATE TABLE files (
    id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp TEXT, modified INTEGER, digest TEXT,
    skipped TEXT, lines INTEGER, rank REAL DEFAULT 0);
CREATE TABLE outlines (
    file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    defines TEXT, imports TEXT, symbols TEXT);
CREATE TABLE words (
    file INTEGER REFERENCES files ON DELETE CASCADE, field TEXT,
    terms BLOB, sizes BLOB, counts BLOB, UNIQUE (file, field));
CREATE TABLE identifiers (file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE, hashes BLOB);
CREATE TABLE edges (
    source INTEGER, target INTEGER, weight REAL, imported INTEGER,
    PRIMARY KEY (source, target)) WITHOUT ROWID;
CREATE TABLE used_names (file INTEGER PRIMARY KEY, names TEXT);
CREATE TABLE state (ranked INTEGER);
INSERT INTO state VALUES (0);
PRAGMA user_version = {VERSION};
COMMIT;"""


class OutdatedError(sqlite3.DatabaseError):
    """Another version of memlora wrote this index."""


def open_for_writing(path: str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
    try:
        if _version(db) == 0:
            db.execute("PRAGMA journal_mode = WAL")
            db.executescript(_TABLES)
        _require_current(db)
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA foreign_keys = ON")
    except sqlite3.DatabaseError:
        db.close()
        raise
    return db


def open_for_reading(folder: str) -> sqlite3.Connection:
    """Open the index as it stands, without waiting for whoever is writing it."""
    path = os.path.join(folder, INDEX_FILE)
    if not os.path.exists(path):
        raise FileNotFoundError(path)
    db = sqlite3.connect(path, timeout=HOOK_WAIT_SECONDS)
    try:
        _require_current(db)
    except sqlite3.DatabaseError:
        db.close()
        raise
    return db


def discard(folder: str) -> None:
    for suffix in ("", "-wal", "-shm"):
        if os.path.exists(path := os.path.join(folder, INDEX_FILE + suffix)):
            os.unlink(path)


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _require_current(db: sqlite3.Connection) -> None:
    if _version(db) != VERSION:
        raise OutdatedError
