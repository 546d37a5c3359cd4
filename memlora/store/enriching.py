"""What the worker adds to a memory's index entry, and what it draws on."""

import sqlite3

MAX_WORDINGS = 8
MAX_GENERATIONS = 4


def waiting(db: sqlite3.Connection, level: int, limit: int) -> list[sqlite3.Row]:
    query = """SELECT memories.* FROM memory_weights CROSS JOIN memories USING (seq)
        WHERE enriched < ? LIMIT ?"""
    return db.execute(query, (level, limit)).fetchall()


def drop_other_vectors(db: sqlite3.Connection, model: str) -> None:
    """Vectors of two models cannot be compared, so their memories wait again."""
    others = "SELECT seq FROM memory_vectors WHERE model != ?"
    if db.execute(f"{others} LIMIT 1", (model,)).fetchall():
        db.execute(f"UPDATE memory_weights SET enriched = 0 WHERE seq IN ({others})", (model,))
        db.execute("DELETE FROM memory_vectors WHERE model != ?", (model,))


def earlier_wordings(db: sqlite3.Connection, memory: str) -> list[str]:
    """Return its own wordings, and then those of what it replaced."""
    rows = db.execute(
        """WITH RECURSIVE line (id, generation) AS (
            SELECT ?, 0 UNION SELECT memories.id, generation + 1
            FROM line JOIN memories ON replaced_by = line.id WHERE generation < ?)
        SELECT text FROM line JOIN statements ON memory = line.id
        ORDER BY generation, said_at DESC LIMIT ?""",
        (memory, MAX_GENERATIONS, MAX_WORDINGS),
    )
    return [text for (text,) in rows]


def put_terms(db: sqlite3.Connection, seq: int, related: str, context: str, level: int) -> None:
    query = "UPDATE memory_terms SET related = ?, context = ? WHERE rowid = ?"
    db.execute(query, (related, context, seq))
    db.execute("UPDATE memory_weights SET enriched = ? WHERE seq = ?", (level, seq))


def put_vector(db: sqlite3.Connection, seq: int, vector: bytes, model: str) -> None:
    db.execute("INSERT OR REPLACE INTO memory_vectors VALUES (?, ?, ?)", (seq, vector, model))
