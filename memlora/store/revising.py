"""Changes to what is stored already: a message's form, and text with a secret in it."""

import json
import sqlite3
from collections.abc import Iterable, Iterator

from memlora.conversation import Message
from memlora.store import events
from memlora.store.events import Event

_PAGE_ROWS = 1000


def set_form(db: sqlite3.Connection, message: Message) -> None:
    db.execute("UPDATE messages SET form = ? WHERE id = ?", (message.form, message.id))


def statements_from(db: sqlite3.Connection, message: Message) -> set[str]:
    """Return the statements that quote a message, and the proposals that it accepted."""
    rows = db.execute(
        """SELECT id FROM statements WHERE source = ?
        UNION SELECT id FROM statements WHERE session = ? AND said_at = ? AND source != ''""",
        (message.id, message.session, message.at),
    )
    return {statement for (statement,) in rows}


def message_ids(db: sqlite3.Connection, session: str) -> list[str]:
    return [row[0] for row in db.execute("SELECT id FROM messages WHERE session = ?", (session,))]


def message_pages(db: sqlite3.Connection) -> Iterator[list[sqlite3.Row]]:
    return _pages(db, "SELECT seq, id, text FROM messages WHERE seq > ? ORDER BY seq LIMIT ?")


def worded_event_pages(db: sqlite3.Connection) -> Iterator[list[Event]]:
    query = "SELECT * FROM events WHERE seq > ? AND text IS NOT NULL ORDER BY seq LIMIT ?"
    return (list(map(Event.from_row, page)) for page in _pages(db, query))


def rewrite_events(db: sqlite3.Connection, changed: Iterable[Event]) -> None:
    """The store must be rebuilt in the same transaction."""
    db.executemany(
        "UPDATE events SET text = ?, digest = ?, data = ? WHERE id = ? AND text IS NOT NULL",
        [
            (e.text, events.digest(e.text or ""), json.dumps(e.data, sort_keys=True), e.id)
            for e in changed
        ],
    )


def clear_log(notes: sqlite3.Connection) -> None:
    notes.execute("DELETE FROM log")


def _pages(db: sqlite3.Connection, query: str) -> Iterator[list[sqlite3.Row]]:
    done = 0
    while page := db.execute(query, (done, _PAGE_ROWS)).fetchall():
        yield page
        done = page[-1]["seq"]
