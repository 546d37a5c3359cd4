"""The rules and dead ends that a set of changes runs into."""

import json
import os
import sqlite3

from memlora import kinds
from memlora.analysis.bans import ALLOWS, Ban
from memlora.retrieval.guard.changes import RUN, Change
from memlora.retrieval.guard.matching import BREACH, SUSPECT, judge
from memlora.retrieval.guard.statements import Reading

MAX_CHANGES = 60
MAX_BANS_TRIED = 24

_PROHIBITIONS = (kinds.HARD, kinds.DEAD_END)
_LIKELIEST = """
    SELECT bans.ban, memories.* FROM (
        SELECT ban, 1.0 * count(DISTINCT phrase) / phrases AS share, max(rank) AS rank
        FROM json_each(?) CROSS JOIN ban_triggers ON term = value GROUP BY ban
        HAVING share >= 0.3 ORDER BY share DESC, rank DESC, ban DESC LIMIT ?) AS likely
    CROSS JOIN bans ON bans.id = likely.ban CROSS JOIN memories ON seq = bans.memory"""


class Finding:
    """`certain` holds for a plain breach of a rule or dead end that a person stands behind."""

    def __init__(self, memory: sqlite3.Row, path: str, verdict: int) -> None:
        self.memory, self.path, self.verdict = memory, path, verdict
        self.certain = (
            verdict == BREACH
            and memory["type"] in _PROHIBITIONS
            and memory["authority"] != kinds.ASSISTANT
        )


def findings(db: sqlite3.Connection, root: str, changes: list[Change]) -> list[Finding]:
    """Return one finding for each memory, the surest first."""
    found: dict[str, Finding] = {}
    for change in changes[:MAX_CHANGES]:
        for memory, verdict in _verdicts(db, _read(change, root)):
            known = found.get(memory["id"])
            if verdict >= _least_worth_saying(memory) and (not known or verdict > known.verdict):
                found[memory["id"]] = Finding(memory, change.path, verdict)
    return sorted(found.values(), key=lambda finding: (not finding.certain, -finding.verdict))


def broken_rules(db: sqlite3.Connection, root: str, changes: list[Change]) -> list[Finding]:
    """Return, for every change, the hard rules and dead ends that it seems to break."""
    found = (finding for change in changes for finding in findings(db, root, [change]))
    return [finding for finding in found if finding.memory["type"] in _PROHIBITIONS]


def _verdicts(db: sqlite3.Connection, reading: Reading) -> list[tuple[sqlite3.Row, int]]:
    """Judge the likeliest bans, and drop those that a person has since made an exception to."""
    rows = db.execute(_LIKELIEST, (json.dumps(list(reading.terms)), MAX_BANS_TRIED))
    bans = [(memory, Ban.loads(memory["ban"])) for memory in rows]
    met = [(memory, ban, verdict) for memory, ban in bans if (verdict := judge(ban, reading))]
    exceptions = [
        (memory["last_at"], ban.triggers() & reading.terms)
        for memory, ban, _ in met
        if ban.act == ALLOWS and memory["authority"] != kinds.ASSISTANT
    ]
    return [
        (memory, verdict)
        for memory, ban, verdict in met
        if ban.act != ALLOWS
        and not any(at >= memory["last_at"] and terms & ban.triggers() for at, terms in exceptions)
    ]


def _least_worth_saying(memory: sqlite3.Row) -> int:
    return SUSPECT if memory["type"] in _PROHIBITIONS else BREACH


def _read(change: Change, root: str) -> Reading:
    """Outside the project only the path counts: a scratch file breaks no rule of the code."""
    path, inside = os.path.realpath(change.path), os.path.join(os.path.realpath(root), "")
    if os.path.join(path, "").startswith(inside):
        return Reading(change, path[len(inside) :].replace(os.sep, "/"))
    if change.action == RUN:
        return Reading(change, "")
    return Reading(Change(change.action, path), os.path.basename(path))
