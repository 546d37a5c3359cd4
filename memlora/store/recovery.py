"""Builds a sound store from what a damaged one and the backups still hold."""

import contextlib
import json
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from memlora.files import move_together
from memlora.locations import make_private_folder
from memlora.project import Project
from memlora.store import backups
from memlora.store.connection import set_meta
from memlora.store.database import Store
from memlora.store.events import Event

FOLDER = "damaged"
DRAFT = "recovering.db"
DAMAGED_FILES_KEPT = 3
# Rows on lost pages are probed one by one; this many failures in a row end the table.
LONGEST_GAP = 20_000
_SIDE_FILES = ("-wal", "-shm")


def recover(project: Project) -> str:
    """Swap a new store in, with the worker paused. Returns where the damaged file is kept."""
    draft = project.path(DRAFT)
    _remove(draft, "", *_SIDE_FILES)
    with Store(project, draft) as store:
        with contextlib.closing(sqlite3.connect(project.store_path)) as old, store.transaction():
            old.row_factory = sqlite3.Row
            old.text_factory = lambda raw: raw.decode(errors="replace")
            _salvage(old, store)
        store.rebuild()
    return _swap_in(draft, project)


def _salvage(old: sqlite3.Connection, store: Store) -> None:
    with contextlib.suppress(sqlite3.DatabaseError):
        old.execute("PRAGMA writable_schema = ON")  # Reads on past a damaged definition.
    for row in _readable_rows(old, "meta"):
        # The device is new: the old one's last events may have been synced, then lost here.
        with contextlib.suppress(ValueError, TypeError):
            if row["key"] in ("capture_from", "purges_granted"):
                set_meta(store.db, row["key"], int(row["value"]))
            elif row["key"] == "my_addresses":
                for address in json.loads(row["value"]):
                    store.people.claim(address)
    # Cursors are left behind, so that transcripts are read again for whatever was lost.
    for table in ("messages", "edits", "roots"):
        for row in _readable_rows(old, table):
            with contextlib.suppress(sqlite3.IntegrityError):
                # By name, since a file of an earlier format has fewer columns.
                columns, marks = ", ".join(row.keys()), ", ".join("?" * len(row))
                query = f"INSERT OR IGNORE INTO {table} ({columns}) VALUES ({marks})"
                store.db.execute(query, tuple(row))
    for row in _readable_rows(old, "events"):
        with contextlib.suppress(ValueError, TypeError, AttributeError):
            if (event := Event.from_row(row)).is_intact():
                store.take_back(event)
    backups.restore(store)


def _readable_rows(db: sqlite3.Connection, table: str) -> Iterator[sqlite3.Row]:
    position, failures = 0, 0
    while failures < LONGEST_GAP:
        try:
            query = f"SELECT rowid FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 1"
            following = db.execute(query, (position,)).fetchone()
            if following is None:
                return
            row = db.execute(f"SELECT * FROM {table} WHERE rowid = ?", tuple(following)).fetchone()
        except sqlite3.DatabaseError:
            position, failures = position + 1, failures + 1
            continue
        position, failures = max(position + 1, following[0]), 0
        if row:
            yield row


def _swap_in(draft: str, project: Project) -> str:
    """Replace the store, or change nothing. It is copied aside, so that it is never missing."""
    make_private_folder(project.path(FOLDER))
    older = sorted(Path(project.path(FOLDER)).glob("*.db"))
    name = f"store-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.db"
    kept = project.path(FOLDER, name)
    side_files = [(project.store_path + suffix, kept + suffix) for suffix in _SIDE_FILES]
    try:
        shutil.copyfile(project.store_path, kept)
        move_together([*side_files, (draft, project.store_path)])
    except BaseException:
        _remove(kept, "")
        _remove(draft, "")
        raise
    for path in older[: 1 - DAMAGED_FILES_KEPT]:
        _remove(str(path), "", *_SIDE_FILES)
    return kept


def _remove(path: str, *suffixes: str) -> None:
    for suffix in suffixes:
        Path(path + suffix).unlink(missing_ok=True)
