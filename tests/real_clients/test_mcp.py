import pytest

SAID = "Why does the nightly export stall on the ledger table?"
RULE = "Never use floating point for invoice amounts."
# Both clients ask before a tool that writes, and start without waiting for a slow server. These
# settings give the user's yes, and make up for a scripted model that answers at once.
OPTIONS = {
    "claude": [
        "--env",
        "CLAUDE_CODE_MCP_STARTUP_WAIT_MS=60000",
        "--",
        "--allowedTools",
        "mcp__memlora",
    ],
    "codex": ["--trust"],
}
CODEX_SETTINGS = """
default_tools_approval_mode = "approve"
required = true
startup_timeout_sec = 60
"""


def let_codex_call(project):
    path = project.root / ".codex" / "config.toml"
    header = "[mcp_servers.memlora]\n"
    path.write_text(path.read_text().replace(header, header + CODEX_SETTINGS))


def calling(client, tool, **arguments):
    if client == "claude":
        return {"calls": [{"name": f"mcp__memlora__{tool}", "input": arguments}]}
    return {"calls": [{"name": tool, "namespace": "mcp__memlora", "input": arguments}]}


@pytest.mark.parametrize("client", OPTIONS)
def test_tool_calls_are_answered(project, drive, client):
    let_codex_call(project)
    with (project.root / ".memlora" / "config.toml").open("a") as config:
        config.write("last_session = false\n")  # Only the search may bring the question back.
    drive(client, SAID)
    project.run("import")
    script = [
        calling(client, "search_history", query="nightly export"),
        calling(client, "remember", text=RULE),
        {"text": "Done."},
    ]

    requests = drive(client, "Say hello.", *OPTIONS[client], script=script).requests

    assert "this project's memory" in requests[0]
    assert SAID not in requests[0]
    assert SAID in requests[1]
    assert RULE in [memory["text"] for memory in project.memories()]
