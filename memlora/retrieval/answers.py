"""One answer for each decision key, unless the answers are known to disagree."""

import sqlite3

from memlora import kinds
from memlora.text.rarity import rarity
from memlora.text.words import terms

# A word of this rarity is about something.
TELLING = 0.3

_RIVALS = """
    SELECT ours.memory AS rival_of, memories.*, EXISTS (
            SELECT 1 FROM acts JOIN statements AS a ON a.id = target
            JOIN statements AS b ON b.id = other WHERE kind = 'kept_both'
            AND target IN (ours.id, theirs.id) AND other IN (ours.id, theirs.id)
        ) AS settled
    FROM statements AS ours CROSS JOIN links ON links.{near} = ours.id
    CROSS JOIN statements AS theirs ON theirs.id = links.{far}
    CROSS JOIN memories ON memories.id = theirs.memory
    WHERE ours.memory IN ({ids}) AND theirs.memory != ours.memory
        AND relation != '{restates}' AND status = '{current}' AND memories.type != '{retraction}'"""


class Answers:
    """`memories` in the given order, each followed by those it conflicts with.

    `disputes` maps a memory's id to the id of one that may contradict it.
    """

    def __init__(self, db: sqlite3.Connection, found: list[sqlite3.Row]) -> None:
        self.disputes: dict[str, str] = {}
        rivals = _rivals(db, [memory["id"] for memory in found])
        chosen: dict[str, sqlite3.Row] = {}
        for memory in found:
            theirs = rivals.get(memory["id"], [])
            answer = memory if theirs else _latest(db, memory)
            chosen.setdefault(answer["id"], answer)
            for rival in (rival for rival in theirs if not rival["settled"]):
                chosen.setdefault(rival["id"], rival)
                self.disputes |= {memory["id"]: rival["id"], rival["id"]: memory["id"]}
        self.memories = list(chosen.values())


def is_in_doubt(db: sqlite3.Connection, memory: sqlite3.Row) -> bool:
    """Tell whether a person has since spoken of the same thing, and may have contradicted this."""
    said = set(terms(memory["text"]))
    return any(
        not rival["settled"]
        and rival["last_at"] > memory["last_at"]
        and rival["authority"] != kinds.ASSISTANT
        and any(rarity(term) > TELLING for term in said.intersection(terms(rival["text"])))
        for rival in _rivals(db, [memory["id"]]).get(memory["id"], [])
    )


def _latest(db: sqlite3.Connection, memory: sqlite3.Row) -> sqlite3.Row:
    if not memory["key"]:
        return memory
    latest: sqlite3.Row = db.execute(
        """SELECT * FROM memories WHERE key = ? AND status = ?
        ORDER BY authority = ?, last_at DESC, id LIMIT 1""",
        (memory["key"], kinds.CURRENT, kinds.ASSISTANT),
    ).fetchone()
    return latest or memory


def _rivals(db: sqlite3.Connection, ids: list[str]) -> dict[str, list[sqlite3.Row]]:
    rivals: dict[str, list[sqlite3.Row]] = {}
    for near, far in (("newer", "older"), ("older", "newer")):
        query = _RIVALS.format(
            near=near,
            far=far,
            ids=", ".join("?" * len(ids)),
            restates=kinds.RESTATES,
            current=kinds.CURRENT,
            retraction=kinds.RETRACTION,
        )
        for row in db.execute(query, ids):
            rivals.setdefault(row["rival_of"], []).append(row)
    return rivals
