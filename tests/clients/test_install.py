import codecs
import json
import os
import subprocess
import sys
import tomllib

import pytest

from memlora.clients.claude.settings import SERVERS_FILE as CLAUDE_SERVERS
from memlora.clients.claude.settings import SETTINGS_FILE as CLAUDE_SETTINGS
from memlora.clients.codex.settings import AGENTS_FILE as AGENTS
from memlora.clients.codex.settings import CONFIG_FILE as CODEX_CONFIG
from memlora.clients.codex.settings import HOOKS_FILE as CODEX_HOOKS
from memlora.clients.install import rewrites as changes
from memlora.clients.install.launcher import Launcher, python_path
from memlora.clients.install.plans import plan_install, plan_uninstall
from memlora.errors import MemloraError

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs modes and symlinks")
SKILL = ".claude/skills/ck-sync/SKILL.md"
THEIR_HOOKS = '"hooks": {\n\t\t"Stop": [{"hooks": [{"type": "command", "command": "lint"}]}]\n\t}'
THEIRS = {
    CLAUDE_SETTINGS: f'{{\n\t"permissions": {{"allow": [], "deny": ["é"]}},\n\t{THEIR_HOOKS}\n}}\n',
    CLAUDE_SERVERS: '{"mcpServers":{"db":{"command":"db"}}}\n',
    CODEX_HOOKS: f"{{\n\t{THEIR_HOOKS}\n}}\n",
    CODEX_CONFIG: '# Mine\n[mcp_servers.db]\ncommand = "db"  # why\n\n[features]\nx = true\n',
    AGENTS: "# Rules\n\nBe brief.\n",
    SKILL: "A skill of my own.\n",
}
HOLLOW = {
    CLAUDE_SETTINGS: "{}\n",
    CLAUDE_SERVERS: '{\n  "mcpServers": {}\n}\n',
    CODEX_HOOKS: "",
    CODEX_CONFIG: "",
    AGENTS: "",
}
SAVED = {
    "plain": lambda content: content,
    "windows": lambda content: content and codecs.BOM_UTF8 + content.replace(b"\n", b"\r\n"),
    "no final newline": lambda content: content.rstrip(),
    "blank lines": lambda content: content and b"\n" + content + b"\n\n",
}


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / "my app"
    folder.mkdir()
    git(folder, "init", "-q")
    return folder


def git(root, *arguments):
    return subprocess.check_output(["git", *arguments], cwd=root, text=True)


def put(root, files, save=SAVED["plain"]):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(save(text.encode()))


def commit(root):
    git(root, "add", "-Af")
    git(root, "commit", "-qm", "Settings")


def snapshot(root):
    paths = [p for p in root.rglob("*") if ".git" not in p.parts] + [root / ".git/info/exclude"]
    return {path: path.read_bytes() for path in paths if path.is_file()}


def load(root, name):
    text = (root / name).read_text(encoding="utf-8-sig")
    return tomllib.loads(text) if name.endswith(".toml") else json.loads(text)


def install(root):
    plan_install(root).carry_out()


def uninstall(root):
    plan_uninstall(root).carry_out()


@pytest.mark.parametrize("files", [{}, THEIRS, HOLLOW], ids=["none", "theirs", "hollow"])
@pytest.mark.parametrize("saved", SAVED)
def test_installing_twice_changes_nothing_and_uninstalling_restores_every_byte(root, files, saved):
    put(root, files, SAVED[saved])
    before = snapshot(root)
    install(root)
    installed = snapshot(root)
    install(root)

    assert snapshot(root) == installed
    assert "memlora" in load(root, CLAUDE_SERVERS)["mcpServers"]
    assert "memlora" in load(root, CODEX_CONFIG)["mcp_servers"]
    uninstall(root)
    assert snapshot(root) == before


@pytest.mark.parametrize(
    "config",
    [
        'model = "x"\n',
        "[mcp_servers]\n",
        'mcp_servers = { db = { command = "db" } }\n',
        'mcp_servers.db.command = "db"\nmodel = "x"\n',
        '[mcp_servers.a]\ncommand = "a"\n[features]\nx = 1\n[mcp_servers.b]\ncommand = "b"\n',
    ],
)
def test_any_layout_of_codexs_config_keeps_its_meaning(root, home, config):
    put(root, {CODEX_CONFIG: config})
    install(root)
    installed = load(root, CODEX_CONFIG)
    server = installed["mcp_servers"].pop("memlora")

    assert server["args"][-2:] == ["mcp-serve", str(root)]
    assert server["env"] == {"MEMLORA_HOME": str(home / ".memlora")}
    assert installed == {"mcp_servers": {}} | tomllib.loads(config)
    uninstall(root)
    assert load(root, CODEX_CONFIG) == tomllib.loads(config)


def test_only_tools_that_read_or_suggest_are_approved(root):
    put(root, THEIRS)
    install(root)
    settings = load(root, CLAUDE_SETTINGS)
    allowed = {rule.removeprefix("mcp__memlora__") for rule in settings["permissions"]["allow"]}

    assert set(settings) == {"permissions", "hooks", "enabledMcpjsonServers"}
    assert settings["enabledMcpjsonServers"] == ["memlora"]
    reading = {"recall", "get_session_state", "search_history", "skeleton", "find_related"}
    assert allowed == reading | {"inbox", "why", "note", "flag"}
    server = load(root, CODEX_CONFIG)["mcp_servers"]["memlora"]
    assert server["tools"] == {tool: {"approval_mode": "approve"} for tool in ("note", "flag")}
    assert "default_tools_approval_mode" not in server
    assert settings["permissions"]["deny"] == ["é"]


def test_settings_made_after_installing_outlive_uninstalling(root):
    install(root)
    settings = load(root, CLAUDE_SETTINGS)
    settings["permissions"]["allow"].append("Bash(ls)")
    settings["hooks"]["Stop"][0]["hooks"].append({"command": "lint"})
    agents = (root / AGENTS).read_text()
    put(root, {CLAUDE_SETTINGS: json.dumps(settings), AGENTS: f"Above.\n\n{agents}Below.\n"})
    uninstall(root)

    assert load(root, CLAUDE_SETTINGS) == {
        "hooks": {"Stop": [{"hooks": [{"command": "lint"}]}]},
        "permissions": {"allow": ["Bash(ls)"]},
    }
    assert (root / AGENTS).read_text() == "Above.\nBelow.\n"


@posix_only
def test_another_installation_takes_over_each_hook_where_it_stands(root, monkeypatch):
    install(root)
    hooks = load(root, CODEX_HOOKS)
    hooks["hooks"]["Stop"].append({"hooks": [{"command": "lint"}]})
    put(root, {CODEX_HOOKS: json.dumps(hooks)})
    monkeypatch.setattr(sys, "executable", "/opt/my tools/python")
    install(root)

    assert [group["hooks"][0]["command"] for group in load(root, CODEX_HOOKS)["hooks"]["Stop"]] == [
        "'/opt/my tools/python' -EP -m memlora hook stop",
        "lint",
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (CLAUDE_SETTINGS, '{"permissions": {"deny": ["Bash(rm)"],}}'),
        (CLAUDE_SETTINGS, '{"hooks": []}'),
        (CLAUDE_SERVERS, "[]"),
        (CODEX_HOOKS, '{"hooks": {"Stop": "lint"}}'),
        (CODEX_CONFIG, "[mcp_servers"),
        (CODEX_CONFIG, "[a]\nb = 1\nb = 2\n"),
        (CODEX_CONFIG, "mcp_servers = 3"),
        (AGENTS, "<!-- memlora:begin -->\nMy own text, and no end."),
        (AGENTS, "U\0T\0F\0"),
    ],
)
def test_a_file_that_cannot_be_understood_is_refused_by_name(root, name, text):
    put(root, {name: text})
    before = snapshot(root)

    with pytest.raises(MemloraError, match=os.path.basename(name)):
        install(root)
    assert snapshot(root) == before


def test_a_failed_write_undoes_the_earlier_ones(root, monkeypatch):
    put(root, THEIRS)
    before, write = snapshot(root), changes.write_atomically

    def write_until_the_disk_is_full(path, content):
        if path.name == AGENTS:
            raise OSError("No space left on device")
        write(path, content)

    monkeypatch.setattr(changes, "write_atomically", write_until_the_disk_is_full)
    with pytest.raises(OSError, match="No space"):
        install(root)
    assert snapshot(root) == before


def test_git_is_offered_nothing_but_the_agents_section(root):
    install(root)

    assert git(root, "status", "--porcelain") == "?? AGENTS.md\n"


def test_tracked_files_name_nothing_on_this_machine(root, home):
    put(root, THEIRS)
    commit(root)
    install(root)
    difference = git(root, "diff")

    assert load(root, CLAUDE_SERVERS)["mcpServers"]["memlora"]["command"] == "memlora"
    assert "memlora hook stop" in difference
    assert not any(path in difference for path in (python_path(), str(root), str(home)))
    uninstall(root)
    assert git(root, "status", "--porcelain") == ""


def test_files_that_become_tracked_lose_their_paths_at_the_next_install(root, home):
    install(root)
    commit(root)
    install(root)
    shared = "".join((root / name).read_text() for name in git(root, "ls-files").split())

    assert "MEMLORA_HOME" in load(root, CODEX_CONFIG)["mcp_servers"]["memlora"]["env_vars"]
    assert not any(path in shared for path in (python_path(), str(root), str(home)))


def test_uninstalling_in_one_worktree_keeps_anothers_files_out_of_git(root, tmp_path):
    git(root, "commit", "-qm", "Start", "--allow-empty")
    git(root, "worktree", "add", "-q", str(tmp_path / "linked"))
    install(root)
    install(tmp_path / "linked")
    uninstall(tmp_path / "linked")

    assert git(root, "status", "--porcelain") == "?? AGENTS.md\n"


@posix_only
def test_modes_and_symlinks_are_kept(root):
    put(root, {"CLAUDE.md": "Be brief.\n", CLAUDE_SERVERS: THEIRS[CLAUDE_SERVERS]})
    (root / AGENTS).symlink_to("CLAUDE.md")
    (root / CLAUDE_SERVERS).chmod(0o600)
    install(root)

    assert (root / AGENTS).is_symlink()
    assert "memlora" in (root / "CLAUDE.md").read_text()
    assert (root / CLAUDE_SERVERS).stat().st_mode & 0o777 == 0o600


@posix_only
def test_a_tracked_link_does_not_lead_a_write_out_of_the_project(root, tmp_path):
    put(tmp_path, {"notes.md": "Mine.\n"})
    (root / AGENTS).symlink_to(tmp_path / "notes.md")
    commit(root)
    install(root)

    assert (tmp_path / "notes.md").read_text() == "Mine.\n"


@pytest.mark.parametrize(
    ("folder", "quote"), [("RUNNER~1", ""), ("Jos\u00e9", ""), ("My Name", '"'), ("O'Neil", '"')]
)
def test_windows_gets_no_single_quotes(tmp_path, monkeypatch, folder, quote):
    python = f"C:/Users/{folder}/python.exe"
    monkeypatch.setattr("sys.executable", python)
    monkeypatch.setattr("sys.platform", "win32")

    assert Launcher(tmp_path, False).hook_command("stop").startswith(f"{quote}{python}{quote} -")
