"""Finds the statements that a new one may restate or replace, at a cost that stays flat."""

import math
import sqlite3
from collections import Counter
from collections.abc import Mapping
from typing import Any

from memlora.words import terms

TABLES = {
    "statement_terms": """CREATE TABLE statement_terms (
        term TEXT NOT NULL, said_at INTEGER NOT NULL, statement TEXT NOT NULL,
        PRIMARY KEY (term, said_at, statement)) WITHOUT ROWID"""
}
LATEST_PER_TERM = 40

Row = sqlite3.Row | Mapping[str, Any]


def add(db: sqlite3.Connection, statement: Row) -> None:
    db.executemany("INSERT OR IGNORE INTO statement_terms VALUES (?, ?, ?)", _postings(statement))


def remove(db: sqlite3.Connection, statement: Row) -> None:
    db.executemany(
        "DELETE FROM statement_terms WHERE term = ? AND said_at = ? AND statement = ?",
        _postings(statement),
    )


def sharing_terms(db: sqlite3.Connection, text: str, limit: int) -> list[str]:
    """Return the ids of the statements that share the most rare terms with a text."""
    scores: Counter[str] = Counter()
    query = "SELECT statement FROM statement_terms WHERE term = ? ORDER BY said_at DESC LIMIT ?"
    for term in sorted(set(terms(text))):
        rows = db.execute(query, (term, LATEST_PER_TERM)).fetchall()
        rarity = round(100 * math.log(1 + LATEST_PER_TERM / (len(rows) or 1)))
        for (statement,) in rows:
            scores[statement] += rarity
    return [statement for statement, _ in scores.most_common(limit)]


def _postings(statement: Row) -> list[tuple[str, int, str]]:
    return [(term, statement["said_at"], statement["id"]) for term in set(terms(statement["text"]))]
