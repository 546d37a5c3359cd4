"""Workspaces in a project that has a memory, through real processes and registered hooks."""

import contextlib
import copy
import json
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from memlora.project import find_project
from tests.workspaces.driver import FILES, Site, files_under, posix_only, view_id, write

RULE = "Never use pickle for the cache."


@pytest.fixture
def site(project, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(project.home))
    made = Site(project.root)
    made.commit(FILES | {"B/old.py": "import pickle\n"})
    made.run("init")
    made.run("ledger", "bootstrap")
    project.run("remember", "--type", "CONSTRAINT_HARD", RULE)
    return made


def agent_in(project, view):
    agent = copy.copy(project)
    agent.root = view
    return agent


def applied_events(site):
    with contextlib.closing(sqlite3.connect(find_project(str(site.root)).store_path)) as db:
        rows = db.execute("SELECT subject, data FROM events WHERE kind = 'changeset_applied'")
        return [(subject, json.loads(data)) for subject, data in rows]


def test_an_agent_in_a_view_has_the_parents_memory_and_is_held_to_its_lane(project, site):
    view = site.view("--read", "A", "--write", "B")
    agent = agent_in(project, view)

    def writes(path):
        given = {"file_path": str(view / path), "content": "x"}
        return agent.fire("PreToolUse", "one-session", tool_name="Write", tool_input=given)

    assert RULE in agent.hook("SessionStart", source="startup")
    for event in ("SessionStart", "SubagentStart"):
        assert 'Your write paths, from its root: "B".' in agent.hook(event, source="startup")
    assert "write paths" not in project.hook("SessionStart", source="startup")
    assert site.git("status", "--porcelain", cwd=view) == ""
    assert not writes("B/new.txt").denied
    for _ in range(2):
        assert writes("A/a.txt").denied
    assert "outside the write paths" in writes(site.root / "B" / "b.txt").text
    cell = {"notebook_path": str(view / "A" / "n.ipynb"), "new_source": "x"}
    assert agent.fire("PreToolUse", tool_name="NotebookEdit", tool_input=cell).denied
    assert ".codex/hooks.json" in files_under(view)

    write(view, {".claude/settings.local.json": '{"permissions": {"allow": ["Bash(ls)"]}}'})
    assert site.collect(view)["changes"] == []


def test_a_view_has_the_mcp_server_unless_that_file_is_the_agents_task(project, site):
    view, own = site.view("--write", "."), site.view("--write", ".mcp.json,.codex/hooks.json")
    write(own, {".mcp.json": "{}", ".codex/hooks.json": "{}"})
    site.git("add", "--force", ".mcp.json", ".codex/hooks.json", cwd=own)  # `init` excluded them.

    checks = {c["name"]: c["status"] for c in agent_in(project, view).json("doctor")["checks"]}

    assert (checks["claude-mcp"], checks["codex-mcp"]) == ("ok", "ok")
    assert str(view) in (view / ".codex" / "config.toml").read_text()
    assert site.collect(view)["changes"] == []
    assert site.collect(own)["summary"]["added"] == 2


def test_a_changeset_that_breaks_a_rule_is_flagged_and_enforce_refuses_it(project, site):
    view = site.view()
    write(view, {"B/cache.py": "import pickle\n\ncache = pickle.loads(blob)\n", "B/b.txt": "x"})

    manifest = site.collect(view)

    changeset, [warning] = manifest["changesetId"], manifest["memoryWarnings"]
    assert (manifest["status"], warning["path"], warning["text"]) == ("valid", "B/cache.py", RULE)
    assert RULE in site.run("changeset", "inspect", changeset).stdout
    assert RULE in site.refused("changeset", "apply", changeset, "--enforce")

    project.run("forget", warning["id"])
    assert site.json("changeset", "inspect", changeset)["memoryWarnings"] == []
    assert site.apply(changeset, "--enforce")["status"] == "applied"


def test_only_what_a_change_adds_is_judged_and_warnings_alone_refuse_nothing(site):
    harmless = site.changeset({"B/old.py": "import pickle\nLIMIT = 3\n", "B/x.bin": b"\0pickle"})
    breaking = site.changeset({"B/cache.py": "import pickle\n"})

    assert site.apply(harmless, "--enforce")["status"] == "applied"
    assert site.json("changeset", "inspect", breaking)["memoryWarnings"]
    assert site.apply(breaking, "--rebase")["status"] == "applied"
    assert site.apply(breaking, "--enforce")["status"] == "already-applied"


def test_an_applied_changeset_is_logged_once_with_the_memories_of_its_view(project, site):
    view = site.view()
    agent = agent_in(project, view)
    [elsewhere] = project.json("remember", "Orders are kept in Postgres.")
    [in_view] = agent.json("remember", "Invoices are numbered by year.")
    session = agent.capture([{"role": "user", "text": "We decided to use Redis for sessions."}])
    write(view, {"B/b.txt": "new\n"})
    changeset = site.collect(view)["changesetId"]

    commit = site.apply(changeset)["currentTrustedCommit"]
    site.apply(changeset)

    said = [each["id"] for each in project.memories() if each["session"] == session]
    data = {"view": view_id(view), "commit": commit, "paths": ["B/b.txt"], "sessions": [session]}
    memories = sorted([in_view["id"], *said])
    assert applied_events(site) == [(changeset, data | {"memories": memories})]
    assert changeset in project.run("why", in_view["id"]).stdout
    assert changeset not in project.run("why", elsewhere["id"]).stdout


def test_a_memory_captured_after_the_apply_is_linked_through_its_session(project, site):
    view = site.view()
    agent = agent_in(project, view)
    session = agent.say([{"role": "user", "text": "Please look around."}])
    write(view, {"B/b.txt": "new\n"})
    changeset = site.apply(site.collect(view)["changesetId"])["changesetId"]

    agent.capture([{"role": "user", "text": "Never commit secrets to the repository."}], session)

    [memory] = [each["id"] for each in project.memories() if "secrets" in each["text"]]
    assert changeset in project.run("why", memory).stdout


def test_a_damaged_store_holds_up_only_enforce(project, site):
    changeset = site.changeset({"B/b.txt": "new\n"})
    project.drain()
    project.kill()
    store = Path(find_project(str(site.root)).store_path)
    for file in store.parent.glob("store.db*"):
        file.write_bytes(b"damaged" * 999)

    assert site.json("changeset", "inspect", changeset)["memoryWarnings"] is None
    assert (
        "cannot be enforced"
        in site.run("changeset", "apply", changeset, "--enforce", code=1).stderr
    )
    done = site.run("changeset", "apply", changeset, "--json")
    assert json.loads(done.stdout)["status"] == "applied" and "not noted" in done.stderr


@posix_only
def test_memory_survives_a_clean_rebuild_and_leaves_views_once_uninstalled(project, site):
    project.drain()
    site.run("db", "clean-rebuild")
    assert RULE in project.hook("SessionStart", source="startup")

    project.run("uninstall")
    assert files_under(site.view("--write", "A")) == {".awbs-view.json", ".gitignore", "A/a.txt"}


def test_without_memory_none_of_its_machinery_is_loaded(tmp_path):
    site = Site.create(tmp_path / "p")
    changeset = site.changeset({"B/b.txt": "new\n"})
    command = [sys.executable, "-X", "importtime", "-m", "memlora", "workspace", "changeset"]

    done = subprocess.run(
        [*command, "apply", changeset, "--enforce"], cwd=site.root, capture_output=True, text=True
    )

    assert "Changeset applied" in done.stdout and "memlora.workspaces.apply" in done.stderr
    assert not any(name in done.stderr for name in ("peewee", "retrieval", "workspaces.memory"))
