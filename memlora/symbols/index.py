"""Opening a checkout's index, up to date. One process at a time works on it."""

import contextlib
import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from memlora.files import write_atomically
from memlora.locations import make_private_folder
from memlora.locks import try_lock
from memlora.project import Project
from memlora.symbols import database
from memlora.symbols.paths import INDEX_FILE, MAP_FILE, ROOT_FILE, index_folder
from memlora.symbols.scanning import scan

LOCK_POLL_SECONDS = 0.05
Answer = TypeVar("Answer")


def refresh(project: Project, root: str, checkpoint: Callable[[], None] = lambda: None) -> int:
    """Update the index and return how many files were parsed. `checkpoint` may raise to stop."""
    folder = index_folder(project, root)
    with _locked(folder, root, checkpoint):
        return _rebuilding(folder, lambda db: _update(db, root, folder, checkpoint))


def consult(project: Project, question: Callable[[sqlite3.Connection], Answer]) -> Answer:
    """Answer from an index of this checkout as it is right now."""
    root, folder = project.root, index_folder(project)

    def ask(db: sqlite3.Connection, map_folder: str | None = folder) -> Answer:
        _update(db, root, map_folder, lambda: None)
        return question(db)

    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(_locked(folder, root, lambda: None))
        except OSError:  # An agent's sandbox may not write to memlora's home.
            with contextlib.closing(database.open_for_writing(":memory:")) as db:
                return ask(db, None)
        return _rebuilding(folder, ask)


def drop_orphans(project: Project) -> None:
    """Delete the indexes of checkouts that have gone."""
    for label in Path(project.path("code")).glob(f"*/{ROOT_FILE}"):
        if not os.path.isdir(label.read_bytes()):
            shutil.rmtree(label.parent, ignore_errors=True)


@contextlib.contextmanager
def _locked(folder: str, root: str, while_waiting: Callable[[], None]) -> Iterator[None]:
    make_private_folder(folder)
    while (lock := try_lock(os.path.join(folder, "index.lock"))) is None:
        while_waiting()
        time.sleep(LOCK_POLL_SECONDS)
    try:
        if not os.path.exists(label := os.path.join(folder, ROOT_FILE)):
            write_atomically(label, os.fsencode(root))
        yield
    finally:
        os.close(lock)


def _rebuilding(folder: str, work: Callable[[sqlite3.Connection], Answer]) -> Answer:
    """Do the work; if the index proves damaged or outdated, do it again on a new one."""
    path = os.path.join(folder, INDEX_FILE)
    try:
        with contextlib.closing(database.open_for_writing(path)) as db:
            return work(db)
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise
        database.discard(folder)
    with contextlib.closing(database.open_for_writing(path)) as db:
        return work(db)


def _update(
    db: sqlite3.Connection, root: str, map_folder: str | None, checkpoint: Callable[[], None]
) -> int:
    indexed = scan(db, root, checkpoint)
    map_path = map_folder and os.path.join(map_folder, MAP_FILE)
    is_ranked = db.execute("SELECT ranked FROM state").fetchone()[0]
    if not is_ranked or (map_path and not os.path.exists(map_path)):
        # Imported here: most passes change nothing, and igraph is slow to load.
        from memlora.symbols.graph import link_files
        from memlora.symbols.importance import map_lines, rank_files

        with db:
            db.execute("BEGIN IMMEDIATE")
            link_files(db, root)
            rank_files(db)
            if map_path:
                write_atomically(map_path, "\n".join(map_lines(db)).encode())
            db.execute("UPDATE state SET ranked = 1")
    return indexed
