"""Looking statements and their links up."""

import json
import sqlite3
from collections.abc import Iterable

from memlora import kinds

_UNTOUCHED = """NOT pointed
    AND NOT EXISTS (SELECT 1 FROM acts WHERE target = statements.id)
    AND NOT EXISTS (SELECT 1 FROM acts WHERE other = statements.id)
    AND NOT EXISTS (SELECT 1 FROM statements AS fix WHERE fix.corrects = statements.id)
    AND NOT EXISTS (SELECT 1 FROM links JOIN statements AS note ON note.id = newer
        WHERE older = statements.id AND note.source = '' AND note.file = '')"""


def find(db: sqlite3.Connection, statement: str) -> sqlite3.Row | None:
    return next(iter(_where(db, "id = ?", statement)), None)


def among(db: sqlite3.Connection, ids: Iterable[str]) -> list[sqlite3.Row]:
    return _where(db, "id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))


def everything(db: sqlite3.Connection) -> list[sqlite3.Row]:
    return _where(db, "1")


def of_memory(db: sqlite3.Connection, memory: str) -> list[sqlite3.Row]:
    return _where(db, "memory = ?", memory)


def of_session(db: sqlite3.Connection, session: str) -> list[sqlite3.Row]:
    return _where(db, "session = ?", session)


def from_files(db: sqlite3.Connection) -> list[sqlite3.Row]:
    return _where(db, "file > ''")


def on_branches(db: sqlite3.Connection) -> list[sqlite3.Row]:
    return _where(db, "branch != '' AND trust != ?", kinds.CANDIDATE)


def untouched_in(db: sqlite3.Connection, session: str) -> list[sqlite3.Row]:
    """Return a session's statements that nobody has corrected, forgotten or settled."""
    return _where(db, f"session = ? AND {_UNTOUCHED}", session)


def latest_given_at(db: sqlite3.Connection) -> int:
    """Return the time of the last statement that was not said in a conversation."""
    query = "SELECT said_at FROM statements WHERE source = '' ORDER BY seq DESC LIMIT 1"
    return max((row[0] for row in db.execute(query)), default=0)


def one_of_each_session(db: sqlite3.Connection, memory: str) -> list[str]:
    """Return enough statements to hold a memory together, since a session can be forgotten
    whole.
    """
    query = "SELECT min(id) FROM statements WHERE memory = ? AND session != '' GROUP BY session"
    return [row[0] for row in db.execute(query, (memory,))]


def links_from(db: sqlite3.Connection, newer: str) -> dict[str, str]:
    return dict(
        db.execute("SELECT older, relation FROM links WHERE newer = ?", (newer,)).fetchall()
    )


def _where(db: sqlite3.Connection, condition: str, *values: object) -> list[sqlite3.Row]:
    query = f"SELECT * FROM statements WHERE {condition} ORDER BY said_at, position, id"
    return db.execute(query, values).fetchall()
