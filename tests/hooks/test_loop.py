"""From a turn's end to the next session's start, through the registered hooks."""

import contextlib
import sqlite3
import sys

import pytest

from memlora.store import notes

RULE = "Never use pickle in this project."
TURN = [{"role": "user", "text": RULE}, {"role": "assistant", "text": "Understood."}]


def test_rule_reaches_each_new_context_but_not_a_resumed_one(project):
    project.capture(TURN)

    for source in ("startup", "clear", "compact"):
        assert RULE in project.hook("SessionStart", source=source)
    assert RULE in project.hook("SubagentStart", agent_id="a1")
    for source in ("resume", "fork"):
        assert project.hook("SessionStart", source=source) == ""


def test_missed_stop_is_caught_by_the_next_sweep(project):
    project.drain()
    project.say(TURN)

    project.hook("SessionStart", source="startup")
    project.drain()

    assert [memory["text"] for memory in project.memories()] == [RULE]


def test_no_import_leaves_the_past_alone_until_asked(new_project):
    project = new_project(init=False)
    project.say(TURN)
    project.run("init", "--no-import")

    project.hook("SessionStart", source="startup")
    project.drain()
    assert project.memories() == []

    project.run("import")
    assert len(project.memories()) == 1


def test_reset_forgets_the_past_until_it_is_imported_again(project):
    session = project.capture(TURN)

    project.run("reset", "--yes")
    project.capture([{"role": "user", "text": "Never deploy on Fridays."}], session)
    assert [memory["text"] for memory in project.memories()] == ["Never deploy on Fridays."]

    project.run("import")
    assert len(project.memories()) == 2


def test_session_stays_with_its_project_when_the_agent_changes_folder(project, new_project):
    other = new_project("other", beside=project)
    session = project.say(TURN)

    project.hook("Stop", session, cwd=str(other.root))
    project.drain()

    assert (len(project.memories()), other.memories()) == (1, [])


@pytest.mark.parametrize("payload", ["", "not json", "[1]", '{"cwd": 5}', "[" * 100_000], ids=len)
def test_hook_answers_any_payload_with_silence(new_project, payload):
    project = new_project(init=False)
    for event in ("pre-tool-use", "an-event-of-a-later-version"):
        done = project.run("hook", event, stdin=payload)
        assert (done.stdout, done.stderr) == ("", "")


def test_hook_does_nothing_where_init_never_ran(new_project):
    project = new_project(init=False)

    for event in ("session-start", "stop"):
        assert project.run("hook", event, stdin=project.payload("Stop", "s")).stdout == ""
    assert not (project.home / ".memlora").exists()


def test_project_file_cannot_stand_in_for_a_module(project):
    project.run("remember", RULE)
    (project.root / "json.py").write_text("raise SystemExit(2)")

    assert RULE in project.hook("SessionStart", source="startup")


def test_hooks_import_little_and_only_the_standard_library(project):
    project.run("remember", RULE)
    project.drain()
    write = {"file_path": str(project.root / "a.py"), "content": "import pickle"}
    calls = {
        "session-start": {"source": "startup"},
        "user-prompt-submit": {"prompt": "can we use pickle in this project?"},
        "pre-tool-use": {"tool_name": "Write", "tool_input": write},
        "stop": {},
    }

    def imported(*arguments, stdin=""):
        command = [sys.executable, "-X", "importtime", "-P", *arguments]
        lines = project.execute(command, stdin).stderr.splitlines()
        return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}

    anyway = imported("-c", "import json, sqlite3, subprocess")
    for event, fields in calls.items():
        payload = project.payload(event, "s", **fields)
        added = imported("-m", "memlora", "hook", event, stdin=payload) - anyway
        assert added - sys.stdlib_module_names == {"memlora"}
        assert not added & {"dataclasses", "logging", "pathlib", "tomllib", "typing"}


def test_notes_and_their_log_stay_bounded(project):
    project.run("remember", RULE)
    project.hook("SessionStart", source="startup")
    project.drain()
    (path,) = project.home.rglob(notes.NOTES_FILE)
    with contextlib.closing(sqlite3.connect(path)) as db:
        with db:
            db.execute("INSERT INTO marks VALUES ('long ago', '', 'shown', 'a', '', 0)")
            entries = [(0, "s", "block", "{}")] * 2 * notes.KEEP_LOG_ROWS
            db.executemany("INSERT INTO log VALUES (NULL, ?, ?, ?, ?)", entries)

        project.hook("SessionStart", source="resume")
        project.drain()
        project.hook("SessionStart", source="resume")
        project.drain()

        assert db.execute("SELECT count(*) FROM log").fetchone() == (notes.KEEP_LOG_ROWS,)
        assert db.execute("SELECT min(at) > 0 FROM marks").fetchone() == (1,)
