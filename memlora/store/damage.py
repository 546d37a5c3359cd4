"""Telling a damaged store from one that is only busy, read-only or out of space."""

import contextlib
import sqlite3

from memlora.store import indexes, schema
from memlora.store.connection import SCHEMA_VERSION

_NOT_THE_FILES_FAULT = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_READONLY,
}


def find_damage(path: str) -> str | None:
    """Read the whole file and every index, taking no write lock; return what is wrong."""
    try:
        with contextlib.closing(sqlite3.connect(path)) as db:
            (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
            if verdict != "ok":
                return " ".join(verdict.split())
            if db.execute("PRAGMA user_version").fetchone()[0] == SCHEMA_VERSION:
                _read_every_table(db)
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _NOT_THE_FILES_FAULT:
            raise
        return str(error)
    return None


def _read_every_table(db: sqlite3.Connection) -> None:
    tables = [model._meta.table_name for model in schema.RECORDS + schema.PROJECTIONS]
    for table in (*tables, *indexes.TABLES):
        db.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchall()
    for table, definition in indexes.TABLES.items():
        if "USING fts5(" in definition:
            db.execute(f"CREATE VIRTUAL TABLE temp.words USING fts5vocab(main, {table}, row)")
            db.execute("SELECT sum(doc) FROM temp.words").fetchall()
            db.execute("DROP TABLE temp.words")
    if db.execute("SELECT 1 FROM events WHERE NOT json_valid(data) LIMIT 1").fetchall():
        raise sqlite3.DatabaseError("an event is unreadable")
