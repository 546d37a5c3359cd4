"""Terms from a memory's past: its other wordings, what it replaced, and the talk around it."""

import sqlite3

from memlora.text.words import terms

CHARS_AROUND_QUOTE = 160
CHARS_OF_NEIGHBOUR = 240
MAX_WORDINGS = 8
MAX_GENERATIONS = 4


def earlier_wordings(db: sqlite3.Connection, memory: sqlite3.Row) -> list[str]:
    """People ask in the old words: "which queue?" after the queue became a table."""
    rows = db.execute(
        """WITH RECURSIVE line (id, generation) AS (
            SELECT ?, 0 UNION SELECT memories.id, generation + 1
            FROM line JOIN memories ON replaced_by = line.id WHERE generation < ?)
        SELECT text FROM line JOIN statements ON memory = line.id
        ORDER BY generation, said_at DESC LIMIT ?""",
        (memory["id"], MAX_GENERATIONS, MAX_WORDINGS),
    )
    return [term for (text,) in rows for term in terms(text)]


def surrounding_talk(db: sqlite3.Connection, memory: sqlite3.Row) -> list[str]:
    """Return terms from around the quote, the message that it answered and the reply to it."""
    said = db.execute(
        """SELECT messages.*, quote_start, quote_end FROM statements
        JOIN messages ON messages.id = source WHERE statements.id = ?""",
        (memory["wording"],),
    ).fetchone()
    if not said:
        return []
    start = max(0, said["quote_start"] - CHARS_AROUND_QUOTE)
    texts = [said["text"][start : said["quote_end"] + CHARS_AROUND_QUOTE]]
    other = said["previous"] if said["role"] != "user" else _reply_to(db, said)
    rows = db.execute(
        "SELECT substr(text, 1, ?) FROM messages WHERE id = ?", (CHARS_OF_NEIGHBOUR, other)
    )
    return terms(" ".join(texts + [row[0] for row in rows]))


def _reply_to(db: sqlite3.Connection, message: sqlite3.Row) -> str | None:
    row = db.execute(
        "SELECT id FROM messages WHERE session = ? AND seq > ? ORDER BY seq LIMIT 1",
        (message["session"], message["seq"]),
    ).fetchone()
    return row[0] if row else None
