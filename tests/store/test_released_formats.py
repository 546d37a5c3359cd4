"""Each `format-N` folder was written by a release. Never regenerate one."""

import contextlib
import json
import shutil
import sqlite3
import sys
from pathlib import Path

import pytest

from memlora.store.events import digest

FORMATS = sorted(Path(__file__).parent.glob("format-*"))
every_format = pytest.mark.parametrize("released", FORMATS, ids=lambda path: path.name)


def emptied_folder(project):
    project.drain()
    project.kill()
    (store,) = project.home.rglob("store.db")
    for path in (*store.parent.glob("store.db*"), *store.parent.glob("backups/*")):
        path.unlink()
    return store.parent


def assert_whole(project, released):
    fields = ("id", "type", "text", "status", "authority", "author", "said_at", "replaced_by")
    expected = json.loads((released / "memories.json").read_bytes())
    traits = ("trust", "standing", "scope", "paths", "topics")
    fields += tuple(trait for trait in traits if trait in expected[0])
    found = {memory["id"]: memory for memory in project.json("show", "--all")}
    kept = [[each[f] for f in fields] for each in (found.pop(memory["id"]) for memory in expected)]
    assert kept == [[memory[f] for f in fields] for memory in expected]
    assert {memory["status"] for memory in found.values()} <= {"candidate"}


@every_format
def test_store_opens_whole(project, released):
    shutil.copy(released / "store.db", emptied_folder(project))

    assert_whole(project, released)
    project.drain()
    assert_whole(project, released)
    block = project.hook("SessionStart", source="startup")
    assert "30 seconds" in block
    assert "10 seconds" not in block
    write = {"file_path": str(project.root / "clock.py"), "content": "import pytz\n"}
    assert project.fire("PreToolUse", tool_name="Write", tool_input=write).denied
    assert project.json("search", "linter")[0]["text"] == "yes, and run the linter first"

    project.run("replay")
    assert_whole(project, released)


@every_format
def test_the_first_session_after_an_upgrade_gets_its_block(project, released):
    shutil.copy(released / "store.db", emptied_folder(project))
    patient = (
        "from memlora.hooks import dispatch, session_start; session_start.CATCH_UP_SECONDS = 120;"
        " dispatch.run(['session-start'])"
    )
    payload = project.payload("SessionStart", "first", source="startup")

    assert "pytz" in project.execute([sys.executable, "-c", patient], payload).stdout


@every_format
def test_backup_refills_a_lost_store(project, released):
    backups = emptied_folder(project) / "backups"
    backups.mkdir(exist_ok=True)
    shutil.copy(released / "events.jsonl", backups)

    project.run("replay")

    assert_whole(project, released)


def test_an_upgrade_keeps_a_copy_and_moves_noise_to_the_inbox(project):
    released = FORMATS[0]
    folder = emptied_folder(project)
    shutil.copy(released / "store.db", folder)
    with contextlib.closing(sqlite3.connect(folder / "store.db")) as db, db:
        noise = add_noise(db)

    project.drain()

    (copy,) = folder.glob("backups/*.db")
    with contextlib.closing(sqlite3.connect(copy)) as db:
        assert db.execute("PRAGMA user_version").fetchone()[0] == int(released.name[-1])
    assert noise not in [memory["id"] for memory in project.memories()]
    assert noise in [entry["id"] for entry in project.json("inbox")]
    assert "moved to the inbox: 1\n" in project.run("doctor").stdout


def add_noise(db):
    """Store a chore as that release would have, if its classifier had kept it."""
    query = "SELECT id, session, at FROM messages WHERE text = 'yes, and run the linter first'"
    source, session, at = db.execute(query).fetchone()
    (usual,) = db.execute("SELECT data FROM events WHERE kind = 'stated'").fetchone()
    data = json.loads(usual) | {"source": source, "session": session, "said_at": at}
    text, statement = "run the linter", "a" * 16
    db.execute(
        """INSERT INTO events SELECT NULL, ?, kind, ?, device, author, 999, at, ?, ?, ?
        FROM events WHERE kind = 'stated' LIMIT 1""",
        ("b" * 32, statement, json.dumps(data), text, digest(text)),
    )
    return statement
