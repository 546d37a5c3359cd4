"""Looking memories up, with plain `sqlite3`."""

import sqlite3

from memlora import clock, kinds
from memlora.errors import MemloraError

SHORT_ID = 6


def list_memories(db: sqlite3.Connection, everything: bool = False) -> list[sqlite3.Row]:
    """Return the current memories, or with `everything` the retired ones too, oldest first."""
    query = "SELECT * FROM memories WHERE type != ? AND (? OR status = ?) ORDER BY said_at, id"
    return db.execute(query, (kinds.RETRACTION, everything, kinds.CURRENT)).fetchall()


def find_memory(db: sqlite3.Connection, reference: str) -> sqlite3.Row:
    """Resolve an id or its start. A late import can rename a memory, so its old ids work too."""
    prefix = reference.strip().strip("[]").lower()
    if len(prefix) < 4 or prefix.strip("0123456789abcdef"):
        raise MemloraError(f"{reference!r} is not a memory's id. `memlora show` lists them.")
    rows: list[sqlite3.Row] = db.execute(
        """SELECT * FROM memories WHERE id IN (
            SELECT memory FROM statements WHERE id >= ?1 AND id < ?1 || 'g') LIMIT 5""",
        (prefix,),
    ).fetchall()
    if not rows:
        raise MemloraError(f"No memory has the id {prefix}. `memlora show --all` lists them.")
    if len(rows) > 1:
        ids = ", ".join(row["id"] for row in rows)
        raise MemloraError(f"Several memories start with {prefix}. Give one of: {ids}.")
    return rows[0]


def open_conflicts(db: sqlite3.Connection) -> list[tuple[str, str]]:
    """Return (older, newer) ids of current memories that may disagree and nobody has settled."""
    rows = db.execute(
        """SELECT DISTINCT older.id, newer.id FROM links
        JOIN statements AS a ON a.id = links.older JOIN memories AS older ON older.id = a.memory
        JOIN statements AS b ON b.id = links.newer JOIN memories AS newer ON newer.id = b.memory
        WHERE relation != ?1 AND older.id != newer.id AND older.status = ?2 AND newer.status = ?2
            AND a.said_at * 1000 + a.position >= older.corrected
            AND b.said_at * 1000 + b.position >= newer.corrected
        ORDER BY newer.said_at DESC, newer.id, older.id""",
        (kinds.RESTATES, kinds.CURRENT),
    )
    settled = db.execute(
        """SELECT a.memory, b.memory FROM acts JOIN statements AS a ON a.id = acts.target
        JOIN statements AS b ON b.id = acts.other WHERE kind = 'kept_both'"""
    )
    pairs = {frozenset(row): (row[0], row[1]) for row in rows}
    for row in settled:
        pairs.pop(frozenset(row), None)
    return list(pairs.values())


def as_json(memory: sqlite3.Row) -> dict[str, object]:
    """Return the public form of a memory."""
    plain = ("id", "type", "text", "status", "key", "authority", "author", "client", "session")
    return {name: memory[name] for name in plain} | {
        "said_at": clock.iso(memory["said_at"]),
        "mentions": memory["mentions"],
        "replaced_by": memory["replaced_by"],
    }
