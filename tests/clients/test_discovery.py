import os
import re
import time

import zstandard

from memlora.clients.codex import Codex
from memlora.clients.discovery import discover
from tests.clients.recordings import claude, encode, meta, write

ROOT = "/srv/my app"


def found(root=ROOT, **options):
    sessions = discover(lambda cwd: f"{cwd}/".startswith(f"{root}/"), **options)
    return sorted(session.id for session in sessions)


def claude_session(folder, name, cwd):
    path = folder / "projects" / re.sub(r"[^A-Za-z0-9]", "-", cwd) / f"{name}.jsonl"
    return write(path, claude("user", "u", "Hello", sessionId=name, cwd=cwd))


def test_sessions_in_and_under_the_project_are_found(home):
    for name, cwd in {"top": ROOT, "sub": f"{ROOT}/api", "alike": "/srv/my-app"}.items():
        claude_session(home / ".claude", name, cwd)
    write(home / ".codex/sessions/2026/01/02/rollout-a.jsonl", meta("live", ROOT))
    write(home / ".codex/sessions/2026/01/02/rollout-b.jsonl", meta("other", "/srv/other"))
    write(home / ".codex/archived_sessions/rollout-c.jsonl", meta("archived", ROOT))
    packed = zstandard.compress(encode(meta("packed", ROOT)))
    (home / ".codex/sessions/2026/01/02/rollout-d.jsonl.zst").write_bytes(packed)

    assert found() == ["archived", "live", "packed", "sub", "top"]
    assert found(client="claude") == ["sub", "top"]
    assert found(client="codex") == ["archived", "live", "packed"]


def test_the_clients_folders_may_be_elsewhere_and_old_files_are_left(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "a"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "b"))
    old = claude_session(tmp_path / "a", "old", ROOT)
    write(tmp_path / "b/sessions/rollout-a.jsonl", meta("new", ROOT))
    os.utime(old, (1000, 1000))

    assert found() == ["new", "old"]
    assert found(since=2000) == ["new"]


def test_the_newest_rollout_may_have_begun_yesterday(home):
    assert Codex().last_unreported() == 0
    for age, written in ((0, 1000), (1, 2000)):
        day = time.strftime("%Y/%m/%d", time.localtime(time.time() - age * 86_400))
        os.utime(write(home / ".codex/sessions" / day / "rollout-a.jsonl"), (written, written))

    assert Codex().last_unreported() == 2000


def test_an_accent_may_be_spelled_as_two_characters(home):
    claude_session(home / ".claude", "one", "/srv/caf\u00e9/app")

    assert [each.id for each in discover(bool)] == ["one"]
