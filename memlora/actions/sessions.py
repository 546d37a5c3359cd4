"""Forgetting a whole session."""

import sqlite3

from memlora import kinds
from memlora.queue import jobs
from memlora.store import cursors, events
from memlora.store.database import Store


def forget_session(store: Store, session: str, purged: bool = False) -> list[sqlite3.Row]:
    """Go on as if the session had never been captured; return the memories that this ends."""
    said_only_there = """
        SELECT * FROM memories WHERE session = ?1 AND status = ?2 AND NOT EXISTS (
            SELECT 1 FROM statements WHERE memory = memories.id AND session != ?1)
        ORDER BY said_at, id"""
    with store.transaction():
        ended = store.db.execute(said_only_there, (session, kinds.CURRENT)).fetchall()
        store.record(events.SESSION_FORGOTTEN, session, {"purged": True} if purged else {})
    return ended


def read_again(store: Store, session: str) -> None:
    """Capture what the session said while it was forgotten, inside a transaction."""
    for path in cursors.rewind(store.db, session):
        jobs.enqueue(store.db, jobs.CAPTURE, path)
