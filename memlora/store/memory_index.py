"""The search index of current memories, kept in the transaction that changes them."""

import sqlite3

from memlora import kinds
from memlora.words import terms

TABLES = {"memory_terms": "CREATE VIRTUAL TABLE memory_terms USING fts5(terms)"}


def update(db: sqlite3.Connection, before: sqlite3.Row | None, after: sqlite3.Row | None) -> None:
    """Follow one row of `memories` as it is added, changed or deleted."""
    if before:
        db.execute("DELETE FROM memory_terms WHERE rowid = ?", (before["seq"],))
    if after and after["status"] == kinds.CURRENT:
        db.execute(
            "INSERT INTO memory_terms (rowid, terms) VALUES (?, ?)",
            (after["seq"], " ".join(terms(after["text"]))),
        )
