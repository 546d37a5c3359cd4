"""Stored conversation: adding to it, and giving a message the history it was said in."""

import sqlite3
from collections.abc import Iterable, Sequence

from memlora.conversation import FileEdit, Message
from memlora.extraction.facts import HISTORY_MESSAGES
from memlora.store import message_index


def to_message(row: sqlite3.Row) -> Message:
    names = ("id", "session", "role", "text", "at", "form", "branch", "folder")
    return Message(*(row[name] for name in names))


def find(db: sqlite3.Connection, message: str | None) -> sqlite3.Row | None:
    row: sqlite3.Row | None = db.execute(
        "SELECT * FROM messages WHERE id = ?", (message,)
    ).fetchone()
    return row


def last_prompt(history: Sequence[Message]) -> str | None:
    return next((message.id for message in reversed(history) if message.role == "user"), None)


def extended(history: Sequence[Message], message: Message) -> list[Message]:
    """Return the history of whatever is said next."""
    said = [*history, message]
    recent = said[-HISTORY_MESSAGES:]
    if last_prompt(recent):
        return recent
    return [earlier for earlier in said if earlier.role == "user"][-1:] + recent


def history_through(db: sqlite3.Connection, message: str | None) -> list[Message]:
    """Return the history that ends with this stored message."""
    rows: list[sqlite3.Row] = []
    while len(rows) < HISTORY_MESSAGES and (row := find(db, message)):
        rows.insert(0, row)
        message = row["previous"]
    no_prompt_yet = rows and all(row["role"] != "user" for row in rows)
    if no_prompt_yet and (prompt := find(db, rows[0]["prompt"])):
        rows.insert(0, prompt)
    return [to_message(row) for row in rows]


def add_message(
    db: sqlite3.Connection, message: Message, client: str, history: Sequence[Message]
) -> None:
    added = db.execute(
        """INSERT OR IGNORE INTO messages
        (id, session, client, role, form, text, at, previous, prompt, branch, folder)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        (
            *(message.id, message.session, client, message.role, message.form),
            *(message.text, message.at, history[-1].id if history else None, last_prompt(history)),
            *(message.branch, message.folder),
        ),
    )
    if added.rowcount and added.lastrowid:
        message_index.add(db, added.lastrowid, message.text)


def add_edit(db: sqlite3.Connection, edit: FileEdit, history: Sequence[Message]) -> None:
    db.execute(
        "INSERT OR IGNORE INTO edits (prompt, path, session, at) VALUES (?, ?, ?, ?)",
        (last_prompt(history) or "", edit.path, edit.session, edit.at),
    )


def all_messages(db: sqlite3.Connection) -> Iterable[sqlite3.Row]:
    return db.execute("SELECT * FROM messages ORDER BY seq")


def all_edits(db: sqlite3.Connection) -> Iterable[sqlite3.Row]:
    return db.execute("SELECT * FROM edits ORDER BY rowid")


def sessions_after(db: sqlite3.Connection, session: str) -> list[str]:
    query = "SELECT DISTINCT session FROM messages WHERE session > ? ORDER BY session"
    return [row[0] for row in db.execute(query, (session,))]


def in_session(db: sqlite3.Connection, session: str) -> list[sqlite3.Row]:
    return db.execute(
        "SELECT * FROM messages WHERE session = ? ORDER BY seq", (session,)
    ).fetchall()


def following(db: sqlite3.Connection, message: sqlite3.Row) -> sqlite3.Row | None:
    query = "SELECT * FROM messages WHERE session = ? AND seq > ? ORDER BY seq LIMIT 1"
    row: sqlite3.Row | None = db.execute(query, (message["session"], message["seq"])).fetchone()
    return row


def latest_typed(db: sqlite3.Connection, limit: int) -> list[sqlite3.Row]:
    query = """SELECT * FROM messages WHERE role = 'user' AND form IN ('prose', 'feedback')
        ORDER BY at DESC LIMIT ?"""
    return db.execute(query, (limit,)).fetchall()
