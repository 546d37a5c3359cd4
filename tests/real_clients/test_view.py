"""An agent started in a workspace view has the parent's memory, and is held to its lane."""

import pytest

from tests.real_clients.test_mcp import CODEX_SETTINGS, OPTIONS, calling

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
    assert 'Your write paths, from its root: \\"lane\\"' in turn.requests[0]
    assert "outside the write paths" in turn.requests[1]
    manifest = project.json("workspace", "changeset", "collect", cwd=view)
    assert [change["path"] for change in manifest["changes"]] == ["lane/new.txt"]


def test_two_clients_edit_one_file_from_two_views_and_both_changes_land(project, drive):
    notes = "".join(f"- note {number}\n" for number in range(9))
    (project.root / "CHANGELOG.md").write_text(f"# Top\n{notes}# End\n")
    project.git("add", "CHANGELOG.md")
    project.git("commit", "-qm", "Changelog")
    project.run("remember", "--type", "CONSTRAINT_HARD", RULE)
    project.run("workspace", "init")
    project.run("workspace", "ledger", "bootstrap")
    views = {client: project.root.with_name(client) for client in OPTIONS}
    for view in views.values():
        project.run("workspace", "view", "create", "--out", view, "--write", "CHANGELOG.md")
    with (views["codex"] / ".codex" / "config.toml").open("a") as config:
        config.write(CODEX_SETTINGS)
    edit = {"file_path": "CHANGELOG.md", "old_string": "# Top", "new_string": "# Top, by Claude"}
    patch = "*** Begin Patch\n*** Update File: CHANGELOG.md\n@@\n-# End\n+# End, by Codex\n"
    calls = {
        "claude": [
            {"name": "Edit", "input": edit},
            {"name": "Bash", "input": {"command": "git commit -am Mine"}},
        ],
        "codex": [
            {"name": "exec", "input": f"text(await tools.apply_patch(`{patch}*** End Patch\n`))"}
        ],
    }
    options = OPTIONS | {"claude": [*OPTIONS["claude"], "Edit", "Bash"]}

    for client, view in views.items():
        script = [calling(client, "recall", query="pickle cache")]
        script += [{"calls": [call]} for call in calls[client]] + [{"text": "Done."}]
        asked = drive(client, "Note it", *options[client], script=script, folder=view).requests
        assert asked[1].count(RULE) > asked[0].count(RULE)
    for view in views.values():
        changeset = project.json("workspace", "changeset", "collect", cwd=view)["changesetId"]
        done = project.json("workspace", "changeset", "apply", changeset, "--rebase")
    project.run("workspace", "land")

    assert done["merged"] == ["CHANGELOG.md"]
    landed = (project.root / "CHANGELOG.md").read_text()
    assert landed == f"# Top, by Claude\n{notes}# End, by Codex\n"
    assert project.git("-C", str(views["claude"]), "log", "-1", "--format=%s").strip() == "Mine"
    assert "Mine" not in project.git("log", "--all", "--format=%s")
