import json
import os
from pathlib import Path

import pytest

from memlora import clock
from memlora.hooks import after_tool, before_tool
from memlora.hooks.call import Call
from memlora.hooks.read_gate import HELD_FOR_MS
from memlora.settings import Settings
from memlora.store.notes import open_notes

TEXT = "TIMEOUT = 30\nRETRIES = 3\n"


@pytest.fixture
def read(checkout):
    """Play one Read as the client does, and return whether it passed."""
    checkout.write({"app.py": TEXT})
    Path(checkout.project.folder).mkdir(parents=True)

    def play(sent=TEXT, context=(), **request):
        payload = {
            "session_id": "one",
            "cwd": str(checkout.root),
            "tool_name": "Read",
            "tool_input": {"file_path": str(checkout.root / "app.py"), **request},
            **dict(context),
        }
        if reply := before_tool.handle(Call(payload, checkout.project)):
            assert reply.decision == "deny"
            assert "`skeleton`" in reply.text
            return False
        response = {"type": "text", "file": {"content": sent}}
        after_tool.handle(Call(payload | {"tool_response": response}, checkout.project))
        return True

    return play


def logged(checkout):
    rows = open_notes(checkout.project).execute("SELECT action, detail FROM log")
    return [(action, json.loads(detail)) for action, detail in rows]


def test_a_reread_is_denied_once(read, checkout):
    assert [read() for _ in range(5)] == [True, False, True, True, True]
    detail = {"path": "app.py", "bytes": len(TEXT)}
    assert logged(checkout) == [("read_denied", detail), ("read_retried", detail)]


def test_a_range_read_after_a_denial_takes_the_saving_back(read, checkout):
    assert [read(), read(), read(sent="RETRIES = 3\n", offset=2)] == [True, False, True]
    assert logged(checkout)[-1][0] == "read_retried"


def test_a_changed_file_passes_and_is_then_held(read, checkout):
    read()
    before = (checkout.root / "app.py").stat()
    checkout.write({"app.py": (changed := TEXT.replace("30", "60"))})
    os.utime(checkout.root / "app.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert [read(changed), read(changed)] == [True, False]


@pytest.mark.parametrize("change", [lambda path: os.utime(path, (1e9, 1e9)), os.unlink])
def test_a_touched_or_deleted_file_passes(read, checkout, change):
    read()
    change(checkout.root / "app.py")
    assert read()


@pytest.mark.parametrize("request_", [{"offset": 2}, {"limit": 1}])
def test_a_range_passes(read, request_):
    assert [read(), read(sent="a line", **request_), read()] == [True, True, False]


@pytest.mark.parametrize("sent", ["TIMEOUT = 30\n", "TIMEOUT = 99\nRETRIES = 3\n", "", None])
def test_a_file_that_was_not_sent_whole_is_not_held(read, sent):
    assert [read(sent), read(sent)] == [True, True]


def test_a_file_with_bom_and_crlf_is_held(read, checkout):
    checkout.write({"app.py": "\ufeff" + TEXT.replace("\n", "\r\n")})
    assert [read(), read()] == [True, False]


@pytest.mark.parametrize("context", [{"session_id": "two"}, {"agent_id": "helper"}])
def test_contexts_hold_nothing_for_each_other(read, context):
    assert [read(context=context), read(), read()] == [True, True, False]


def test_a_subagent_always_passes(read):
    assert all([read(), read(context={"agent_id": "a"}), read(context={"agent_id": "a"})])


def test_an_old_read_may_have_left_the_context(read, monkeypatch):
    read()
    later = clock.now() + HELD_FOR_MS
    monkeypatch.setattr(clock, "now", lambda: later)
    assert [read(), read()] == [True, False]


def test_it_can_be_switched_off(read, checkout):
    read()
    checkout.project.settings = Settings(read_gate=False)
    assert read()


@pytest.mark.parametrize("path", [None, 7, "", ".", "a\0b", "\udc80", "missing.py"])
def test_an_odd_path_passes(read, path):
    assert [read(file_path=path), read(file_path=path)] == [True, True]


def test_through_the_installed_hooks_compaction_empties_the_context(project):
    (project.root / "app.py").write_text(TEXT)
    call = {"tool_name": "Read", "tool_input": {"file_path": str(project.root / "app.py")}}
    for compacted in (True, False):
        project.fire("PostToolUse", "one", **call, tool_response={"file": {"content": TEXT}})
        if compacted:
            project.fire("SessionStart", "one", source="compact")
        assert project.fire("PreToolUse", "one", **call).denied != compacted
