"""The rules and dead ends that a set of changes runs into."""

import json
import os
import sqlite3
from math import log

from memlora import kinds
from memlora.analysis.bans import Stance, triggers, words_in
from memlora.guard.changes import RUN, Change
from memlora.guard.matching import Matcher
from memlora.guard.statements import Reading

MAX_CHANGES = 60
MAX_MEMORIES_TRIED = 10
# The log odds from which a memory is worth a mention, and from which it is worth a pause.
SUSPECT, BREACH = -0.6, 0.35
# Each doubling of the statements or of the rules gives chance more room, and so raises both.
FEW_STATEMENTS, FEW_RULES, CAUTION = 4, 15, 0.3

_PROHIBITIONS = (kinds.HARD, kinds.DEAD_END)
_LIKELIEST = """
    SELECT stance, memories.* FROM (
        SELECT memory, sum(weight) AS weight FROM json_each(?) CROSS JOIN stance_triggers
        ON term = value GROUP BY memory ORDER BY weight DESC, memory DESC LIMIT ?) AS likely
    CROSS JOIN stances ON stances.seq = memory CROSS JOIN memories ON memories.seq = memory"""


class Finding:
    """`certain` holds for a plain breach of a rule or dead end that a person stands behind.

    `terms` are those of the change.
    """

    def __init__(self, memory: sqlite3.Row, reading: Reading, odds: float) -> None:
        self.memory, self.path, self.terms, self.odds = memory, reading.path, reading.terms, odds
        self.certain = (
            odds >= BREACH
            and memory["type"] in _PROHIBITIONS
            and memory["authority"] != kinds.ASSISTANT
        )


def findings(db: sqlite3.Connection, root: str, changes: list[Change]) -> list[Finding]:
    """Return one finding for each memory, the surest first."""
    found: dict[str, Finding] = {}
    for change in changes[:MAX_CHANGES]:
        reading = read(change, root)
        for memory, odds in _judged(db, reading):
            known = found.get(memory["id"])
            least = SUSPECT if memory["type"] in _PROHIBITIONS else BREACH
            if odds >= least and (not known or odds > known.odds):
                found[memory["id"]] = Finding(memory, reading, odds)
    return sorted(found.values(), key=lambda finding: (not finding.certain, -finding.odds))


def broken_rules(db: sqlite3.Connection, root: str, changes: list[Change]) -> list[Finding]:
    """Return, for every change, the hard rules and dead ends that it seems to break."""
    found = (finding for change in changes for finding in findings(db, root, [change]))
    return [finding for finding in found if finding.memory["type"] in _PROHIBITIONS]


def read(change: Change, root: str) -> Reading:
    """Outside the project only the path counts: a scratch file breaks no rule of the code."""
    path, inside = os.path.realpath(change.path), os.path.join(os.path.realpath(root), "")
    if os.path.join(path, "").startswith(inside):
        return Reading(change, path[len(inside) :].replace(os.sep, "/"))
    if change.action == RUN:
        return Reading(change, "")
    return Reading(Change(change.action, path), os.path.basename(path))


def _judged(db: sqlite3.Connection, reading: Reading) -> list[tuple[sqlite3.Row, float]]:
    """Judge the likeliest memories, and drop those that a person has since made an exception to."""
    rows = db.execute(_LIKELIEST, (json.dumps(list(reading.terms)), MAX_MEMORIES_TRIED))
    stances = [(memory, Stance.loads(memory["stance"])) for memory in rows]
    if not stances:
        return []
    matcher, caution = Matcher(reading), _caution(db, reading)
    exceptions = [
        (memory["last_at"], matcher.allowed(stance))
        for memory, stance in stances
        if memory["authority"] != kinds.ASSISTANT
    ]
    judged = []
    for memory, stance in stances:
        banned = triggers(words_in([phrase for ban in stance.bans for phrase in ban.things]))
        if not any(at >= memory["last_at"] and terms & banned for at, terms in exceptions):
            judged.append((memory, matcher.odds(stance) - caution))
    return judged


def _caution(db: sqlite3.Connection, reading: Reading) -> float:
    (rules,) = db.execute("SELECT count(*) FROM memory_weights WHERE hard = 1").fetchone()
    return CAUTION * log(
        max(len(reading.statements) / FEW_STATEMENTS, 1) * max(rules / FEW_RULES, 1)
    )
