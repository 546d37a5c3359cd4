"""Empties a project's store."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

from memlora import clock
from memlora.errors import MemloraError
from memlora.project import Project
from memlora.queue.pause import worker_paused
from memlora.store.connection import connect, set_meta
from memlora.store.database import Store


def reset(project: Project) -> None:
    """Delete all that was remembered. What had been read stays unread until `import` is asked."""
    with worker_paused(project):
        cursors = _rows(project, "SELECT transcript, path, position FROM cursors")
        roots = _rows(project, "SELECT path FROM roots")  # where `import` looks after a move
        # Backups go first: an interrupted reset must not leave them to refill a new store.
        for entry in sorted(Path(project.folder).iterdir(), key=Path.is_file):
            if entry.is_file() and entry.suffix != ".lock":
                entry.unlink(missing_ok=True)
            elif entry.is_dir() and entry.name != "ignored":
                shutil.rmtree(entry)
        with Store(project) as store, store.transaction():
            set_meta(store.db, "capture_from", clock.now())
            store.db.executemany(
                """INSERT INTO cursors (transcript, path, position, skipped, cleared)
                VALUES (?, ?, ?, 0, 1)""",
                cursors,
            )
            store.db.executemany("INSERT OR IGNORE INTO roots (path) VALUES (?)", roots)


def _rows(project: Project, query: str) -> list[sqlite3.Row]:
    try:
        with contextlib.closing(connect(project.store_path)) as db:
            return db.execute(query).fetchall()
    except (sqlite3.DatabaseError, MemloraError):
        return []  # Resetting is the last resort for a damaged store, so it must work on one.
