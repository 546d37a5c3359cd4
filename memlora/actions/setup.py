"""Gives a project its identity, its settings file and its store."""

import contextlib
import hashlib
import os
import sqlite3
from pathlib import Path

from memlora import clock
from memlora.clients.install.presence import is_set_up
from memlora.clients.install.repository import RefusedError, first_commit, is_tracked
from memlora.errors import MemloraError
from memlora.files import write_atomically
from memlora.locations import comparable_path
from memlora.project import (
    CONFIG,
    GIT_ID,
    PLAIN_ID,
    Project,
    find_project,
    git_common_dir,
    require_project,
    slug,
)
from memlora.queue import jobs
from memlora.queue.launch import ensure_worker
from memlora.queue.pause import worker_paused
from memlora.settings import Settings, load_settings
from memlora.store.connection import get_meta, set_meta
from memlora.store.cursors import note_root
from memlora.store.database import Store

OLDEST_SQLITE = (3, 35)  # for RETURNING and MATERIALIZED


def require_usable_sqlite() -> None:
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        try:
            db.execute("CREATE VIRTUAL TABLE words USING fts5(text)")
            if sqlite3.sqlite_version_info >= OLDEST_SQLITE:
                return
            lacks = ""
        except sqlite3.OperationalError:
            lacks = " without FTS5"
    raise MemloraError(
        f"This Python has SQLite {sqlite3.sqlite_version}{lacks}, and memlora needs 3.35 or later "
        "with FTS5. Install memlora with another Python, such as one from uv or conda."
    )


def config_template() -> bytes:
    lines = ["# memlora's settings, shown with their defaults. This file is safe to commit.", ""]
    for name in Settings.__annotations__:
        value = getattr(Settings, name)
        lines.append(f'# {name} = "{value}"' if isinstance(value, str) else f"# {name} = {value}")
    return "\n".join([*lines, ""]).replace("True", "true").replace("False", "false").encode()


def set_up(root: str, import_past: bool) -> Project:
    """Safe to repeat. Queues the rule files, the code index and, if asked, past sessions."""
    root.encode()  # The store holds only UTF-8 paths, so refuse another before writing anything.
    require_usable_sqlite()
    config = Path(root, CONFIG)
    if config.exists():
        load_settings(str(config))  # A broken file is refused before anything is written.
    if find_project(root) is None:
        common = git_common_dir(root)
        id_file = os.path.join(common, GIT_ID) if common else os.path.join(root, PLAIN_ID)
        write_atomically(id_file, f"{_new_identifier(root)}\n".encode())
    if require_project(root).config is None:
        write_atomically(config, config_template())
    project = require_project(root)
    with Store(project) as store, store.transaction():
        note_root(store.db, project.root)
        if import_past:
            jobs.enqueue(store.db, jobs.SWEEP, jobs.ALL_SESSIONS)
        elif not get_meta(store.db, "swept_at") or not is_set_up(project):
            set_meta(store.db, "capture_from", clock.now())
        jobs.enqueue(store.db, jobs.SURVEY)
        jobs.enqueue(store.db, jobs.INDEX, project.root, jobs.BULK)
    ensure_worker(project)
    return project


def switch_off(root: str) -> None:
    """Stop the worker and remove untouched settings. The id stays, and with it the memories."""
    try:
        project = find_project(root)
    except MemloraError:  # Broken settings must not keep anyone from leaving.
        return
    if project is None:
        return
    with worker_paused(project), contextlib.suppress(RefusedError):
        config = Path(root, CONFIG)
        if config.is_file() and _is_untouched(config) and not is_tracked(config):
            config.unlink()
            if not any(config.parent.iterdir()):
                config.parent.rmdir()


def _is_untouched(config: Path) -> bool:
    """An earlier release's template lacks the newer settings."""
    lines = set(config.read_bytes().splitlines())
    return bool(lines) and lines <= set(config_template().splitlines())


def _new_identifier(root: str) -> str:
    """A fresh clone of one repository at one path gets the same name, and so its old memories."""
    origin = first_commit(Path(root)) if git_common_dir(root) else b""
    seed = os.fsencode(comparable_path(root)) + (origin or os.urandom(16))
    return f"{slug(os.path.basename(root))}-{hashlib.sha256(seed).hexdigest()[:12]}".lstrip("-")
