"""Stored conversation: adding to it, and giving a message the history it was said in."""

import sqlite3
from collections.abc import Sequence

from memlora.conversation import FileEdit, Message
from memlora.extraction.facts import HISTORY_MESSAGES
from memlora.store import message_index


def to_message(row: sqlite3.Row) -> Message:
    return Message(row["id"], row["session"], row["role"], row["text"], row["at"], row["form"])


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
        (id, session, client, role, form, text, at, previous, prompt)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        (
            *(message.id, message.session, client, message.role, message.form),
            *(message.text, message.at, history[-1].id if history else None, last_prompt(history)),
        ),
    )
    if added.rowcount and added.lastrowid:
        message_index.add(db, added.lastrowid, message.text)


def add_edit(db: sqlite3.Connection, edit: FileEdit, history: Sequence[Message]) -> None:
    db.execute(
        "INSERT OR IGNORE INTO edits (prompt, path, session, at) VALUES (?, ?, ?, ?)",
        (last_prompt(history) or "", edit.path, edit.session, edit.at),
    )
