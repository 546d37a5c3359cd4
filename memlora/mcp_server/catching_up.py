"""Captures sessions whose hooks do not run, as happens until the user has trusted them."""

import contextlib
import sqlite3
import time

from memlora import clients
from memlora.clients.install.presence import is_set_up
from memlora.errors import MemloraError
from memlora.project import Project, require_project
from memlora.queue import jobs
from memlora.queue.launch import ensure_worker
from memlora.store.connection import get_meta
from memlora.store.opening import reading

WATCH_SECONDS = 20.0
PATIENCE_SECONDS = 3.0
POLL_SECONDS = 0.02


def watch(folder: str) -> None:
    while True:
        # Whatever is wrong, the next tool call meets it too and reports it.
        with contextlib.suppress(MemloraError, OSError, sqlite3.Error):
            project = require_project(folder)
            if is_set_up(project):  # A client keeps its server running after `uninstall`.
                with reading(project) as db:
                    _sweep_if_behind(project, db)
        time.sleep(WATCH_SECONDS)


def catch_up(project: Project, db: sqlite3.Connection) -> None:
    """Give the worker a moment to merge what was said lately."""
    # A store that is busy, full or read-only can still answer.
    with contextlib.suppress(sqlite3.OperationalError, OSError):
        if not is_set_up(project):
            return
        _sweep_if_behind(project, db)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while jobs.any_open(db, jobs.SOON) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)


def _sweep_if_behind(project: Project, db: sqlite3.Connection) -> None:
    if clients.last_unreported() > int(get_meta(db, "swept_at", "0")):
        jobs.enqueue(db, jobs.SWEEP, priority=jobs.LIVE)
    if jobs.any_open(db, jobs.SOON):
        ensure_worker(project)
