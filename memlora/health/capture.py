"""Are sessions getting in?"""

import os
import sqlite3

from memlora import clock, diagnostics
from memlora.checks import Check
from memlora.clients.rollout_watch import codex_home
from memlora.locations import memlora_home
from memlora.locks import is_locked
from memlora.project import Project
from memlora.queue import jobs
from memlora.queue.launch import WORKER_LOCK, ensure_worker
from memlora.store.connection import get_meta

SILENT_MS = 10 * 60 * 1000
RECENT_WARNINGS_MS = 24 * 3600 * 1000


def check_queue(project: Project, db: sqlite3.Connection) -> Check:
    dead = db.execute("SELECT * FROM jobs WHERE state = 'dead' ORDER BY updated DESC").fetchall()
    if dead:
        latest = "{task} {argument}: {error}".format_map(dict(dead[0]))
        return Check("queue", "degraded", f"{len(dead)} dead; {latest}; run `memlora replay`")
    summary = ", ".join(f"{number} {state}" for state, number in jobs.counts(db).items())
    return Check("queue", "ok", summary)


def check_worker(project: Project, db: sqlite3.Connection) -> Check:
    running = is_locked(project.path(WORKER_LOCK))
    if not running and jobs.any_open(db):
        ensure_worker(project)  # Also covers a hook that met the lock during the probe above.
        return Check("worker", "ok", "started just now, for the waiting jobs")
    silent = "SELECT task FROM jobs WHERE state = 'leased' AND updated < ?"
    if stuck := db.execute(silent, (clock.now() - SILENT_MS,)).fetchone():
        detail = f"no heartbeat from its {stuck['task']} job for ten minutes; end `memlora worker`"
        return Check("worker", "degraded", detail)
    return Check("worker", "ok", "running" if running else "idle; hooks start it when needed")


def check_transcripts(project: Project, db: sqlite3.Connection) -> Check:
    read, skipped = db.execute("SELECT count(*), total(skipped) FROM cursors").fetchone()
    if not skipped:
        return Check("transcripts", "ok", f"{read} read")
    (worst,) = db.execute("SELECT path FROM cursors ORDER BY skipped DESC LIMIT 1").fetchone()
    detail = f"{read} read; skipped {int(skipped)} unreadable or too long lines, most in {worst}"
    return Check("transcripts", "note", detail)


def check_codex_sweep(project: Project, db: sqlite3.Connection) -> Check:
    if not os.path.isdir(codex_home()):
        return Check("codex sweep", "note", f"Codex has no sessions here: no {codex_home()}")
    swept_at = int(get_meta(db, "swept_at", "0"))
    if not swept_at:
        return Check("codex sweep", "note", "none yet; one runs at each session's start")
    return Check("codex sweep", "ok", f"last at {clock.iso(swept_at)}")


def check_warnings(project: Project) -> Check:
    since = clock.now() - RECENT_WARNINGS_MS
    folders = (project.folder, memlora_home())
    lines = sorted(line for folder in folders for line in diagnostics.warnings_since(folder, since))
    if not lines:
        return Check("warnings", "ok", "none in the last day")
    return Check("warnings", "note", f"{len(lines)} in the last day; the latest: {lines[-1]}")
