"""Finds the project's transcripts that no hook reported, and queues their capture."""

import contextlib
import math
import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path

from memlora import clock, ignored
from memlora.actions.sessions import mark_forgotten
from memlora.clients.discovery import discover
from memlora.clients.transcripts import Transcript, identify
from memlora.errors import MemloraError
from memlora.locations import comparable_path, native_path
from memlora.project import CONFIG, Project, find_project, git_common_dir
from memlora.queue import jobs
from memlora.store import cursors, notes
from memlora.store.connection import get_meta, set_meta
from memlora.store.database import Store
from memlora.tasks import redact_stored
from memlora.tasks.job import Job

# File times are coarser than the clock.
SLACK_MS = 2000
# A new session waits for transcripts this fresh; older ones are a backlog.
RECENT_SECONDS = 3600
RECENT_BYTES = 20_000_000
_OFF_SINCE = "capture_off_since"


def sweep(job: Job) -> None:
    store, began = job.store, clock.now()
    since = 0 if job.argument == jobs.ALL_SESSIONS else _swept_until(store)
    # The settings may have changed since this worker started.
    project = find_project(store.project.root) or store.project
    found = _discover(store, None, since)
    off_since = _leave_out_what_was_held_while_off(store, project, found)
    mark_forgotten(store)
    paths = oldest_first(each.path for each in found if project.settings.capture)
    priorities = {path: _priority(path) for path in paths}
    with job.batch(last=True):
        for path, priority in priorities.items():
            jobs.enqueue(store.db, jobs.CAPTURE, str(path), priority)
        if redact_stored.is_due(store):
            jobs.enqueue(store.db, jobs.REDACT, priority=jobs.BULK + 1)
        set_meta(store.db, "swept_at", began)
        set_meta(store.db, _OFF_SINCE, "" if project.settings.capture else off_since)
    with contextlib.suppress(sqlite3.Error):  # The next sweep will do.
        notes.discard_if_damaged(store.project)
        notes.prune(store.project)


def find_transcripts(store: Store, client: str | None = None, since: int = 0) -> list[Path]:
    """Return the project's transcripts that were written to since then, oldest first."""
    return oldest_first(found.path for found in _discover(store, client, since))


def _leave_out_what_was_held_while_off(
    store: Store, project: Project, found: Iterable[Transcript]
) -> float:
    """Mark the sessions that no hook saw. Return when capture was switched off, by file times."""
    noted = get_meta(store.db, _OFF_SINCE)
    if project.settings.capture and not noted:
        return 0
    # Deleting the settings changes the time of their folder.
    switched, _ = _stat(Path(project.config or Path(project.root, CONFIG).parent))
    start, end = float(noted or switched), switched if project.settings.capture else math.inf
    offsets = cursors.offsets(store.db)
    for transcript in found:
        path, (written, size) = str(transcript.path), _stat(transcript.path)
        is_asked_for = jobs.is_open(store.db, jobs.CAPTURE, path)
        if start < written < end and offsets.get(path) != size and not is_asked_for:
            ignored.ignore_session(project, transcript.session, ignored.CAPTURE_OFF)
    return start


def _discover(store: Store, client: str | None, since: int) -> list[Transcript]:
    roots = _roots(store)

    def belongs(cwd: str) -> bool:
        if os.path.isdir(native_path(cwd)):
            with contextlib.suppress(MemloraError):  # Another project's broken settings.
                found = find_project(cwd)
                return found is not None and found.folder == store.project.folder
            return False
        # The folder has gone, as after a move or a worktree's removal.
        return any(f"{comparable_path(cwd)}/".startswith(f"{comparable_path(r)}/") for r in roots)

    return list(discover(belongs, client, since / 1000, cursors.offsets(store.db)))


def queue_import(
    store: Store, paths: Iterable[Path], after_reset: bool, held_while_off: bool = False
) -> None:
    """Queue transcripts behind live sessions.

    `after_reset` rereads what `reset` dropped. `held_while_off` takes in sessions that were held
    while capture was off.
    """
    paths = list(paths)
    sessions = {each.session for each in map(identify, paths if held_while_off else ()) if each}
    with store.transaction():
        for session in sessions:
            if ignored.is_ignored(store.project, session, ignored.CAPTURE_OFF):
                cursors.rewind(store.db, session)
                ignored.admit(store.project, session, ignored.CAPTURE_OFF)
        for path in map(str, paths):
            if after_reset:
                cursors.drop_cleared(store.db, path)
            jobs.enqueue(store.db, jobs.CAPTURE, path, jobs.BULK)


def oldest_first(paths: Iterable[Path]) -> list[Path]:
    """Any order gives the same memories, but this one spares the refolding."""
    return sorted(paths, key=lambda path: (_stat(path)[0], path))


def _roots(store: Store) -> list[str]:
    project = store.project
    for root in (project.root, project.main, *_worktrees(project.main)):
        cursors.note_root(store.db, root)
    return cursors.roots(store.db)


def _worktrees(checkout: str) -> list[str]:
    common = git_common_dir(checkout)
    links = Path(common).glob("worktrees/*/gitdir") if common else ()
    # With `--relative-paths`, a link starts from the folder that holds it.
    targets = (link.parent / native_path(os.fsdecode(link.read_bytes()).strip()) for link in links)
    return [os.path.dirname(os.path.normpath(target)) for target in targets]


def _swept_until(store: Store) -> int:
    first = int(get_meta(store.db, "capture_from", "0"))
    last = int(get_meta(store.db, "swept_at", "0"))
    clock_went_back = last > clock.now()
    return first if clock_went_back else max(first, last - SLACK_MS)


def _priority(path: Path) -> int:
    modified, size = _stat(path)
    recent = clock.now() / 1000 - modified < RECENT_SECONDS and size < RECENT_BYTES
    return jobs.SOON if recent else jobs.BULK


def _stat(path: Path) -> tuple[float, int]:
    try:
        status = path.stat()
    except OSError:  # The client may archive or delete a file at any moment.
        return 0, 0
    return status.st_mtime, status.st_size
