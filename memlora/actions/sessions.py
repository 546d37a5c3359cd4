"""Forgetting a whole session."""

import sqlite3

from memlora import ignored
from memlora.queue import jobs
from memlora.store import cursors, events, revising
from memlora.store.database import Store
from memlora.store.reading import said_only_in
from memlora.store.sessions import forgotten_sessions
from memlora.store.withheld import WithheldMessages


def forget_session(store: Store, session: str, purged: bool = False) -> list[sqlite3.Row]:
    """Go on as if the session had never been captured; return the memories that this ends."""
    with store.transaction():
        ended = said_only_in(store.db, session)
        store.record(events.SESSION_FORGOTTEN, session, {"purged": True} if purged else {})
    _keep_out(store, session)
    return ended


def is_forgotten(store: Store, session: str) -> bool:
    """The log decides, where it knows. After `reset` or the loss of the store, the mark does."""
    if events.about(store.db, session, events.SESSION_FORGOTTEN):
        return bool(store.projector.in_force(session, events.SESSION_FORGOTTEN))
    return ignored.is_ignored(store.project, session, ignored.FORGOTTEN)


def mark_forgotten(store: Store) -> None:
    """Mark the sessions that were forgotten on another device, or by an earlier release."""
    for session in forgotten_sessions(store.db):
        if not ignored.is_ignored(store.project, session, ignored.FORGOTTEN):
            _keep_out(store, session)


def read_again(store: Store, session: str) -> None:
    """Capture what the session said while it was forgotten, inside a transaction."""
    ignored.admit(store.project, session, ignored.FORGOTTEN)
    for path in cursors.rewind(store.db, session):
        jobs.enqueue(store.db, jobs.CAPTURE, path)


def _keep_out(store: Store, session: str) -> None:
    WithheldMessages(store.project).add(session, revising.message_ids(store.db, session))
    ignored.ignore_session(store.project, session, ignored.FORGOTTEN)
