"""What waits for a person or their agent: candidates, what was only heard, and what is doubted."""

import sqlite3

from memlora import kinds

# From this promise on, an entry counts towards the suggestion to tidy.
PROMISING = 2.5

_OPEN_DOUBTS = f"""
    SELECT memories.*, reason FROM doubts
    CROSS JOIN statements AS doubted ON doubted.id = statement
    CROSS JOIN memories ON memories.id = doubted.memory
    CROSS JOIN statements AS worded ON worded.id = wording
    WHERE status = '{kinds.CURRENT}' AND NOT (worded.source = '' AND worded.said_at > doubts.at)
        AND NOT EXISTS (SELECT 1 FROM acts WHERE target = wording AND acts.at > doubts.at)
    ORDER BY doubts.at"""


def doubted(db: sqlite3.Connection) -> list[sqlite3.Row]:
    """Return the memories that were flagged since a person last spoke for them, with `reason`."""
    return list({row["id"]: row for row in db.execute(_OPEN_DOUBTS)}.values())


def entries(db: sqlite3.Connection, limit: int, offset: int = 0) -> list[sqlite3.Row]:
    """Return the doubted, and then the likeliest first."""
    first = {row["id"]: row for row in doubted(db)}
    rest = db.execute(
        """SELECT *, NULL AS reason FROM memories WHERE promise IS NOT NULL
        ORDER BY promise DESC, said_at DESC, id LIMIT ?""",
        (limit + offset,),
    )
    return [*first.values(), *(row for row in rest if row["id"] not in first)][offset:][:limit]


def count(db: sqlite3.Connection, at_least: float = 0) -> int:
    query = "SELECT count(*) FROM memories WHERE promise >= ?"
    waiting: int = db.execute(query, (at_least,)).fetchone()[0]
    return waiting + sum(row["promise"] is None for row in doubted(db))
