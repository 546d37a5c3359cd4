"""What hooks note about a session: shown memories, denials, reads, and a log of what they did.

It is a second, disposable file, so that a merge never delays a hook.
"""

import json
import os
import sqlite3

from memlora import clock
from memlora.project import Project

DENIED, ASKED, WARNED, RETRIED = "denied", "asked", "warned", "retried"
NOTES_FILE = "notes-1.db"
LOCK_WAIT_SECONDS = 0.25
DAY_MS = 24 * 3600 * 1000
KEEP_MARKS_MS = 30 * DAY_MS
KEEP_LOG_ROWS = 5000

_TABLES = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS marks (
    session TEXT, agent TEXT, kind TEXT, key TEXT, value TEXT, at INTEGER,
    PRIMARY KEY (session, agent, kind, key)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS log (
    seq INTEGER PRIMARY KEY, at INTEGER, session TEXT, action TEXT, detail TEXT);
PRAGMA user_version = 1;
COMMIT;"""
_MINE = "session = ? AND agent = ? AND kind = ?"


def open_notes(project: Project) -> sqlite3.Connection:
    db = _connect(project)
    try:
        db.execute("PRAGMA synchronous = OFF")
        if not db.execute("PRAGMA user_version").fetchone()[0]:
            db.executescript(_TABLES)
    except sqlite3.DatabaseError:
        db.close()
        raise
    return db


def discard_if_damaged(project: Project) -> None:
    """The file is written without syncing, so a power cut can tear any page of it."""
    db = _connect(project)
    try:
        is_sound = db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok"
    except sqlite3.DatabaseError as error:
        is_sound = isinstance(error, sqlite3.OperationalError)  # Merely busy or read-only.
    finally:
        db.close()
    if not is_sound:
        os.unlink(project.path(NOTES_FILE))


def prune(project: Project) -> None:
    db = open_notes(project)
    try:
        db.execute("DELETE FROM marks WHERE at < ?", (clock.now() - KEEP_MARKS_MS,))
        db.execute("DELETE FROM log WHERE seq <= (SELECT max(seq) FROM log) - ?", (KEEP_LOG_ROWS,))
    finally:
        db.close()


def _connect(project: Project) -> sqlite3.Connection:
    path = project.path(NOTES_FILE)
    return sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level=None)


class Notes:
    """The marks of one context: a session, or one of its subagents."""

    def __init__(self, project: Project, session: str, agent: str = "") -> None:
        self._project = project
        self._context = (session, agent)
        self._db: sqlite3.Connection | None = None

    @property
    def db(self) -> sqlite3.Connection:
        if self._db is None:
            self._db = open_notes(self._project)
        return self._db

    def marks(self, kind: str) -> dict[str, str]:
        query = f"SELECT key, value FROM marks WHERE {_MINE}"
        return dict(self.db.execute(query, (*self._context, kind)))

    def get(self, kind: str, key: str) -> str | None:
        query = f"SELECT value FROM marks WHERE {_MINE} AND key = ?"
        row = self.db.execute(query, (*self._context, kind, key)).fetchone()
        return row[0] if row else None

    def mark(self, kind: str, values: dict[str, str]) -> None:
        """Write marks, all or none; it raises if it cannot, so a denial never goes unrecorded."""
        rows = [(*self._context, kind, key, value, clock.now()) for key, value in values.items()]
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            self.db.executemany("INSERT OR REPLACE INTO marks VALUES (?, ?, ?, ?, ?, ?)", rows)

    def is_first_today(self, kind: str) -> bool:
        """Say yes at most once in 24 hours, whatever the session."""
        query = "SELECT at FROM marks WHERE session = '' AND agent = '' AND kind = ?"
        if any(
            0 <= clock.now() - at < DAY_MS for (at,) in self.db.execute(query, (kind,)).fetchall()
        ):
            return False
        self.db.execute(
            "INSERT OR REPLACE INTO marks VALUES ('', '', ?, '', '', ?)", (kind, clock.now())
        )
        return True

    def clear(self) -> None:
        """Forget what this context holds, as compaction just did."""
        self.db.execute("DELETE FROM marks WHERE session = ? AND agent = ?", self._context)

    def log(self, action: str, **detail: object) -> None:
        """Note what a hook did, for `memlora log`. Name memories by id, never by their text."""
        self.db.execute(
            "INSERT INTO log (at, session, action, detail) VALUES (?, ?, ?, ?)",
            (clock.now(), self._context[0], action, json.dumps(detail)),
        )


def drop_entries_on(project: Project, memories: set[str]) -> None:
    """The log's reasons can quote a memory's words."""
    discard_if_damaged(project)
    db = open_notes(project)
    try:
        db.executemany("DELETE FROM log WHERE instr(detail, ?)", [(each,) for each in memories])
        db.execute("VACUUM")
    finally:
        db.close()
