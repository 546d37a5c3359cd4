"""Stored sessions: naming one, and knowing which are forgotten."""

import sqlite3

from memlora.errors import MemloraError
from memlora.store import events
from memlora.store.people import People

SHORT_SESSION = 8


def find_session(db: sqlite3.Connection, reference: str) -> str:
    """Resolve a session's id, or its start."""
    prefix = reference.strip()
    rows = db.execute(
        """SELECT session FROM messages WHERE substr(session, 1, ?2) = ?1 COLLATE NOCASE
        UNION SELECT session FROM statements WHERE substr(session, 1, ?2) = ?1 COLLATE NOCASE
        UNION SELECT subject FROM events
            WHERE kind = ?3 AND substr(subject, 1, ?2) = ?1 COLLATE NOCASE""",
        (prefix, len(prefix), events.SESSION_FORGOTTEN),
    )
    found: list[str] = [row[0] for row in rows if prefix]
    if prefix in found:
        return prefix
    if not found:
        raise MemloraError(
            f"No captured session has the id {prefix!r}. `memlora why ID` names a memory's "
            "session, and `memlora import` captures those that are missing."
        )
    if len(found) > 1:
        raise MemloraError(f"Several sessions start with {prefix}: {', '.join(found[:5])}.")
    return found[0]


def forgotten_sessions(db: sqlite3.Connection) -> set[str]:
    """Return the sessions that this user forgot. Nothing may show their conversation."""
    mine = People(db).mine
    query = "SELECT id, subject, author FROM events WHERE kind = ?"
    return {
        session
        for event, session, author in db.execute(query, (events.SESSION_FORGOTTEN,)).fetchall()
        if author in mine
        and not any(undo.author in mine for undo in events.about(db, event, events.UNDONE))
    }
