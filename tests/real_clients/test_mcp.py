import pytest

SAID = "Why does the nightly export stall on the ledger table?"
RULE = "Never use floating point for invoice amounts."
# Each client asks its user before a tool that writes; these options stand for their yes.
OPTIONS = {
    "claude": ["--", "--allowedTools", "mcp__memlora"],
    "codex": ["--trust", "--", "-c", 'mcp_servers.memlora.default_tools_approval_mode="approve"'],
}


def calling(client, tool, **arguments):
    if client == "claude":
        return {"calls": [{"name": f"mcp__memlora__{tool}", "input": arguments}]}
    return {"calls": [{"name": tool, "namespace": "mcp__memlora", "input": arguments}]}


@pytest.mark.parametrize("client", OPTIONS)
def test_tool_calls_are_answered(project, drive, client):
    project.capture([{"role": "user", "text": SAID}])
    script = [
        calling(client, "search_history", query="nightly export"),
        calling(client, "remember", text=RULE),
        {"text": "Done."},
    ]

    requests = drive(client, "Say hello.", *OPTIONS[client], script=script).requests

    assert SAID not in requests[0]
    assert SAID in requests[1]
    assert RULE in [memory["text"] for memory in project.memories()]
