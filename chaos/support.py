"""What the fault tests share."""

import os
import sqlite3
import sys
import time

import psutil
import pytest

FULL = os.environ.get("MEMLORA_CHAOS") == "full"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and files")


def store_path(project):
    (path,) = project.home.glob(".memlora/projects/*/store.db")
    return path


def open_store(project):
    return sqlite3.connect(store_path(project), isolation_level=None, timeout=30)


def workers(project):
    found = []
    for pid in project.processes():
        try:
            if "worker" in psutil.Process(pid).cmdline():
                found.append(pid)
        except psutil.Error:
            continue
    return found


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.01)


def settle(project):
    """Finish all work and leave no process behind, with everything in the main file."""
    project.drain()
    project.kill()
    wait_until(lambda: not project.processes())
    open_store(project).execute("PRAGMA wal_checkpoint(TRUNCATE)").connection.close()


def fire_every_hook(project):
    """The harness fails on any exit status but 0. Returns the block."""
    write = {"file_path": str(project.root / "a.py"), "content": "import pickle"}
    project.hook("UserPromptSubmit", prompt="can we use pickle in this project?")
    project.hook("PreToolUse", tool_name="Write", tool_input=write)
    project.hook("PreToolUse", tool_name="Read", tool_input=write)
    project.hook("Stop")
    return project.hook("SessionStart", source="startup")


def faults(project):
    """Return what `doctor` calls degraded, as one text."""
    checks = project.json("doctor")["checks"]
    return "\n".join(f"{c['name']}: {c['detail']}" for c in checks if c["status"] == "degraded")
