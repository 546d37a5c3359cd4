"""Finds the statements that a new one may restate or replace, at a cost that stays flat."""

import json
import math
import sqlite3
import zlib
from collections.abc import Mapping
from typing import Any, Literal

from memlora import kinds
from memlora.supersession.keys import key_of
from memlora.supersession.reading import LIGHT, read
from memlora.text.words import terms as terms_of

TABLES = {
    "statement_terms": """CREATE TABLE statement_terms (
        term TEXT NOT NULL, said_at INTEGER NOT NULL, statement TEXT NOT NULL,
        PRIMARY KEY (term, said_at, statement)) WITHOUT ROWID;
        CREATE INDEX statement_terms_statement ON statement_terms (statement)"""
}
NEAREST_PER_TERM = 40
_SAMPLED_TERMS = 3

Row = sqlite3.Row | Mapping[str, Any]
Side = Literal["before", "after"]

_EVERY_STATEMENT = ""  # a term that all have, to list them by time
# One row of many ids is read several times faster than many rows.
_NEAREST = {
    "before": """SELECT json_group_array(statement) FROM (
        SELECT statement FROM statement_terms WHERE term = ? AND said_at <= ?
        ORDER BY said_at DESC, statement DESC LIMIT ?)""",
    "after": """SELECT json_group_array(statement) FROM (
        SELECT statement FROM statement_terms WHERE term = ? AND said_at > ?
        ORDER BY said_at, statement LIMIT ?)""",
}


def add(db: sqlite3.Connection, statement: Row) -> None:
    terms = list(_wording_terms(statement["text"]))
    if statement["trust"] != kinds.CANDIDATE:  # The pair judge never sees a stored candidate.
        terms += [_EVERY_STATEMENT, *_weighted_terms(statement["text"])]
    db.executemany(
        "INSERT OR IGNORE INTO statement_terms VALUES (?, ?, ?)",
        [(term, statement["said_at"], statement["id"]) for term in terms],
    )


def remove(db: sqlite3.Connection, statement: Row) -> None:
    db.execute("DELETE FROM statement_terms WHERE statement = ?", (statement["id"],))


def nearest_in_time(db: sqlite3.Connection, side: Side, at: int, limit: int) -> list[str]:
    return _nearest(db, _EVERY_STATEMENT, side, at, limit)


def sharing_terms(db: sqlite3.Connection, text: str, side: Side, at: int, limit: int) -> list[str]:
    """Return the ids of the statements that share the most rare terms with a text."""
    return _best(db, _weighted_terms(text), side, at, limit)


def worded_alike(db: sqlite3.Connection, text: str, side: Side, at: int, limit: int) -> list[str]:
    """The same among all statements, by a few of their words and without parsing them."""
    return _best(db, _wording_terms(text), side, at, limit)


def _best(
    db: sqlite3.Connection, weights: Mapping[str, float], side: Side, at: int, limit: int
) -> list[str]:
    scores: dict[str, int] = {}
    for term, weight in sorted(weights.items()):
        found = _nearest(db, term, side, at, NEAREST_PER_TERM)
        rarity = round(100 * weight * math.log(1 + NEAREST_PER_TERM / (len(found) or 1)))
        for statement in found:
            scores[statement] = scores.get(statement, 0) + rarity
    return sorted(scores, key=scores.__getitem__, reverse=True)[:limit]


def _nearest(db: sqlite3.Connection, term: str, side: Side, at: int, limit: int) -> list[str]:
    (ids,) = db.execute(_NEAREST[side], (term, at, limit)).fetchone()
    found: list[str] = json.loads(ids)
    return found


def _weighted_terms(text: str) -> dict[str, float]:
    """Besides words: a tool's job and a number's unit find a rival value that shares none."""
    reading = read(text)
    weights = dict.fromkeys(reading.terms - LIGHT, 1.0)
    weights |= {f"job {job}": 0.7 for job in reading.jobs}
    weights |= {f"unit {value.dimension}": 0.4 for value in reading.values}
    weights |= {f"value {value.amount}": 0.7 for value in reading.values | reading.former_values}
    weights[f"text {zlib.crc32(text.casefold().encode())}"] = 10
    if key := key_of(reading):
        weights[f"key {key}"] = 10
    return weights


def _wording_terms(text: str) -> dict[str, float]:
    """Return all its terms as one, and the few with the least checksum.

    Two wordings that differ by a term or two share one of those few.
    """
    sums = sorted({zlib.crc32(term.encode()) for term in terms_of(text)})
    return {f"={sum(sums):x}": 10.0} | {f"~{each:x}": 1.0 for each in sums[:_SAMPLED_TERMS]}
