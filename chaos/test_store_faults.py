"""Hooks exit 0, `doctor` names the cause, and `replay` recovers."""

import os
import random
import shutil
import subprocess
import sys

import pytest

from chaos.support import FULL, faults, fire_every_hook, open_store, posix_only, settle, store_path
from memlora.models.heads import GRAPH
from memlora.store import indexes
from memlora.store.migrations import MIGRATIONS
from tests.support.fixtures import missing

SAID = "Never use pickle in this project."
CORRECTED = "Never deploy on Saturdays."
LATER = [{"role": "user", "text": "Never commit generated files."}]
IN_NAMESPACE = "MEMLORA_CHAOS_NAMESPACE"


def filled(project):
    project.capture([{"role": "user", "text": SAID}])
    (explicit,) = project.json("remember", "Never deploy on Fridays.")
    project.run("correct", explicit["id"], CORRECTED)
    settle(project)
    return project


def texts(project):
    return sorted(memory["text"] for memory in project.memories())


def overwrite(path, offset, content):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(content)


DAMAGE = {
    "header": lambda path: overwrite(path, 0, b"x" * 100),
    "all of it": lambda path: path.write_bytes(random.Random(0).randbytes(50_000)),
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 2 + 7),
    "middle": lambda path: overwrite(path, 4096 * 3, random.Random(0).randbytes(4096 * 12)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_corrupt_store(project, damage):
    path = store_path(filled(project))
    DAMAGE[damage](path)

    assert "replay" in faults(project)
    fire_every_hook(project)
    kept = project.json("replay")["damaged"]

    assert texts(project) == [CORRECTED, SAID]
    assert os.path.getsize(kept) > 0
    assert faults(project) == ""


@pytest.mark.parametrize("seed", range(40 if FULL else 2))
def test_any_one_page_can_be_lost(project, seed):
    dice, path = random.Random(seed), store_path(filled(project))
    overwrite(path, 4096 * dice.randrange(path.stat().st_size // 4096), dice.randbytes(4096))

    project.run("replay")

    assert texts(project) == [CORRECTED, SAID]


def test_init_and_reset_cope_with_a_corrupt_store(project):
    DAMAGE["header"](store_path(filled(project)))

    refusal = project.run("init", check=False)
    assert (refusal.returncode, len(refusal.stderr.splitlines())) == (1, 1)

    project.run("reset", "--yes")
    assert project.memories() == []


def test_deleted_store_comes_back_by_itself(project):
    store_path(filled(project)).unlink()

    fire_every_hook(project)
    project.drain()
    project.hook("SessionStart", source="startup")
    project.drain()

    assert texts(project) == [CORRECTED, SAID]


def test_deleted_store_with_only_explicit_memories_comes_back_as_the_users_own(new_project):
    project = new_project(init=False)
    (project.home / ".gitconfig").unlink()
    project.init()
    project.run("remember", CORRECTED)
    settle(project)

    store_path(project).unlink()

    assert f"{CORRECTED} (explicit" in project.run("show").stdout


def test_recovery_survives_garbled_bookkeeping(project):
    db = open_store(filled(project))
    db.execute("INSERT OR REPLACE INTO meta VALUES ('my_addresses', '[\"d'), ('capture_from', 'x')")
    db.execute("DROP TABLE statements")
    db.close()

    project.run("replay")

    assert texts(project) == [CORRECTED, SAID]
    assert faults(project) == ""


def test_damaged_encoder_costs_only_accuracy(project, heads):
    models = shutil.copytree(heads, project.home / "models")
    overwrite(models / GRAPH.name, 1000, b"x" * 100)
    settle(project)
    project.env["MEMLORA_MODELS"] = str(models)

    assert SAID in fire_every_hook(filled(project))
    assert "install-heads" in faults(project)
    assert project.json("recall", "pickle")[0]["text"] == SAID

    project.run("install-heads", "--from", heads)
    assert faults(project) == ""


def test_damaged_vectors(project):
    db = open_store(filled(project))
    db.execute("INSERT INTO memory_vectors SELECT seq, x'0102', '' FROM memories")
    db.close()

    assert "replay" in faults(project)
    assert SAID in fire_every_hook(project)
    project.run("replay")

    assert (texts(project), faults(project)) == ([CORRECTED, SAID], "")


def test_damaged_search_indexes(project):
    db = open_store(filled(project))
    for table in (name for name, sql in indexes.TABLES.items() if "USING fts5(" in sql):
        db.execute(f"UPDATE {table}_data SET block = x'ffffffffffffffffffff'")
    db.close()

    assert "replay" in faults(project)
    fire_every_hook(project)
    project.run("replay")

    assert project.json("recall", "pickle")[0]["text"] == SAID
    assert project.json("search", "pickle")


@pytest.mark.parametrize("offset", [0, 4096], ids=["header", "later pages"])
def test_damaged_notes_cost_one_hook_at_most(project, offset):
    fire_every_hook(filled(project))
    (notes,) = project.home.rglob("notes-*.db")
    settle(project)
    overwrite(notes, offset, b"x" * 8192)

    project.hook("UserPromptSubmit", prompt="can we use pickle in this project?")

    assert SAID in project.hook("UserPromptSubmit", prompt="can we use pickle in this project?")


def test_locked_store_still_answers_and_loses_nothing(project):
    holder = open_store(filled(project))
    holder.execute("BEGIN IMMEDIATE")

    project.hook("Stop", project.say(LATER))
    assert SAID in fire_every_hook(project)
    assert "locked" in faults(project)
    assert "WARNING" in project.run("doctor").stdout

    holder.close()
    project.hook("SessionStart", source="startup")
    project.drain()
    assert len(project.memories()) == 3


@posix_only
@pytest.mark.parametrize("number", range(len(MIGRATIONS)))
def test_kill_inside_a_migration(new_project, number):
    project = new_project(init=False)
    dying_init = f"""
import os
from memlora.store.migrations import MIGRATIONS
from memlora.actions.setup import set_up
real = MIGRATIONS[{number}]
MIGRATIONS[{number}] = lambda db: (real(db), os.kill(os.getpid(), 9))
set_up(os.getcwd(), import_past=False)"""

    assert project.execute([sys.executable, "-c", dying_init], check=False).returncode == -9
    assert open_store(project).execute("PRAGMA user_version").fetchone() == (number,)

    project.init()
    assert texts(filled(project)) == [CORRECTED, SAID]


@pytest.mark.parametrize("cause", ["full", "read-only"])
def test_disk_that_takes_no_writes(new_project, cause, request):
    if not os.environ.get(IN_NAMESPACE):
        rerun_in_a_mount_namespace(request.node.nodeid)
        return
    project = new_project(init=False)
    disk = project.home / ".memlora"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", disk], check=True)
    project.init()
    filled(project)
    if cause == "full":
        subprocess.run(["dd", "if=/dev/zero", f"of={disk}/filler"], capture_output=True)
    else:
        # A new view of the disk has no writers. The disk itself is busy for as long as a killed
        # worker takes to close its files.
        subprocess.run(["mount", "--bind", "-o", "ro", disk, disk], check=True)

    project.hook("Stop", project.say(LATER))
    fire_every_hook(project)
    assert {"full": "disk is full", "read-only": "writable"}[cause] in faults(project)
    refusal = project.run("remember", "Use tabs.", check=False)
    assert (refusal.returncode, len(refusal.stderr.splitlines())) == (1, 1)

    subprocess.run(["mount", "-o", "remount,bind,rw", disk], check=True)
    (disk / "filler").unlink(missing_ok=True)
    project.run("replay")
    assert len(project.memories()) == 3


def rerun_in_a_mount_namespace(test):
    """There a test can mount a small real disk that no other process sees."""
    if sys.platform != "linux":
        pytest.skip("needs Linux's mount namespaces")
    unshare = ["unshare", "--mount", "--map-root-user"]
    if subprocess.run([*unshare, "true"]).returncode:
        missing("this system allows no mount namespaces")
    command = [*unshare, sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test]
    done = subprocess.run(command, env=os.environ | {IN_NAMESPACE: "1"}, capture_output=True)
    assert done.returncode == 0, done.stdout.decode()
