"""The block that a session starts with."""

import sqlite3

from memlora.project import Project
from memlora.store.reading import list_memories


def session_block(db: sqlite3.Connection, project: Project) -> str:
    return "\n".join(f"- [{row['id'][:6]}] {row['text']}" for row in list_memories(db))
