"""How much the store holds, and whether it takes a write."""

import sqlite3

from memlora import kinds


def messages(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM messages").fetchone()[0])


def memories(db: sqlite3.Connection, status: str = kinds.CURRENT) -> int:
    return int(
        db.execute("SELECT count(*) FROM memories WHERE status = ?", (status,)).fetchone()[0]
    )


def events_after(db: sqlite3.Connection, seq: int) -> int:
    return int(db.execute("SELECT count(*) FROM events WHERE seq > ?", (seq,)).fetchone()[0])


def has_odd_vectors(db: sqlite3.Connection, size: int) -> bool:
    query = "SELECT 1 FROM memory_vectors WHERE length(vector) IS NOT ? LIMIT 1"
    return bool(db.execute(query, (size,)).fetchall())


def try_a_write(db: sqlite3.Connection) -> None:
    """A write that is rolled back meets a lock or a read-only file just as a real one would."""
    db.execute("BEGIN IMMEDIATE")
    db.execute("UPDATE meta SET value = value")
    db.execute("ROLLBACK")
