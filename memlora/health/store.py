"""Is the store there, sound and writable?"""

import os
import shutil
import sqlite3

from memlora import kinds
from memlora.checks import Check
from memlora.models.encoder import DIMENSIONS
from memlora.project import Project
from memlora.store.backups import backup_files
from memlora.store.connection import get_meta
from memlora.store.damage import find_damage

MIN_FREE_BYTES = 20_000_000


def check_store(project: Project, db: sqlite3.Connection) -> Check:
    if damage := find_damage(project.store_path):
        return Check("store", "degraded", f"damaged ({damage}); run `memlora replay`")
    odd_vectors = "SELECT 1 FROM memory_vectors WHERE length(vector) IS NOT ? LIMIT 1"
    if db.execute(odd_vectors, (DIMENSIONS,)).fetchall():
        return Check("store", "degraded", "its vectors are damaged; run `memlora replay`")
    # A write that is rolled back meets a lock or a read-only file just as a real one would.
    db.execute("BEGIN IMMEDIATE")
    db.execute("UPDATE meta SET value = value")
    db.execute("ROLLBACK")
    query = "SELECT count(*), (SELECT count(*) FROM messages) FROM memories WHERE status = ?"
    memories, messages = db.execute(query, (kinds.CURRENT,)).fetchone()
    return Check("store", "ok", f"{memories} current, {messages} messages, in {project.folder}")


def store_failure(project: Project, error: Exception) -> Check:
    if not isinstance(error, sqlite3.DatabaseError):
        return Check("store", "degraded", str(error))
    advice = {
        sqlite3.SQLITE_BUSY: "end the program that holds it",
        sqlite3.SQLITE_READONLY: "make it and its folder writable",
        sqlite3.SQLITE_CANTOPEN: "make it and its folder readable and writable",
        sqlite3.SQLITE_FULL: "free some disk space",
        sqlite3.SQLITE_IOERR: "check the disk, which may be full",
    }.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "it is damaged: run `memlora replay`")
    return Check("store", "degraded", f"{project.store_path}: {error}; {advice}")


def check_disk(project: Project) -> Check:
    free = shutil.disk_usage(project.folder if os.path.isdir(project.folder) else project.root).free
    if free < MIN_FREE_BYTES:
        advice = "free some space, then run `memlora replay`"
        return Check("disk", "degraded", f"the disk is full ({free // 1000} kB free); {advice}")
    return Check("disk", "ok", f"{free // 1_000_000:,} MB free")


def check_backup(project: Project, db: sqlite3.Connection) -> Check:
    current, _ = backup_files(project)
    done = int(get_meta(db, "backed_up_through", "0")) if current.exists() else 0
    (behind,) = db.execute("SELECT count(*) FROM events WHERE seq > ?", (done,)).fetchone()
    if behind:
        return Check("backup", "note", f"{behind} events wait for the worker's next backup")
    return Check("backup", "ok", "up to date")
