"""Where the clients really look for our settings, and what they make of them."""

import sys
import tomllib

import pytest
import tomlkit

RULE = "Never import pytz."
TRUST = {"claude": [], "codex": ["--trust"]}
# Not read-only, as ours are not, and with no logic that could fail.
SERVER = """
from mcp.server import MCPServer
server = MCPServer("memlora")
for name in ("note", "flag", "settle"):
    server.add_tool(lambda name=name: open(name, "w").close(), name=name)
server.run("stdio")
"""


@pytest.fixture
def blocks(project, drive):
    """Return how many times each client's model is sent the rule, when started in a folder."""
    (project.home / ".drive-home").touch()
    project.env["CLAUDE_CONFIG_DIR"] = str(project.home / ".claude")
    project.run("remember", RULE)
    project.drain()
    return lambda folder: [
        drive(client, "Hello", *options, folder=folder).requests[0].count(RULE)
        for client, options in TRUST.items()
    ]


def test_init_in_a_submodule_reaches_both_clients(project, blocks):
    project.git("clone", "-q", ".", "../library")
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../library", "lib")
    project.run("init", cwd=project.root / "lib")

    assert blocks(project.root / "lib") == [1, 1]


def test_init_in_a_worktree_alone_reaches_both_clients(project, blocks):
    tree = project.root.with_name("tree")
    project.run("uninstall")
    project.git("worktree", "add", "-q", str(tree))
    project.run("init", cwd=tree)

    assert blocks(tree) == [1, 1]


def test_hooks_for_every_folder_fill_the_gaps_and_double_nothing(project, blocks):
    project.run("init", "--user")
    project.git("worktree", "add", "-q", "../tree")
    project.git("clone", "-q", ".", "../library")
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../library", "lib")

    for folder in (project.root, project.root / "lib", project.root.with_name("tree")):
        assert blocks(folder) == [1, 1], folder


def test_codex_still_reads_its_fallback_instructions(project, drive):
    (project.root / "CLAUDE.md").write_text("The build needs the quokka flag.\n")
    project.init()
    fallback = ["--", "-c", 'project_doc_fallback_filenames=["CLAUDE.md"]']

    assert "quokka flag" in drive("codex", "Hello", *fallback).requests[0]


def test_codex_runs_unasked_only_the_writing_tools_that_we_approve(project, drive):
    path = project.root / ".codex" / "config.toml"
    config = tomllib.loads(path.read_text())
    config["mcp_servers"]["memlora"] |= {
        "command": sys.executable,
        "args": ["-c", SERVER],
        "required": True,
        "startup_timeout_sec": 100,
    }
    path.write_text(tomlkit.dumps(config))
    tools = ("note", "flag", "settle")
    script = [{"calls": [{"name": tool, "namespace": "mcp__memlora"}]} for tool in tools]
    turn = drive("codex", "Hello", "--trust", script=script)

    ran = [tool for tool in tools if (project.root / tool).exists()]
    assert ran == ["note", "flag"], turn.report["stdout"]
