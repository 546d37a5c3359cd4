"""Opening the store with plain `sqlite3`, for hooks and for commands that only read."""

import os
import sqlite3

from memlora.errors import MemloraError

SCHEMA_VERSION = 2


class NotReadyError(MemloraError):
    """The store is missing or outdated; opening it for writing brings it up to date."""


def connect(path: str, timeout: float = 5.0) -> sqlite3.Connection:
    if not os.path.exists(path):
        raise NotReadyError("This project has no store yet. Run `memlora import`.")
    db = sqlite3.connect(path, timeout=timeout, isolation_level=None)
    try:
        if schema_version(db) < SCHEMA_VERSION:
            raise NotReadyError("This project's store needs an upgrade. Run `memlora replay`.")
        db.execute("PRAGMA synchronous = NORMAL")
    except BaseException:
        db.close()
        raise
    db.row_factory = sqlite3.Row
    return db


def schema_version(db: sqlite3.Connection) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > SCHEMA_VERSION:
        raise MemloraError(
            f"This store has format {version}, and this memlora reads up to {SCHEMA_VERSION}. "
            "Upgrade memlora."
        )
    return version


def get_meta(db: sqlite3.Connection, key: str, default: str = "") -> str:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return str(row[0]) if row else default


def set_meta(db: sqlite3.Connection, key: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO meta (key, value) VALUES (?, ?)", (key, str(value)))


def begin(db: sqlite3.Connection, to_write: bool = False) -> None:
    """Keep one snapshot, whatever the worker adds meanwhile; or take the write lock."""
    if not db.in_transaction:
        db.execute("BEGIN IMMEDIATE" if to_write else "BEGIN")
