"""Memories and their files, from a captured session to `related`."""

import contextlib
import json
import sys

import pytest

from benchmarks import harness
from memlora.project import require_project
from memlora.store.connection import connect
from memlora.store.ties import MAX_FILES_IN_A_TURN
from memlora.symbols.ties import tied_memories
from tests.symbols.conftest import Checkout

CODE = {
    "shop/money.py": "def round_cents(n):\n  return n\ndef add(a, b): ...\n",
    "shop/cart.py": "from shop.money import round_cents\nclass Cart: ...\n",
    "shop/api.py": "from shop.cart import Cart\n",
    "jobs/queue.py": "def push(): ...\n",
    "jobs/nightly.py": "def run(): ...\n",
}
REMEMBERED = {
    "path": "Never import the ORM in shop/cart.py.",
    "symbol": "round_cents must always use banker's rounding.",
    "folder": "Everything under jobs/ has to be idempotent.",
    "prose": "Always add a changelog entry before you push.",
    "namesake": "Keep admin/cart.py read-only.",
    "forgotten": "Never log totals in money.py.",
}
ASKED = "We decided to use Redis for the task broker."
DEAD_END = "We tried a thread pool for the export and it failed because of deadlocks."
SWEEPING = "Never use tabs for indentation."
CAPTURED = {
    ASKED: ("Redis", "DECISION"),
    DEAD_END: ("thread pool", "APPROACH_ABANDONED_DO_NOT_RETRY"),
    SWEEPING: ("tabs", "CONSTRAINT_HARD"),
}


def say_and_edit(project, text, paths):
    session = project.say([{"role": "user", "text": text}])
    transcript = project.transcript_path(session)
    said = json.loads(transcript.read_text())
    with transcript.open("a") as file:
        for number, path in enumerate(paths):
            request = {"file_path": str(project.root / path)}
            call = {"type": "tool_use", "id": f"t{number}", "name": "Write", "input": request}
            result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": "ok"}
            for role, block in (("assistant", call), ("user", result)):
                message = {"role": role, "content": [block]}
                record = {"type": role, "uuid": f"{session}-{role}{number}", "message": message}
                file.write(json.dumps(said | record) + "\n")
    project.hook("Stop", session)


@pytest.fixture(scope="module")
def shop():
    with harness.new_project() as project:
        Checkout(project.root).write(CODE)
        project.run("remember", "-", stdin="\n".join(REMEMBERED.values()))
        say_and_edit(project, ASKED, ["jobs/queue.py"])
        say_and_edit(project, DEAD_END, ["jobs/nightly.py"])
        sweep = ["jobs/queue.py", *(f"other{n}.py" for n in range(MAX_FILES_IN_A_TURN))]
        say_and_edit(project, SWEEPING, sweep)
        project.drain()
        stored = project.json("show", "--all")
        project.ids = {memory["text"]: memory["id"] for memory in stored}
        project.replaced = [memory["text"] for memory in stored if memory["status"] == "replaced"]
        for memory in stored:  # What the judge takes to replace what has a test of its own.
            if memory["status"] == "replaced":
                project.run("correct", memory["id"])
        # Only conversation ties a memory to an edit. How it is worded and typed is not tested here.
        for text, (word, kind) in CAPTURED.items():
            [memory] = [memory["id"] for memory in project.memories() if word in memory["text"]]
            project.run("correct", memory, text, "--type", kind)
            project.ids[text] = memory
        project.run("forget", project.ids[REMEMBERED["forgotten"]])
        yield project


@pytest.fixture
def opened(shop, monkeypatch):
    """The shop's store and project, in this process."""
    monkeypatch.setenv("MEMLORA_HOME", str(shop.home / ".memlora"))
    project = require_project(str(shop.root))
    with contextlib.closing(connect(project.store_path)) as db:
        yield db, project


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("shop/cart.py", {REMEMBERED["path"]: "path"}),
        ("shop/money.py", {REMEMBERED["symbol"]: "symbol"}),
        ("jobs/queue.py", {REMEMBERED["folder"]: "path", ASKED: "edit"}),
        ("jobs/not_written_yet.py", {REMEMBERED["folder"]: "path"}),
        ("shop/api.py", {}),
        ("../jobs/queue.py", {}),
        ('"a" OR *', {}),
    ],
)
def test_a_file_has_the_memories_that_name_it_or_led_to_its_edit(shop, opened, path, expected):
    ties = {shop.ids[text]: tie for text, tie in expected.items()}
    assert tied_memories(*opened, path) == tied_memories(*opened, str(shop.root / path)) == ties


def test_unrelated_rules_about_like_named_files_replace_nothing(shop):
    assert shop.replaced == []


def test_a_file_brings_its_neighbours_and_their_memories(shop):
    result = shop.json("related", "cart.py", cwd=shop.root / "shop")
    assert [(file["relation"], file["path"]) for file in result["files"]] == [
        ("target", "shop/cart.py"),
        ("imported_by", "shop/api.py"),
        ("imports", "shop/money.py"),
    ]
    found = [(memory["text"], memory["tie"], memory["path"]) for memory in result["memories"]]
    assert found[0] == (REMEMBERED["path"], "path", "shop/cart.py")
    assert (REMEMBERED["symbol"], "symbol", "shop/money.py") in found


def test_a_query_finds_a_file_through_what_was_said_of_it(shop):
    text = shop.run("related", "redis", "broker").stdout
    assert text.startswith("Edited when this was discussed:\n  jobs/queue.py\n")
    assert f"decision: {ASKED}" in text


def test_the_session_starts_with_the_map_that_the_worker_made(shop):
    assert "- shop/money.py: round_cents, add" in shop.hook("SessionStart", source="startup")


def test_skeleton_is_right_straight_after_init_and_after_an_edit(project):
    for name in ("first", "second"):
        (project.root / "app.py").write_text(f"def {name}(): ...")
        assert project.json("skeleton", name)[0]["symbols"][0]["name"] == name


def test_what_hooks_import_needs_only_the_standard_library(shop):
    code = """import sys; before = set(sys.modules)
import memlora.symbols.ties, memlora.symbols.code_map, memlora.hooks.after_tool
print(*{name.split(".")[0] for name in sys.modules.keys() - before} - sys.stdlib_module_names)"""
    assert shop.execute([sys.executable, "-c", code]).stdout.split() == ["memlora"]
