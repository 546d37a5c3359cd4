"""A rolling copy of the event log: explicit memories and corrections exist nowhere else.

It is one JSON event a line, appended after every change, so damage costs only the lines it hits.
"""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from memlora import clock
from memlora.locations import make_private_folder
from memlora.project import Project
from memlora.store.connection import get_meta, set_meta
from memlora.store.events import Event

FOLDER = "backups"
ROLL_AFTER_MS = 7 * 24 * 3600 * 1000


class Log(Protocol):
    """What a backup needs of the open store."""

    project: Project
    db: sqlite3.Connection

    def transaction(self) -> AbstractContextManager[None]: ...

    def take_back(self, event: Event) -> None: ...


def backup_files(project: Project) -> tuple[Path, Path]:
    """Return the current backup and the one before it."""
    return Path(project.path(FOLDER, "events.jsonl")), Path(project.path(FOLDER, "events.1.jsonl"))


def top_up(store: Log) -> None:
    current, previous = backup_files(store.project)
    done = int(get_meta(store.db, "backed_up_through", "0"))
    if not done:
        restore(store)  # A kill may have cut short the refilling of a new store.
    started = int(get_meta(store.db, "backup_started", "0"))
    if current.exists() and abs(clock.now() - started) > ROLL_AFTER_MS:
        current.replace(previous)
    if not current.exists():
        done, started = 0, clock.now()
    make_private_folder(str(current.parent))
    with current.open("ab") as file:
        for row in store.db.execute("SELECT * FROM events WHERE seq > ? ORDER BY seq", (done,)):
            # The newline comes first, to end a line that a kill or a full disk tore.
            file.write(b"\n" + json.dumps(vars(Event.from_row(row))).encode())
            done = row["seq"]
        file.flush()
        os.fsync(file.fileno())
    with store.transaction():
        set_meta(store.db, "backed_up_through", done)
        set_meta(store.db, "backup_started", started)


def copy_whole(store: Log, version: int) -> None:
    """Keep the store as it is before an upgrade, for the release that wrote it."""
    make_private_folder(store.project.path(FOLDER))
    kept = Path(store.project.path(FOLDER, f"store-format-{version}.db"))
    draft = kept.with_suffix(f".db.{os.getpid()}")
    with contextlib.closing(sqlite3.connect(draft)) as copy:
        store.db.backup(copy)
        # Another process may have upgraded it meanwhile, and has then made its own copy.
        is_old = copy.execute("PRAGMA user_version").fetchone()[0] == version
    if is_old:
        draft.replace(kept)
    draft.unlink(missing_ok=True)


def start_afresh(store: Log) -> None:
    """Replace all backups with one of the store as it is now, as after erasing text."""
    for path in (*backup_files(store.project), *Path(store.project.path(FOLDER)).glob("*.db*")):
        path.unlink(missing_ok=True)
    top_up(store)


def restore(store: Log) -> None:
    """Add the events that only the backups hold."""
    with store.transaction():
        for event in _backed_up(store.project):
            store.take_back(event)


def _backed_up(project: Project) -> Iterator[Event]:
    for path in filter(Path.exists, backup_files(project)):
        with path.open("rb") as file:
            for line in file:
                try:
                    event = Event(**json.loads(line))
                except (ValueError, TypeError):
                    continue
                if event.is_intact():
                    yield event
