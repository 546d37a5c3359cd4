"""The search index of past conversation, kept in the transaction that stores it."""

import sqlite3

from memlora.words import terms

TABLES = {"message_terms": "CREATE VIRTUAL TABLE message_terms USING fts5(terms, content='')"}


def add(db: sqlite3.Connection, seq: int, text: str) -> None:
    db.execute(
        "INSERT INTO message_terms (rowid, terms) VALUES (?, ?)", (seq, " ".join(terms(text)))
    )
