"""What search, the block and the guard read, kept in the transaction that changes a memory."""

import json
import math
import sqlite3

from memlora import kinds
from memlora.guard.checks import keys_of
from memlora.guard.phrases import key_of
from memlora.store.finding import PASSING, PROHIBITION

TABLES = {
    "memory_vocabulary": """CREATE VIRTUAL TABLE memory_vocabulary
        USING fts5vocab(memory_terms, col)""",
    "memory_terms": """CREATE VIRTUAL TABLE memory_terms USING fts5(
        own, related, context, tag, names UNINDEXED, tokenize = "ascii tokenchars '+#.'")""",
    "memory_weights": """
        CREATE TABLE memory_weights (
            seq INTEGER PRIMARY KEY, tier INTEGER, hard INTEGER, weight REAL, enriched INTEGER);
        CREATE INDEX memory_weights_order ON memory_weights (tier, hard, weight);
        CREATE INDEX memory_weights_enriched ON memory_weights (enriched);
        CREATE INDEX IF NOT EXISTS memories_replaced_by ON memories (replaced_by)""",
    "memory_vectors": """CREATE TABLE memory_vectors (
        seq INTEGER PRIMARY KEY, vector BLOB, model TEXT)""",
    "memory_checks": """
        CREATE TABLE memory_checks (
            key TEXT, seq INTEGER, number INTEGER, rule TEXT, PRIMARY KEY (key, seq, number)
        ) WITHOUT ROWID;
        CREATE INDEX memory_checks_seq ON memory_checks (seq)""",
    "memory_topics": """
        CREATE TABLE memory_topics (
            key TEXT, seq INTEGER, topic TEXT, PRIMARY KEY (key, seq, topic)) WITHOUT ROWID;
        CREATE INDEX memory_topics_seq ON memory_topics (seq)""",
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
            "INSERT OR REPLACE INTO memory_weights VALUES (?, ?, ?, ?, 0)",
            (after["seq"], _tier(after), after["type"] == kinds.HARD, _weight(after)),
        )
    for successor in {row["replaced_by"] for row in (before, after) if row} - {None}:
        db.execute(
            """UPDATE memory_weights SET enriched = 0
            WHERE seq = (SELECT seq FROM memories WHERE id = ?)""",
            (successor,),
        )


def _content(memory: sqlite3.Row | None) -> tuple[str, ...] | None:
    if not memory or memory["status"] != kinds.CURRENT or memory["type"] == kinds.RETRACTION:
        return None
    return memory["type"], memory["text"], memory["topics"], memory["checks"]


def _add(db: sqlite3.Connection, memory: sqlite3.Row) -> None:
    from memlora.text.synonyms import describe  # Reading it takes longer than most commands.

    own, related, names = map(" ".join, describe(memory["text"], json.loads(memory["topics"])))
    tag = PROHIBITION if memory["type"] in (kinds.HARD, kinds.DEAD_END) else ""
    db.execute(
        "INSERT INTO memory_terms (rowid, own, related, context, tag, names)"
        " VALUES (?, ?, ?, '', ?, ?)",
        (memory["seq"], own, related, tag, names),
    )
    seq, checks = memory["seq"], enumerate(json.loads(memory["checks"]))
    db.executemany(
        "INSERT INTO memory_checks VALUES (?, ?, ?, ?)",
        [(key, seq, at, json.dumps(check)) for at, check in checks for key in keys_of(check)],
    )
    topics = {topic.lower() for topic in json.loads(memory["topics"])}
    db.executemany(
        "INSERT INTO memory_topics VALUES (?, ?, ?)", [(key_of(each), seq, each) for each in topics]
    )


def _remove(db: sqlite3.Connection, seq: int) -> None:
    db.execute("DELETE FROM memory_terms WHERE rowid = ?", (seq,))
    for table in ("memory_weights", "memory_vectors", "memory_checks", "memory_topics"):
        db.execute(f"DELETE FROM {table} WHERE seq = ?", (seq,))


def _tier(memory: sqlite3.Row) -> int:
    """The block takes the highest first, and nothing below PASSING."""
    if memory["trust"] == kinds.HEARD:
        return PASSING + int(memory["standing"])
    return PASSING + (2 if memory["file"] else 3) if memory["standing"] else PASSING - 1


def _weight(memory: sqlite3.Row) -> float:
    return float(
        memory["last_at"] / _DAY_MS
        + _DAYS_FOR_AUTHORITY * kinds.AUTHORITY_RANK[memory["authority"]]
        + _DAYS_FOR_DOUBLED_MENTIONS * math.log2(max(memory["mentions"], 1))
        + _DAYS_FOR_TYPE.get(memory["type"], 0)
    )
