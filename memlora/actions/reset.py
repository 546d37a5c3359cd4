"""Empties a project's store."""

import contextlib
import os
import shutil
import sqlite3
import tempfile
from pathlib import Path

from memlora import clock
from memlora.actions.sessions import mark_forgotten
from memlora.errors import MemloraError
from memlora.files import move_together
from memlora.project import Project
from memlora.queue.pause import worker_paused
from memlora.store import cursors
from memlora.store.connection import connect, set_meta
from memlora.store.database import Store


def reset(project: Project) -> None:
    """Delete all that was remembered. What had been read stays unread until `import` is asked."""
    with worker_paused(project):
        # The marks outlast the store. A damaged store must still be reset.
        with (
            contextlib.suppress(sqlite3.DatabaseError, MemloraError, OSError),
            Store(project) as store,
        ):
            mark_forgotten(store)
        positions, roots = _what_was_read(project)
        _delete_files(project)
        with Store(project) as store, store.transaction():
            set_meta(store.db, "capture_from", clock.now())
            cursors.put_cleared(store.db, positions)
            for root in roots:
                cursors.note_root(store.db, root)


def _delete_files(project: Project) -> None:
    """Delete all of them or none, by moving them aside first."""
    entries = [
        entry
        # Backups go first: an interrupted reset must not leave them to refill a new store.
        for entry in sorted(Path(project.folder).iterdir(), key=lambda e: (e.is_file(), e.name))
        if entry.suffix != ".lock" and entry.name != "ignored"
    ]
    aside = tempfile.mkdtemp(prefix="deleting-", dir=project.folder)
    try:
        move_together([(str(entry), os.path.join(aside, entry.name)) for entry in entries])
    except BaseException:
        os.rmdir(aside)
        raise
    shutil.rmtree(aside)


def _what_was_read(project: Project) -> tuple[list[sqlite3.Row], list[str]]:
    """Return the cursors, and the folders where `import` looks after a move."""
    try:
        with contextlib.closing(connect(project.store_path)) as db:
            return cursors.positions(db), cursors.roots(db)
    except (sqlite3.DatabaseError, MemloraError):
        return [], []  # Resetting is the last resort for a damaged store, so it must work on one.
