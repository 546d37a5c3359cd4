"""The writes by which words leave the store, or come into it from an export."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from typing import Any

from memlora import kinds
from memlora.store import events, message_index
from memlora.store.database import Store
from memlora.store.events import Event
from memlora.store.schema import Edits, Events, Jobs, Messages


def statements_to_purge(db: sqlite3.Connection, memory: str) -> list[str]:
    """Return a memory's statements, its corrections (undone ones too), and "forget that" on it."""
    rows = db.execute(
        """WITH RECURSIVE
        fixes AS MATERIALIZED (
            SELECT subject, json_extract(data, '$.corrects') AS corrects FROM events
            WHERE corrects IS NOT NULL AND subject NOT IN (SELECT id FROM statements)),
        its (id) AS (
            SELECT id FROM statements WHERE memory = ?1
            UNION SELECT subject FROM fixes JOIN its ON corrects = its.id)
        SELECT id FROM its
        UNION SELECT id FROM statements WHERE type = ?2
            AND id IN (SELECT newer FROM links WHERE older IN its AND relation = ?3)""",
        (memory, kinds.RETRACTION, kinds.REPLACES),
    )
    return [statement for (statement,) in rows]


def erase_session(store: Store, session: str) -> None:
    # The rows stay, so that a fork of the session, which repeats their ids, is not read anew.
    Messages.update(text="").where(Messages.session == session).execute(store.database)
    Edits.delete().where(Edits.session == session).execute(store.database)


def erase_event(store: Store, event: Event) -> None:
    data = {name: each for name, each in event.data.items() if name not in events.WORDY_TRAITS}
    erased = Events.update(text=None, data=json.dumps(data, sort_keys=True))
    erased.where(Events.id == event.id).execute(store.database)


def erase_job_errors(store: Store) -> None:
    Jobs.update(error=kinds.ERASED).where(Jobs.error.is_null(False)).execute(store.database)


def rewrite_messages(store: Store, texts: Mapping[str, str]) -> None:
    for message, text in texts.items():
        Messages.update(text=text).where(Messages.id == message).execute(store.database)


def drop_free_pages(db: sqlite3.Connection) -> bool:
    """They hold old words. Return False if another program's read keeps them on disk."""
    db.execute("VACUUM")
    return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def add_exported(
    store: Store, messages: Iterable[dict[str, Any]], edits: Iterable[dict[str, Any]]
) -> None:
    for message in messages:
        adding = Messages.insert(message).on_conflict_ignore().returning(Messages.seq).tuples()
        for (seq,) in list(adding.execute(store.database)):
            message_index.add(store.db, seq, message["text"])
    for edit in edits:
        Edits.insert(edit).on_conflict_ignore().execute(store.database)
