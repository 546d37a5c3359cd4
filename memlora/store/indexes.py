"""Every search index in the store. Each module declares its own `TABLES`."""

import sqlite3

from memlora.store import memory_index, message_index, statement_index

TABLES = memory_index.TABLES | message_index.TABLES | statement_index.TABLES


def recreate(db: sqlite3.Connection) -> None:
    """Empty the indexes and index the evidence; projecting the events fills the rest."""
    for name, definition in TABLES.items():
        db.execute(f"DROP TABLE IF EXISTS {name}")
        for statement in definition.split(";"):
            db.execute(statement)
    for seq, text in db.execute("SELECT seq, text FROM messages ORDER BY seq"):
        message_index.add(db, seq, text)
