"""Adding jobs and counting them, with plain `sqlite3` so that hooks can."""

import sqlite3

from memlora import clock

# Task names are stored: never rename one.
CAPTURE = "capture"  # argument: a transcript's path
SWEEP = "sweep"  # argument: "" for what is new, ALL_SESSIONS for everything
RERATE = "rerate"
SURVEY = "survey"
ENRICH = "enrich"
INDEX = "index"  # argument: a checkout's root
BACKUP = "backup"
REDACT = "redact"
ALL_SESSIONS = "all"

LIVE = 30
SOON = 20
BULK = 10
IDLE = 0

STATES = ("queued", "leased", "done", "dead")
OPEN = "state IN ('queued', 'leased')"


def enqueue(db: sqlite3.Connection, task: str, argument: str = "", priority: int = SOON) -> None:
    """Ask for a job. There is one row for each task and argument; a running one runs again."""
    db.execute(
        f"""
        INSERT INTO jobs (task, argument, priority, state, again, attempt, failures, due, updated)
        VALUES (?1, ?2, ?3, 'queued', 0, 0, 0, 0, ?4)
        ON CONFLICT (task, argument) DO UPDATE SET
            priority = CASE WHEN {OPEN} THEN max(priority, ?3) ELSE ?3 END,
            state = CASE state WHEN 'leased' THEN 'leased' ELSE 'queued' END,
            again = state = 'leased', failures = 0, due = 0, updated = ?4
        """,
        (task, argument, priority, clock.now()),
    )


def any_open(db: sqlite3.Connection, at_least: int = IDLE) -> bool:
    query = f"SELECT 1 FROM jobs WHERE {OPEN} AND priority >= ? LIMIT 1"
    return db.execute(query, (at_least,)).fetchone() is not None


def is_open(db: sqlite3.Connection, task: str, argument: str) -> bool:
    query = f"SELECT 1 FROM jobs WHERE {OPEN} AND task = ? AND argument = ?"
    return db.execute(query, (task, argument)).fetchone() is not None


def capture_pending(db: sqlite3.Connection) -> bool:
    """Whether a recent session, or the first look for past ones, is still to be merged."""
    query = f"SELECT 1 FROM jobs WHERE {OPEN} AND priority >= ? AND argument != '' LIMIT 1"
    return db.execute(query, (SOON,)).fetchone() is not None


def counts(db: sqlite3.Connection) -> dict[str, int]:
    rows = db.execute("SELECT state, count(*) FROM jobs GROUP BY state")
    return dict.fromkeys(STATES, 0) | dict(map(tuple, rows))


def revive_dead(db: sqlite3.Connection) -> int:
    revive = "UPDATE jobs SET state = 'queued', failures = 0, due = 0 WHERE state = 'dead'"
    return db.execute(revive).rowcount


def dead(db: sqlite3.Connection) -> list[sqlite3.Row]:
    """Return the jobs that were given up on, the latest first."""
    return db.execute("SELECT * FROM jobs WHERE state = 'dead' ORDER BY updated DESC").fetchall()


def silent_since(db: sqlite3.Connection, at: int) -> str | None:
    """Return the task of a running job that has shown no progress since then."""
    query = "SELECT task FROM jobs WHERE state = 'leased' AND updated < ?"
    return next((task for (task,) in db.execute(query, (at,))), None)
