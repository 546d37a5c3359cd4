"""What search, the block and the guard read, kept in the transaction that changes a memory."""

import json
import math
import sqlite3

from memlora import kinds
from memlora.analysis.bans import PROHIBITION

TABLES = {
    "memory_vocabulary": """CREATE VIRTUAL TABLE memory_vocabulary
        USING fts5vocab(memory_terms, col)""",
    "memory_terms": """CREATE VIRTUAL TABLE memory_terms USING fts5(
        own, related, context, tag, names UNINDEXED, tokenize = "ascii tokenchars '+#.'")""",
    "memory_weights": """
        CREATE TABLE memory_weights (
            seq INTEGER PRIMARY KEY, hard INTEGER, weight REAL, enriched INTEGER);
        CREATE INDEX memory_weights_order ON memory_weights (hard, weight);
        CREATE INDEX memory_weights_enriched ON memory_weights (enriched);
        CREATE INDEX IF NOT EXISTS memories_replaced_by ON memories (replaced_by)""",
    "memory_vectors": "CREATE TABLE memory_vectors (seq INTEGER PRIMARY KEY, vector BLOB)",
    "stances": "CREATE TABLE stances (seq INTEGER PRIMARY KEY, stance TEXT, terms TEXT)",
    "stance_triggers": """CREATE TABLE stance_triggers (
        term TEXT, memory INTEGER, weight REAL, PRIMARY KEY (term, memory)) WITHOUT ROWID""",
}

_DAY_MS = 86_400_000
# A weight is a date, moved forward by these many days. So time alone never reorders the block.
_DAYS_FOR_AUTHORITY = 60
_DAYS_FOR_DOUBLED_MENTIONS = 30
_DAYS_FOR_TYPE = {kinds.DEAD_END: 45, kinds.SOFT: -15}


def update(db: sqlite3.Connection, before: sqlite3.Row | None, after: sqlite3.Row | None) -> None:
    """Follow one row of `memories` as it is added, changed or deleted."""
    if _content(before) != _content(after):
        if before and _content(before):
            _remove(db, before["seq"])
        if after and _content(after):
            _add(db, after)
    if after and _content(after):
        db.execute(
            "INSERT OR REPLACE INTO memory_weights VALUES (?, ?, ?, 0)",
            (after["seq"], after["type"] == kinds.HARD, _weight(after)),
        )
    for successor in {row["replaced_by"] for row in (before, after) if row} - {None}:
        db.execute(
            """UPDATE memory_weights SET enriched = 0
            WHERE seq = (SELECT seq FROM memories WHERE id = ?)""",
            (successor,),
        )


def _content(memory: sqlite3.Row | None) -> tuple[str, str] | None:
    if not memory or memory["status"] != kinds.CURRENT or memory["type"] == kinds.RETRACTION:
        return None
    return memory["type"], memory["text"]


def _add(db: sqlite3.Connection, memory: sqlite3.Row) -> None:
    # Compiling their patterns takes longer than most commands that open the store.
    from memlora.analysis.related import describe
    from memlora.analysis.stance import stance_of, trigger_weights

    own, related, names = map(" ".join, describe(memory["text"]))
    tag = PROHIBITION if memory["type"] in (kinds.HARD, kinds.DEAD_END) else ""
    db.execute(
        "INSERT INTO memory_terms (rowid, own, related, context, tag, names)"
        " VALUES (?, ?, ?, '', ?, ?)",
        (memory["seq"], own, related, tag, names),
    )
    if stance := stance_of(memory["type"], memory["text"]):
        seq, terms = memory["seq"], json.dumps(trigger_weights(stance))
        db.execute("INSERT INTO stances VALUES (?, ?, ?)", (seq, stance.dumps(), terms))
        db.execute(
            "INSERT INTO stance_triggers SELECT key, ?, value FROM json_each(?)", (seq, terms)
        )


def _remove(db: sqlite3.Connection, seq: int) -> None:
    for statement in (
        "DELETE FROM memory_terms WHERE rowid = ?",
        "DELETE FROM memory_weights WHERE seq = ?",
        "DELETE FROM memory_vectors WHERE seq = ?",
        """DELETE FROM stance_triggers WHERE memory = ?1
        AND term IN (SELECT key FROM stances, json_each(terms) WHERE seq = ?1)""",
        "DELETE FROM stances WHERE seq = ?",
    ):
        db.execute(statement, (seq,))


def _weight(memory: sqlite3.Row) -> float:
    return float(
        memory["last_at"] / _DAY_MS
        + _DAYS_FOR_AUTHORITY * kinds.AUTHORITY_RANK[memory["authority"]]
        + _DAYS_FOR_DOUBLED_MENTIONS * math.log2(max(memory["mentions"], 1))
        + _DAYS_FOR_TYPE.get(memory["type"], 0)
    )
