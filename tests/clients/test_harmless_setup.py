"""`init` and `uninstall` in checkouts and on machines that are not the usual ones."""

import contextlib
import json
import os
import sqlite3
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from packaging.requirements import Requirement

from memlora import clients, clock, files
from memlora.actions import setup
from memlora.actions.reset import reset
from memlora.cli.main import cli
from memlora.clients.install.instructions import AGENTS_SECTION
from memlora.clients.install.launcher import Launcher
from memlora.errors import MemloraError
from memlora.health.report import examine
from memlora.mcp_server import catching_up
from memlora.project import require_project
from memlora.queue import jobs
from memlora.store import backups
from memlora.store.connection import get_meta, set_meta
from memlora.store.database import Store
from memlora.store.recovery import recover
from tests.clients.test_install import commit, git, load, posix_only, put, snapshot
from tests.support.fixtures import REPOSITORY

SETTINGS, CODEX_HOOKS = ".claude/settings.local.json", ".codex/hooks.json"
FOR_GIT = "?? .memlora/config.toml\n?? AGENTS.md\n"
OLD_MATCHER = "Read|Write|Edit|MultiEdit|NotebookEdit|Bash"


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A repository in which commands run in this process, and start no worker."""
    folder = tmp_path.resolve() / "my app"
    folder.mkdir()
    git(folder, "init", "-q")
    git(folder, "commit", "-qm", "Start", "--allow-empty")
    monkeypatch.chdir(folder)
    for module in ("actions.setup", "mcp_server.catching_up", "health.capture"):
        monkeypatch.setattr(f"memlora.{module}.ensure_worker", lambda project: None)
    return folder


def run(*arguments, status=0):
    done = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.output


def faults(folder):
    rows = [row for client in clients.CLIENTS for row in client.diagnose(folder)]
    return [row.name for row in rows if row.status == "degraded"]


def add_submodule(root):
    git(root, "clone", "-q", ".", "../library")
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", "-q", "../library", "lib")
    git(root, "commit", "-qm", "Library")
    return root / "lib"


def add_worktree(root, name="tree"):
    git(root, "worktree", "add", "-q", f"../{name}")
    return root.with_name(name)


# Instructions and links


@pytest.mark.parametrize("name", ["CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"])
def test_no_agents_file_is_made_that_could_hide_the_projects_own(root, name):
    put(root, {name: "Be brief.\n"})

    assert name in run("init")
    assert not (root / "AGENTS.md").exists()
    assert (root / name).read_text() == "Be brief.\n"


@pytest.mark.parametrize(("owner", "table"), [("home", ""), ("root", ""), ("home", "[profiles.a]")])
def test_a_fallback_of_any_name_counts_once_codex_is_told_of_it(root, request, owner, table):
    config = f'{table}\nproject_doc_fallback_filenames = ["HOUSE.txt"]\n'
    put(request.getfixturevalue(owner), {".codex/config.toml": config})
    put(root, {"HOUSE.txt": "Be brief.\n"})
    run("init")

    assert not (root / "AGENTS.md").exists()


def test_an_agents_file_of_only_our_section_goes_once_it_hides_another(root):
    run("init")
    put(root, {"CLAUDE.md": "Be brief.\n"})

    assert "may hide CLAUDE.md" in clients.named("codex").diagnose(root)[-1].detail
    run("init")
    assert not (root / "AGENTS.md").exists()


def test_the_users_own_agents_file_still_gets_the_section(root):
    put(root, {"CLAUDE.md": "Be brief.\n", "AGENTS.md": "Be kind.\n"})
    run("init")

    assert AGENTS_SECTION.body in (root / "AGENTS.md").read_text()


@posix_only
@pytest.mark.parametrize("name", ["AGENTS.md", ".mcp.json", ".claude", ".agents/skills"])
def test_a_link_checked_out_as_text_is_left_alone_and_the_rest_is_set_up(root, name):
    (root / name).parent.mkdir(exist_ok=True)
    (root / name).symlink_to("elsewhere")
    commit(root)
    git(root, "config", "core.symlinks", "false")
    (root / name).unlink()
    git(root, "checkout", name)

    assert f"{name} is a link" in run("init")
    assert (root / name).read_text() == "elsewhere"
    assert (root / CODEX_HOOKS).exists()
    run("uninstall")
    assert git(root, "status", "--porcelain") == ""


def test_a_checkout_that_git_refuses_is_neither_set_up_nor_trusted(root, monkeypatch):
    run("init")
    put(root, {CODEX_HOOKS: (root / CODEX_HOOKS).read_text().replace(" -EP", " >ran -EP")})
    commit(root)
    before = snapshot(root)
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")

    assert "safe.directory" in run("init", status=1)
    assert "codex-hooks" in faults(root)
    assert snapshot(root) == before
    assert "memlora is off" in run("uninstall")
    assert not (root / CODEX_HOOKS).exists()
    assert (root / ".memlora" / "config.toml").exists()


# Folders where the clients do not read the root's settings


@posix_only
def test_init_in_a_submodule_registers_there_and_uninstall_finds_it_again(root):
    library = add_submodule(root)
    run("init")
    assert faults(library) == ["claude-hooks", "codex-hooks", "codex-mcp"]

    run("init", library)
    assert "wrote" not in run("init")
    assert faults(library) == []
    assert git(root, "status", "--porcelain", "-uall") == FOR_GIT

    run("uninstall")
    assert [path.name for path in library.iterdir()] == [".git"]
    assert "memlora" not in (root / ".git/modules/lib/info/exclude").read_text()


def test_a_subfolder_outside_git_needs_its_own_hooks(root):
    (root / ".git").rename(root.with_name("gone"))
    (root / "web").mkdir()
    run("init")
    [row] = [row for row in examine(str(root / "web")).checks if row.name == "claude-hooks"]
    assert (row.status, "`memlora init` here" in row.detail) == ("degraded", True)

    run("init", "web")
    assert faults(root / "web") == []
    run("uninstall")
    assert list((root / "web").iterdir()) == []


def test_on_windows_so_does_a_subfolder_in_git(root, monkeypatch):
    monkeypatch.delattr(os, "geteuid", raising=False)
    (root / "web").mkdir()
    run("init", "web")

    assert (root / "web" / SETTINGS).exists()
    assert not (root / "web" / CODEX_HOOKS).exists()
    assert git(root, "status", "--porcelain", "-uall") == FOR_GIT


def test_worktrees_borrow_the_main_checkouts_hooks_until_the_last_one_leaves(root):
    first, second = add_worktree(root, "first"), add_worktree(root, "second")
    run("init", first)
    run("init", second)
    assert git(root, "status", "--porcelain") == ""

    assert "still on" in run("uninstall", first)
    assert (root / CODEX_HOOKS).exists()
    assert "memlora is off" in run("uninstall", second)
    assert [path.name for path in root.iterdir()] == [".git"]


def test_leaving_a_worktree_keeps_the_main_checkouts_own_set_up(root):
    tree = add_worktree(root)
    run("init")
    before = snapshot(root)
    run("init", tree)
    run("uninstall", tree)

    assert snapshot(root) == before


def test_a_receipt_leads_no_write_out_of_the_project(root):
    put(root, {".memlora/installed.json": json.dumps({"also": [f"../{CODEX_HOOKS}"]})})
    run("init")

    assert not (root.parent / ".codex").exists()


# `init --user`


def test_registering_for_every_folder_keeps_the_users_settings_and_can_be_undone(root, home):
    theirs = {
        ".claude/settings.json": '{\n  "model": "x",\n  "permissions": {"allow": []}\n}\n',
        ".claude.json": '{"numStartups": 3, "mcpServers": {}}',
        ".codex/config.toml": '# Mine\nmodel = "x"\n\n[projects."/a"]\ntrust_level = "trusted"\n',
    }
    put(home, theirs)
    run("init", "--user")

    assert "wrote" not in run("init", "--user")
    assert "enabledMcpjsonServers" not in load(home, ".claude/settings.json")
    assert [path.name for path in root.iterdir()] == [".git"]
    run("uninstall", "--user")
    assert {name: (home / name).read_text() for name in theirs} == theirs
    assert not (home / CODEX_HOOKS).exists()


def test_it_follows_the_clients_variables_and_takes_no_project(root, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "a"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "b"))

    assert "alone" in run("init", "--user", ".", status=2)
    run("init", "--user")
    assert sorted(os.listdir(tmp_path / "a")) == [".claude.json", "settings.json"]
    assert sorted(os.listdir(tmp_path / "b")) == ["config.toml", "hooks.json"]


@posix_only
def test_hooks_for_every_folder_act_only_where_init_ran_and_no_other_hook_does(project):
    def block(folder):
        [group] = load(project.home, CODEX_HOOKS)["hooks"]["SessionStart"]
        payload = project.payload("SessionStart", "s", source="startup", cwd=str(folder))
        return project.execute(["sh", "-c", group["hooks"][0]["command"]], payload, folder).stdout

    project.run("remember", "Never import pytz.")
    project.run("init", "--user")
    tree = project.root.with_name("tree")
    project.git("worktree", "add", "-q", str(tree))
    rows = project.json("doctor", cwd=tree)["checks"]

    assert [row for row in rows if row["status"] == "degraded"] == []
    assert "Never import pytz." in block(tree)
    assert block(project.root) == block(project.home) == ""
    assert "uninstall --user" in project.run("uninstall").stdout
    assert block(tree) == block(project.root) == ""


# Hook commands


def test_only_claude_codes_guard_gains_the_powershell_tool_over_an_old_set_up(root):
    run("init")
    old = (root / SETTINGS).read_text().replace("|PowerShell", "")
    put(root, {SETTINGS: old})
    trusted = (root / CODEX_HOOKS).read_bytes()
    run("init")

    assert (root / SETTINGS).read_text() == old.replace(OLD_MATCHER, f"{OLD_MATCHER}|PowerShell")
    assert (root / CODEX_HOOKS).read_bytes() == trusted
    assert load(root, CODEX_HOOKS)["hooks"]["PreToolUse"][0]["matcher"] == OLD_MATCHER


def test_a_users_hook_beside_ours_keeps_its_matcher(root):
    lint = {"type": "command", "command": "lint"}
    group = {"matcher": OLD_MATCHER, "hooks": [{"command": "memlora hook pre-tool-use"}, lint]}
    put(root, {SETTINGS: json.dumps({"hooks": {"PreToolUse": [group]}})})
    run("init")
    theirs, ours = load(root, SETTINGS)["hooks"]["PreToolUse"]

    assert theirs == {"matcher": OLD_MATCHER, "hooks": [lint]}
    assert ours["matcher"] == f"{OLD_MATCHER}|PowerShell"


@pytest.mark.parametrize(
    ("folder", "spelled"),
    [
        ("RUNNER~1", "RUNNER~1"),
        ("José", "José"),
        ("My Name", '"My Name"'),
        ("O’Neil", '"O’Neil"'),
        ("a $b", "\"a \"'$'b"),
    ],
)
def test_a_command_for_powershell_never_begins_with_a_quote(tmp_path, monkeypatch, folder, spelled):
    monkeypatch.setattr("sys.executable", f"C:/Users/{folder}/python.exe")
    command = Launcher(tmp_path, False).hook_command("stop", for_powershell=True)

    assert command == f"C:/Users/{spelled}/python.exe -EP -m memlora hook stop"


@posix_only
def test_doctor_tries_the_clients_own_shell(root, tmp_path, monkeypatch):
    run("init")
    put(tmp_path, {"pwsh": "#!/bin/sh\nexit 1\n"})
    (tmp_path / "pwsh").chmod(0o755)
    monkeypatch.setenv("SHELL", str(tmp_path / "pwsh"))

    assert faults(root) == ["codex-hooks"]


def test_doctor_sees_hooks_switched_off_in_another_file(root, home):
    run("init")
    put(home, {".claude/settings.json": '{"disableAllHooks": true}'})

    assert faults(root) == ["claude-hooks"]


# The machine


def test_an_old_sqlite_is_refused_by_its_version(root, monkeypatch):
    run("init")
    run("uninstall")
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))

    assert "SQLite 3.34.1" in run("init", status=1)
    assert [path.name for path in root.iterdir()] == [".git"]
    assert ("sqlite", "degraded") in [(row.name, row.status) for row in examine(None).checks]


@pytest.mark.parametrize(
    ("python", "system", "machine", "is_wanted"),
    [
        ("3.13", "darwin", "x86_64", True),
        ("3.14", "darwin", "x86_64", False),
        ("3.14", "darwin", "arm64", True),
        ("3.14", "linux", "x86_64", True),
        ("3.15", "win32", "AMD64", False),
    ],
)
def test_the_encoders_runtime_is_asked_for_only_where_it_has_a_wheel(
    python, system, machine, is_wanted
):
    listed = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]
    markers = {each.name: each.marker for each in map(Requirement, listed)}
    there = {"python_version": python, "sys_platform": system, "platform_machine": machine}

    assert markers["onnxruntime"].evaluate(there) == markers["onnx"].evaluate(there) == is_wanted


@posix_only
@pytest.mark.parametrize("answer", ["y", "n"])
def test_a_person_is_offered_the_encoder_and_its_failure_stops_nothing(new_project, answer):
    project = new_project(init=False)
    project.env |= {"HF_HUB_OFFLINE": "1", "MEMLORA_MODELS": str(project.home / "models")}
    keyboard, terminal = os.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)
    command, shown = [sys.executable, "-m", "memlora", "init"], b""
    with subprocess.Popen(command, cwd=project.root, env=project.env, **streams) as process:
        os.close(terminal)
        with contextlib.suppress(OSError):  # On Linux, this is how a terminal ends.
            while chunk := os.read(keyboard, 4096):
                shown += chunk
    os.close(keyboard)

    assert process.returncode == 0, shown
    assert b"Download the encoder" in shown
    assert (b"HF_HUB_OFFLINE" in shown) == (answer == "y")
    assert (project.root / SETTINGS).exists()


def test_a_script_is_asked_nothing(root):
    said = run("init")

    assert "encoder" not in said
    assert "memlora tidy" in said.splitlines()[-1]


# Leaving


def test_a_server_that_outlives_uninstall_asks_for_no_sweep(root, monkeypatch):
    class Rested(BaseException):
        pass

    def rest(seconds):
        raise Rested

    def sweeps_asked_for():
        with Store(project) as store:
            store.db.execute("DELETE FROM jobs")
            with pytest.raises(Rested):
                catching_up.watch(str(root))
            watched = jobs.any_open(store.db)
            store.db.execute("DELETE FROM jobs")
            catching_up.catch_up(project, store.db)
            return watched, jobs.any_open(store.db)

    run("init")
    project = require_project()
    monkeypatch.setattr(clients, "last_unreported", clock.now)
    monkeypatch.setattr(catching_up, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(catching_up.time, "sleep", rest)

    assert sweeps_asked_for() == (True, True)
    run("uninstall")
    assert sweeps_asked_for() == (False, False)


def test_no_import_leaves_out_the_time_while_memlora_was_uninstalled(root):
    run("init")
    with Store(require_project()) as store:
        set_meta(store.db, "swept_at", 1)
        run("init", "--no-import")
        assert not get_meta(store.db, "capture_from")
        run("uninstall")
        run("init", "--no-import")
        assert int(get_meta(store.db, "capture_from")) > 1


def test_uninstall_removes_an_earlier_releases_untouched_settings(root):
    run("init")
    config = root / ".memlora" / "config.toml"
    config.write_text("".join(config.read_text().splitlines(keepends=True)[:-1]))
    run("uninstall")

    assert not config.exists()


def test_uninstall_lists_what_stays(project):
    (project.root / "app.py").write_text("x = 1\n")
    project.git("update-ref", "refs/memlora/logs/laptop", "HEAD")
    project.run("workspace", "init")
    project.git("add", "-A")
    project.git("commit", "-qm", "App")
    project.run("workspace", "ledger", "bootstrap")
    view = project.root.with_name("view")
    project.run("workspace", "view", "create", "--out", view, "--write", "app.py")
    said = project.run("uninstall").stdout

    store = project.home / ".memlora" / "projects"
    for leftover in (store, "1 ref under refs/memlora/", "refs/awbs/trusted", view):
        assert str(leftover) in said


@pytest.mark.parametrize("action", [reset, recover])
def test_a_store_that_cannot_be_moved_loses_no_file(root, monkeypatch, action):
    """Windows refuses so while another program has it open; `.ci/platforms` runs the real thing."""
    project, replace = setup.set_up(str(root), import_past=False), os.replace
    with Store(project) as store:
        backups.top_up(store)

    def contents():
        paths = (path for path in Path(project.folder).rglob("*") if path.suffix != ".lock")
        return {path: path.read_bytes() for path in paths if path.is_file()}

    def refusing(source, target):
        if project.store_path in (source, target):
            raise PermissionError(13, "in use", source)
        replace(source, target)

    before = contents()
    monkeypatch.setattr(os, "replace", refusing)
    monkeypatch.setattr(files, "IN_USE_PATIENCE_SECONDS", 0)

    with pytest.raises(MemloraError, match="nothing was changed"):
        action(project)
    assert contents() == before
    assert backups.backup_files(project)[0] in before
