"""Each switch silences its own surface, and no other."""

import uuid

from tests.corrections.desk import user

RULE = "Never use pickle."
SWITCHES = {
    "session_block": "false",
    "prompt_recall": "false",
    "guard": '"off"',
    "read_gate": "false",
}


def speaking_surfaces(project):
    """Return the surfaces that answer, each tried in a session of its own."""
    path = project.root / "wire.py"
    path.write_text("x = 1\n" * 500)
    edit = {"file_path": str(path), "content": "import pickle\n"}
    read = {"tool_name": "Read", "tool_input": {"file_path": str(path)}}
    reader = str(uuid.uuid4())
    project.fire("PreToolUse", reader, **read)
    whole = {"file": {"content": path.read_text()}}
    project.fire("PostToolUse", reader, tool_response=whole, **read)
    replies = {
        "session_block": project.hook("SessionStart", source="startup"),
        "prompt_recall": project.hook("UserPromptSubmit", prompt="Can messages use pickle?"),
        "guard": project.hook("PreToolUse", tool_name="Write", tool_input=edit),
        "read_gate": project.hook("PreToolUse", reader, **read),
    }
    return {surface for surface, reply in replies.items() if reply}


def configure(project, line):
    (project.root / ".memlora" / "config.toml").write_text(line + "\n")


def test_each_setting_silences_one_surface(project):
    project.run("remember", RULE)
    assert speaking_surfaces(project) == set(SWITCHES)

    for surface, off in SWITCHES.items():
        configure(project, f"{surface} = {off}")
        assert speaking_surfaces(project) == set(SWITCHES) - {surface}


def test_with_capture_off_neither_hooks_nor_sweeps_store_anything(project):
    configure(project, "capture = false")

    project.capture([user(RULE)])
    project.hook("SessionStart", source="startup")
    project.drain()

    assert project.memories() == []


def test_a_disabled_session_gets_nothing_and_is_never_captured(project):
    project.run("remember", RULE)
    project.env["MEMLORA_DISABLE"] = "1"
    assert speaking_surfaces(project) == set()
    project.capture([user("Never use eval in the parser.")])
    del project.env["MEMLORA_DISABLE"]

    project.hook("SessionStart", source="startup")
    project.run("import")

    assert [memory["text"] for memory in project.memories()] == [RULE]


def test_a_session_held_while_capture_was_off_comes_in_only_by_name(project):
    configure(project, "capture = false")
    session = project.capture([user(RULE)])
    configure(project, "capture = true")

    project.hook("SessionStart", source="startup")
    project.run("import")
    assert project.memories() == []

    project.run("import", project.transcript_path(session))
    assert [memory["text"] for memory in project.memories()] == [RULE]


def test_while_capture_is_off_import_still_works(project):
    configure(project, "capture = false")
    project.capture([user(RULE)])

    project.run("import")

    assert [memory["text"] for memory in project.memories()] == [RULE]


def test_an_older_export_does_not_bring_back_a_forgotten_session(project):
    session = project.capture([user("Never mention the Zanzibar deal.")])
    project.capture([user(RULE)])
    export = project.home / "export.json"
    export.write_text(project.run("export", "--json").stdout, encoding="utf-8")
    project.run("forget", "--session", session)
    project.run("reset", "--yes")

    project.run("import", export)

    assert [memory["text"] for memory in project.memories()] == [RULE]
    assert "Zanzibar" not in project.run("export", "--json").stdout
