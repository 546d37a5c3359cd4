"""Looking memories up, with plain `sqlite3`."""

import json
import sqlite3

from memlora import clock, kinds
from memlora.errors import MemloraError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SHORT_ID = 6
_RIVALS = f"""
    SELECT DISTINCT older.id, newer.id, EXISTS (
            SELECT 1 FROM statements AS one CROSS JOIN acts ON target = one.id
            CROSS JOIN statements AS two ON two.id = other WHERE kind = 'kept_both'
            AND one.memory IN (older.id, newer.id) AND two.memory IN (older.id, newer.id)
        ) OR a.said_at * 1000 + a.position < older.corrected
            OR b.said_at * 1000 + b.position < newer.corrected
            OR '{kinds.CONFIRMED}' NOT IN (a.trust, b.trust) AND older.trust = '{kinds.CONFIRMED}'
                AND newer.trust = older.trust AS settled
    FROM {{start}}
    CROSS JOIN statements AS a ON a.id = links.older CROSS JOIN statements AS b
        ON b.id = links.newer
    CROSS JOIN memories AS older ON older.id = a.memory
    CROSS JOIN memories AS newer ON newer.id = b.memory
    WHERE {{only}} AND relation != '{kinds.RESTATES}' AND older.id != newer.id
        AND older.status = '{kinds.CURRENT}' AND newer.status = '{kinds.CURRENT}'
    ORDER BY newer.said_at DESC, newer.id, older.id"""


class UnknownIdError(MemloraError):
    """This store has no such memory. Another may."""


def list_memories(db: sqlite3.Connection, everything: bool = False) -> list[sqlite3.Row]:
    """Return the current memories, or with `everything` retired ones and candidates too,
    oldest first.
    """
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
        raise UnknownIdError(f"No memory has the id {prefix}. `memlora show --all` lists them.")
    if len(rows) > 1:
        ids = ", ".join(row["id"] for row in rows)
        raise MemloraError(f"Several memories start with {prefix}. Give one of: {ids}.")
    return rows[0]


def open_conflicts(db: sqlite3.Connection, among: list[str] | None = None) -> list[tuple[str, str]]:
    """Return (older, newer) ids of current memories that may disagree and nobody has settled.

    This is the one definition, for review and for the marks in injected text alike.
    """
    pairs = {
        frozenset(row[:2]): (row[0], row[1]) for row in rivals(db, among) if not row["settled"]
    }
    return list(pairs.values())


def rivals(db: sqlite3.Connection, among: list[str] | None = None) -> list[sqlite3.Row]:
    """Return the pairs that were ever in doubt and both still hold, the latest first."""
    if among is None:
        return db.execute(_RIVALS.format(start="links", only="1")).fetchall()
    start = "statements AS ours CROSS JOIN links ON links.{} = ours.id"
    only = "ours.memory IN (SELECT value FROM json_each(?))"
    queries = (_RIVALS.format(start=start.format(side), only=only) for side in ("newer", "older"))
    return [row for query in queries for row in db.execute(query, (json.dumps(among),))]


def replaced_by(db: sqlite3.Connection, memory: str, since: int = 0) -> list[sqlite3.Row]:
    query = """SELECT * FROM memories WHERE replaced_by = ? AND status = ? AND touched >= ?
        ORDER BY said_at"""
    return db.execute(query, (memory, kinds.REPLACED, since * 1000)).fetchall()


def said_only_in(db: sqlite3.Connection, session: str) -> list[sqlite3.Row]:
    query = """SELECT * FROM memories WHERE session = ?1 AND status = ?2 AND NOT EXISTS (
            SELECT 1 FROM statements WHERE memory = memories.id AND session != ?1)
        ORDER BY said_at, id"""
    return db.execute(query, (session, kinds.CURRENT)).fetchall()


def as_json(memory: sqlite3.Row) -> "dict[str, Any]":
    """Return the public form of a memory."""
    plain = ("id", "type", "text", "status", "key", "authority", "author", "client", "session")
    return {name: memory[name] for name in plain} | {
        "said_at": clock.iso(memory["said_at"]),
        "mentions": memory["mentions"],
        "replaced_by": memory["replaced_by"],
        "trust": memory["trust"],
        "standing": bool(memory["standing"]),
        "scope": memory["scope"],
        "branch": memory["branch"] or None,
        "file": f"{memory['file']}:{memory['line']}" if memory["file"] else None,
        **{name: json.loads(memory[name]) for name in ("paths", "topics", "checks")},
    }
