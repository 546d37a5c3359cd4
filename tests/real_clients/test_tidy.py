"""From the inbox to a changed block, rule files, `ask` and where we left off, in the real
clients.
"""

import pytest

from tests.real_clients.test_guard import CALLS
from tests.real_clients.test_guard import OPTIONS as TOOL_OPTIONS
from tests.real_clients.test_mcp import OPTIONS, calling, let_codex_call

SAID = "Never import pytz."
NOTE = "Time zones come from zoneinfo alone."
INVOCATIONS = {"claude": "/memlora-tidy", "codex": "$memlora-tidy"}
OTHER = {"claude": "codex", "codex": "claude"}


@pytest.mark.parametrize("client", OPTIONS)
def test_the_skill_leads_through_settle_to_a_changed_block(project, drive, client):
    let_codex_call(project)
    drive(client, SAID)
    project.run("import")
    (entry,) = project.json("inbox")
    script = [
        calling(client, "inbox"),
        calling(client, "settle", entries=[{"text": NOTE, "from": [entry["id"][:6]]}]),
        {"text": "The upload limit is now 50 MB."},
    ]

    requests = drive(client, INVOCATIONS[client], *OPTIONS[client], script=script).requests
    project.run("import")

    assert "careful maintainer" in requests[0]
    assert f"«{SAID}»" in requests[1]
    assert not any("upload" in memory["text"] for memory in project.json("show", "--all"))
    first = drive(client, "Say hello.", *OPTIONS[client]).requests[0]
    assert NOTE in first and SAID not in first


@pytest.mark.parametrize("client", OPTIONS)
def test_each_rule_file_reaches_the_model_once_and_so_does_the_last_session(project, drive, client):
    (project.root / "CLAUDE.md").write_text("Never use wombatlib.\n")
    with (project.root / "AGENTS.md").open("a") as agents:
        agents.write("\nNever use quokkalib.\n")
    script = [{"text": "It skips them. The CSV test is still red."}]
    drive(
        OTHER[client], "make the importer skip empty rows", *OPTIONS[OTHER[client]], script=script
    )
    project.run("import")

    first = drive(client, "Say hello.", *OPTIONS[client]).requests[0]

    assert (first.count("wombatlib"), first.count("quokkalib")) == (1, 1)
    assert "skip empty rows" in first and "still red" in first


@pytest.mark.parametrize(("client", "passes"), [("claude", False), ("codex", True)])
def test_ask_needs_the_user_where_the_client_can_ask_and_pauses_once_elsewhere(
    project, drive, client, passes
):
    project.run("remember", "Ask before adding a helper.", "--ask", "lodash")
    script = [{"calls": [CALLS[client, "Bash"]]}] * 2

    requests = drive(client, "Add a helper.", *TOOL_OPTIONS[client], script=script).requests

    assert "Its check matched" in requests[1]
    assert (project.root / "app.js").exists() == passes
