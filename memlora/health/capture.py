"""Are sessions getting in?"""

import sqlite3

from memlora import clock, diagnostics
from memlora.diagnosis import Diagnosis
from memlora.locations import memlora_home
from memlora.locks import is_locked
from memlora.project import Project
from memlora.queue import jobs
from memlora.queue.launch import WORKER_LOCK, ensure_worker
from memlora.store import cursors
from memlora.store.connection import get_meta

SILENT_MS = 10 * 60 * 1000
RECENT_WARNINGS_MS = 24 * 3600 * 1000


def check_queue(project: Project, db: sqlite3.Connection) -> Diagnosis:
    dead = jobs.dead(db)
    if dead:
        latest = "{task} {argument}: {error}".format_map(dict(dead[0]))
        return Diagnosis("queue", "degraded", f"{len(dead)} dead; {latest}; run `memlora replay`")
    summary = ", ".join(f"{number} {state}" for state, number in jobs.counts(db).items())
    return Diagnosis("queue", "ok", summary)


def check_worker(project: Project, db: sqlite3.Connection) -> Diagnosis:
    running = is_locked(project.path(WORKER_LOCK))
    if not running and jobs.any_open(db):
        ensure_worker(project)  # Also covers a hook that met the lock during the probe above.
        return Diagnosis("worker", "ok", "started just now, for the waiting jobs")
    if stuck := jobs.silent_since(db, clock.now() - SILENT_MS):
        detail = f"no heartbeat from its {stuck} job for ten minutes; end `memlora worker`"
        return Diagnosis("worker", "degraded", detail)
    return Diagnosis("worker", "ok", "running" if running else "idle; hooks start it when needed")


def check_transcripts(project: Project, db: sqlite3.Connection) -> Diagnosis:
    read, lines = cursors.count(db), cursors.skipped_lines(db)
    skipped = sum(lines.values())
    if not skipped:
        return Diagnosis("transcripts", "ok", f"{read} read")
    worst = max(lines, key=lines.__getitem__)
    detail = f"{read} read; skipped {skipped} unreadable or too long lines, most in {worst}"
    return Diagnosis("transcripts", "note", detail)


def check_sweep(project: Project, db: sqlite3.Connection) -> Diagnosis:
    swept_at = int(get_meta(db, "swept_at", "0"))
    if not swept_at:
        return Diagnosis("codex sweep", "note", "none yet; one runs at each session's start")
    return Diagnosis("codex sweep", "ok", f"last at {clock.iso(swept_at)}")


def check_warnings(project: Project) -> Diagnosis:
    since = clock.now() - RECENT_WARNINGS_MS
    folders = (project.folder, memlora_home())
    lines = sorted(line for folder in folders for line in diagnostics.warnings_since(folder, since))
    if not lines:
        return Diagnosis("warnings", "ok", "none in the last day")
    return Diagnosis("warnings", "note", f"{len(lines)} in the last day; the latest: {lines[-1]}")
