"""Each `format-N` folder was written by a release. Never regenerate one."""

import json
import shutil
from pathlib import Path

import pytest

FORMATS = sorted(Path(__file__).parent.glob("format-*"))
pytestmark = pytest.mark.parametrize("released", FORMATS, ids=lambda path: path.name)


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
    found = project.json("show", "--all")
    assert [[m[f] for f in fields] for m in found] == [[m[f] for f in fields] for m in expected]


def test_store_opens_whole(project, released):
    shutil.copy(released / "store.db", emptied_folder(project))

    assert_whole(project, released)
    block = project.hook("SessionStart", source="startup")
    assert "30 seconds" in block
    assert "10 seconds" not in block
    write = {"file_path": str(project.root / "clock.py"), "content": "import pytz\n"}
    assert project.fire("PreToolUse", tool_name="Write", tool_input=write).denied
    assert project.json("search", "linter")[0]["text"] == "yes, and run the linter first"

    project.run("replay")
    assert_whole(project, released)


def test_backup_refills_a_lost_store(project, released):
    backups = emptied_folder(project) / "backups"
    backups.mkdir(exist_ok=True)
    shutil.copy(released / "events.jsonl", backups)

    project.run("replay")

    assert_whole(project, released)
