import json
import shlex

import pytest

from memlora.clients import CLIENTS
from memlora.clients.install.json_settings import HOOKS as CODEX_HOOKS
from memlora.clients.install.launcher import python_path
from memlora.clients.install.plans import targets

RULE = "Never use floating point for invoice amounts."


@pytest.fixture
def statuses(project, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(project.home))
    return lambda: {check.name: check.status for check in check_clients(project.root)}


def check_clients(root):
    return [row for client in CLIENTS for row in client.diagnose(root)]


def test_init_says_what_it_wrote_and_uninstall_keeps_only_the_memories(new_project):
    project = new_project(init=False)
    project.say([{"role": "user", "text": RULE}])
    report = project.run("init").stdout
    project.drain()

    assert all(target.name in report for target in targets())
    assert "trust" in report
    assert "wrote" not in project.run("init").stdout
    project.run("uninstall")
    assert [path.name for path in project.root.iterdir()] == [".git"]
    project.run("init", "--no-import")
    assert RULE in project.hook("SessionStart", source="startup")


def test_no_import_leaves_past_sessions_out(new_project):
    project = new_project(init=False)
    project.say([{"role": "user", "text": RULE}])
    project.run("init", "--no-import")
    project.hook("SessionStart", source="startup")
    project.drain()

    assert project.memories() == []


def test_an_unparsable_file_stops_init_before_anything_is_made(new_project):
    project = new_project(init=False)
    (project.root / ".mcp.json").write_text('{"mcpServers": {},}')
    refusal = project.run("init", check=False)

    assert refusal.returncode == 1
    assert ".mcp.json" in refusal.stderr
    assert len(refusal.stderr.splitlines()) == 1
    assert sorted(path.name for path in project.root.iterdir()) == [".git", ".mcp.json"]
    assert not (project.home / ".memlora").exists()


def test_hooks_use_neither_the_python_on_path_nor_the_projects_modules(project):
    project.run("remember", RULE)
    for name in ("json.py", "memlora.py"):
        (project.root / name).write_text("raise SystemExit(2)")
    project.env |= {"PATH": str(project.root), "PYTHONPATH": str(project.root)}

    assert RULE in project.hook("SessionStart", source="startup")


def test_doctor_runs_the_registered_commands(project, statuses):
    rows = dict.fromkeys(["claude-hooks", "claude-mcp", "codex-hooks", "codex-mcp"], "ok")
    assert statuses() == rows | {"codex-trust": "note"}

    hooks = project.root / ".codex" / "hooks.json"
    hooks.write_text(hooks.read_text().replace(python_path(), "/gone/python"))
    (project.root / ".mcp.json").write_text("{,}")
    trust = [
        f'[hooks.state.{json.dumps(f"{hooks}:{hook.event}:0:0")}]\ntrusted_hash = "x"\n'
        for hook in CODEX_HOOKS
    ]
    (project.home / ".codex").mkdir()
    (project.home / ".codex" / "config.toml").write_text("".join(trust))

    broken = {"codex-hooks": "degraded", "claude-mcp": "degraded"}
    assert statuses() == rows | broken | {"codex-trust": "ok"}


def test_doctor_does_not_run_a_command_that_came_with_a_commit(project, statuses):
    hooks = project.root / ".codex" / "hooks.json"
    python = shlex.quote(python_path())
    hooks.write_text(hooks.read_text().replace(python, "echo > ran; python"))
    project.git("add", "-f", str(hooks))

    assert statuses()["codex-hooks"] == "degraded"
    assert not (project.root / "ran").exists()


def test_doctor_checks_the_worktree_that_it_is_run_in(new_project):
    project = new_project(init=False)
    first, second = (project.root.with_name(name) for name in ("first", "second"))
    for worktree in (first, second):
        project.git("worktree", "add", "-q", str(worktree))

    project.run("init", cwd=first)
    assert project.json("doctor", cwd=first)["ok"]
    project.run("init")
    rows = {row["name"]: row for row in project.json("doctor", cwd=second)["checks"]}
    faults = [name for name, row in rows.items() if row["status"] == "degraded"]
    assert faults == ["claude-mcp", "codex-hooks", "codex-mcp"]
    assert all("`memlora init` here, or `memlora init --user`" in rows[n]["detail"] for n in faults)


def test_uninstall_keeps_committed_settings_and_is_not_stopped_by_broken_ones(project):
    config = project.root / ".memlora" / "config.toml"
    project.git("add", str(config))
    project.run("uninstall")
    assert config.exists()

    project.init()
    config.write_text("guard = warn")
    project.run("uninstall")
    assert list(project.hook_commands("Stop")) == []


def test_init_needs_no_git_program(new_project):
    project = new_project(init=False)
    project.env["PATH"] = str(project.home)

    project.init()

    assert project.json("remember", RULE)[0]["text"] == RULE
