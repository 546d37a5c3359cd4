"""What a search of past conversation asks of the store."""

import sqlite3
from collections.abc import Iterator, Mapping

from memlora import kinds

Conditions = Mapping[str, object]  # client, role, start and end

_WANTED_SESSIONS = """
    SELECT number, session FROM message_sessions
    WHERE coalesce(:client, client) = client AND last_at >= :start AND first_at < :end"""


_WANTED_MESSAGES = """
    SELECT place, messages.* FROM message_places JOIN messages USING (seq)
    WHERE coalesce(:role, role) = role AND at >= :start AND at < :end"""


_RETIRED = f"""
    SELECT memories.id, statements.text, memories.status FROM statements
    JOIN memories ON memories.id = statements.memory
    WHERE source = ? AND statements.type != '{kinds.RETRACTION}'
        AND (statements.trust != '{kinds.CANDIDATE}' OR status = '{kinds.REPLACED}')
        AND (status IN ('{kinds.REPLACED}', '{kinds.FORGOTTEN}')
            OR statements.said_at * 1000 + position < corrected)
    ORDER BY position"""


def sessions(db: sqlite3.Connection, conditions: Conditions) -> list[tuple[int, str]]:
    return db.execute(_WANTED_SESSIONS, conditions).fetchall()


def session_sizes(db: sqlite3.Connection) -> list[tuple[int, ...]]:
    query = "SELECT number, messages, characters, first_at, last_at FROM message_sessions"
    return list(map(tuple, db.execute(query)))


def message_at(db: sqlite3.Connection, place: int, conditions: Conditions) -> sqlite3.Row | None:
    query = f"{_WANTED_MESSAGES} AND place = :place"
    row: sqlite3.Row | None = db.execute(query, {**conditions, "place": place}).fetchone()
    return row


def places_holding(db: sqlite3.Connection, symbols: str, conditions: Conditions) -> Iterator[int]:
    """Scan for a query without a word in it, such as `->`, the latest session first."""
    query = f"{_WANTED_MESSAGES} AND instr(text, :symbols) ORDER BY place DESC"
    return (row["place"] for row in db.execute(query, {**conditions, "symbols": symbols}))


def places_matching(db: sqlite3.Connection, expression: str) -> str:
    """Return them with commas between: one string crosses into Python faster than many rows."""
    query = "SELECT group_concat(rowid) FROM message_terms WHERE message_terms MATCH ?"
    return db.execute(query, (expression,)).fetchone()[0] or ""


def strengths(db: sqlite3.Connection, expression: str) -> sqlite3.Cursor:
    """Yield each matching place, in order, and its BM25, as plain tuples."""
    cursor = db.cursor()
    cursor.row_factory = None
    query = "SELECT rowid, rank FROM message_terms WHERE message_terms MATCH ? ORDER BY rowid"
    return cursor.execute(query, (expression,))


def retired_in(db: sqlite3.Connection, message: str) -> list[tuple[str, str, str]]:
    """Return the memory, the words and the status of each statement that no longer holds."""
    return db.execute(_RETIRED, (message,)).fetchall()


def what_holds_now(db: sqlite3.Connection, memory: str) -> str | None:
    """Follow a memory's successors to the one that is current."""
    row = db.execute(
        """WITH RECURSIVE line (id) AS (
            VALUES (?) UNION SELECT replaced_by FROM memories JOIN line USING (id))
        SELECT text FROM line JOIN memories USING (id) WHERE status = ?""",
        (memory, kinds.CURRENT),
    ).fetchone()
    return str(row["text"]) if row else None
