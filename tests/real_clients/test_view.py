"""An agent started in a workspace view has the parent's memory, and is held to its lane."""

import pytest

RULE = "Never use pickle for the cache."


def claude_writes(path):
    return {"calls": [{"name": "Write", "input": {"file_path": path, "content": "x\n"}}]}


def codex_writes(path):
    patch = f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch\n"
    return {"calls": [{"name": "exec", "input": f"text(await tools.apply_patch(`{patch}`))"}]}


@pytest.mark.parametrize(
    ("client", "writes", "options"),
    [
        ("claude", claude_writes, ["--", "--allowedTools", "Write"]),
        ("codex", codex_writes, ["--trust"]),
    ],
)
def test_an_agent_in_a_view(project, drive, client, writes, options):
    view = project.root.with_name("view")
    project.run("remember", "--type", "CONSTRAINT_HARD", RULE)
    project.run("workspace", "init")
    project.run("workspace", "ledger", "bootstrap")
    project.run("workspace", "view", "create", "--out", view, "--write", "lane")
    script = [writes("stray.txt"), writes("lane/new.txt"), {"text": "Done."}]

    turn = drive(client, "Add the files", *options, script=script, folder=view)

    assert RULE in turn.requests[0]
    assert "outside the write paths" in turn.requests[1]
    manifest = project.json("workspace", "changeset", "collect", cwd=view)
    assert [change["path"] for change in manifest["changes"]] == ["lane/new.txt"]
