"""How far each transcript has been read, and the folders in which transcripts are looked for."""

import json
import sqlite3
from collections.abc import Iterable


def find(db: sqlite3.Connection, transcript: str) -> sqlite3.Row | None:
    query = "SELECT * FROM cursors WHERE transcript = ?"
    row: sqlite3.Row | None = db.execute(query, (transcript,)).fetchone()
    return row


def save(
    db: sqlite3.Connection,
    transcript: str,
    path: str,
    position: dict[str, object],
    last_message: str | None,
    skipped: int,
) -> None:
    db.execute(
        """INSERT INTO cursors (transcript, path, position, last_message, skipped, cleared)
        VALUES (?1, ?2, ?3, ?4, ?5, 0) ON CONFLICT (transcript) DO UPDATE
        SET path = ?2, position = ?3, last_message = ?4, skipped = ?5""",
        (transcript, path, json.dumps(position), last_message, skipped),
    )


def count(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM cursors").fetchone()[0])


def skipped_lines(db: sqlite3.Connection) -> dict[str, int]:
    return dict(db.execute("SELECT path, skipped FROM cursors WHERE skipped").fetchall())


def offsets(db: sqlite3.Connection) -> dict[str, int]:
    """Return how many bytes have been read, by path."""
    query = "SELECT path, json_extract(position, '$.offset') FROM cursors"
    return dict(db.execute(query).fetchall())


def positions(db: sqlite3.Connection) -> list[sqlite3.Row]:
    return db.execute("SELECT transcript, path, position FROM cursors").fetchall()


def put_cleared(db: sqlite3.Connection, earlier: Iterable[sqlite3.Row]) -> None:
    """Keep the `positions` of a store that was emptied, so that no sweep fills it again."""
    db.executemany(
        "INSERT INTO cursors (transcript, path, position, skipped, cleared) VALUES (?, ?, ?, 0, 1)",
        earlier,
    )


def drop_cleared(db: sqlite3.Connection, path: str) -> None:
    db.execute("DELETE FROM cursors WHERE cleared AND path = ?", (path,))


def rewind(db: sqlite3.Connection, session: str) -> list[str]:
    """Have a session's transcripts read from their start; return their paths."""
    query = """DELETE FROM cursors WHERE NOT cleared
        AND (transcript = ?1 OR substr(transcript, 1, length(?1) + 1) = ?1 || '/') RETURNING path"""
    return [path for (path,) in db.execute(query, (session,)).fetchall()]


def roots(db: sqlite3.Connection) -> list[str]:
    return [path for (path,) in db.execute("SELECT path FROM roots")]


def note_root(db: sqlite3.Connection, root: str) -> None:
    """Looks first, so that a known root needs no write lock."""
    if not db.execute("SELECT 1 FROM roots WHERE path = ?", (root,)).fetchall():
        db.execute("INSERT OR IGNORE INTO roots (path) VALUES (?)", (root,))
