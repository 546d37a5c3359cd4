"""The read gate, as the real Claude Code sees it."""

import pytest

SOURCE = "TIMEOUT = 30\nMARKER = 'only in the file'\n"
READ = {"calls": [{"name": "Read", "input": {"file_path": "app.py"}}]}
CHANGE = {"file_path": "app.py", "old_string": "30", "new_string": "60"}
EDIT = {"calls": [{"name": "Edit", "input": CHANGE}]}


def copies(turn):
    return turn.requests[-1].count("only in the file")


# The older model may edit only a file that the client has seen it read.
@pytest.mark.parametrize("model", [[], ["--model", "claude-sonnet-4-5"]])
def test_a_needless_reread_is_stopped_and_the_file_can_be_edited(project, drive, model):
    (project.root / "app.py").write_text(SOURCE)
    options = ["--", "--allowedTools", "Edit", *model]
    turn = drive("claude", "Raise the timeout", *options, script=[READ, READ, EDIT])

    assert "you already read all of app.py" in turn.requests[2]
    assert turn.requests[2].count("only in the file") == 1
    assert (project.root / "app.py").read_text() == SOURCE.replace("30", "60")


def test_the_retry_passes(project, drive):
    (project.root / "app.py").write_bytes(b"\xef\xbb\xbf" + SOURCE.replace("\n", "\r\n").encode())
    assert copies(drive("claude", "Look", script=[READ, READ, READ])) == 2


def test_a_read_after_compaction_passes(project, drive):
    (project.root / "app.py").write_text(SOURCE)
    resume = ["--resume", drive("claude", "Look", script=[READ]).session]
    drive("claude", "/compact", *resume, script=[{"text": "We looked at a file."}])
    turn = drive("claude", "Look again", *resume, script=[READ])

    assert "you already read" not in turn.requests[-1]
    assert copies(turn) == turn.requests[0].count("only in the file") + 1
