"""Is the store there, sound and writable?"""

import os
import shutil
import sqlite3

from memlora.diagnosis import Diagnosis
from memlora.models.encoder import DIMENSIONS
from memlora.project import Project
from memlora.store import statements, totals
from memlora.store.backups import backup_files
from memlora.store.connection import get_meta
from memlora.store.damage import find_damage
from memlora.tasks.rerate import MOVED_TO_INBOX
from memlora.tasks.survey import RULE_FILE_FAULTS

MIN_FREE_BYTES = 20_000_000


def check_store(project: Project, db: sqlite3.Connection) -> Diagnosis:
    if damage := find_damage(project.store_path):
        return Diagnosis("store", "degraded", f"damaged ({damage}); run `memlora replay`")
    if totals.has_odd_vectors(db, DIMENSIONS):
        return Diagnosis("store", "degraded", "its vectors are damaged; run `memlora replay`")
    totals.try_a_write(db)
    memories, messages = totals.memories(db), totals.messages(db)
    moved = get_meta(db, MOVED_TO_INBOX)
    upgrade = f"; statements that the upgrade moved to the inbox: {moved}" if moved else ""
    return Diagnosis(
        "store", "ok", f"{memories} current, {messages} messages, in {project.folder}{upgrade}"
    )


def store_failure(project: Project, error: Exception) -> Diagnosis:
    if not isinstance(error, sqlite3.DatabaseError):
        return Diagnosis("store", "degraded", str(error))
    advice = {
        sqlite3.SQLITE_BUSY: "end the program that holds it",
        sqlite3.SQLITE_READONLY: "make it and its folder writable",
        sqlite3.SQLITE_CANTOPEN: "make it and its folder readable and writable",
        sqlite3.SQLITE_FULL: "free some disk space",
        sqlite3.SQLITE_IOERR: "check the disk, which may be full",
    }.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "it is damaged: run `memlora replay`")
    return Diagnosis("store", "degraded", f"{project.store_path}: {error}; {advice}")


def check_disk(project: Project) -> Diagnosis:
    free = shutil.disk_usage(project.folder if os.path.isdir(project.folder) else project.root).free
    if free < MIN_FREE_BYTES:
        advice = "free some space, then run `memlora replay`"
        return Diagnosis("disk", "degraded", f"the disk is full ({free // 1000} kB free); {advice}")
    return Diagnosis("disk", "ok", f"{free // 1_000_000:,} MB free")


def check_backup(project: Project, db: sqlite3.Connection) -> Diagnosis:
    current, _ = backup_files(project)
    done = int(get_meta(db, "backed_up_through", "0")) if current.exists() else 0
    if behind := totals.events_after(db, done):
        return Diagnosis("backup", "note", f"{behind} events wait for the worker's next backup")
    return Diagnosis("backup", "ok", "up to date")


def check_rule_files(project: Project, db: sqlite3.Connection) -> Diagnosis:
    if faults := get_meta(db, RULE_FILE_FAULTS):
        return Diagnosis("rule files", "degraded", faults)
    files = {row["file"] for row in statements.from_files(db)}
    return Diagnosis("rule files", "ok", f"{len(files)} read")
