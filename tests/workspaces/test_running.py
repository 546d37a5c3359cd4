"""`run` and `apply --check`, which start the user's own commands."""

import contextlib
import json
import os
import shlex
import signal
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from chaos.support import wait_until
from tests.workspaces.driver import AWBS, LINES, kinds, posix_only

pytestmark = posix_only
SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"]


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


@pytest.fixture
def stop(request):
    """A signal that children heed, even where the tests themselves run under nohup."""
    number = getattr(signal, request.param)
    before = signal.signal(number, lambda *_: None)
    yield number
    signal.signal(number, before)


def has_ended(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def test_run_makes_a_view_runs_there_and_shows_the_changeset(site):
    script = 'echo "$1" > B/b.txt'

    shown = site.run("run", "--write", "B", "--", "sh", "-c", script, "sh", "$x --json").stdout

    [row], [view] = site.json("changeset", "list"), site.json("view", "list")
    assert "-b\n+$x --json\n" in shown and f"apply {row['changesetId']}" in shown
    assert Path(view["workspacePath"]).parent == site.root.with_name("my project.views")
    assert site.trusted("B/b.txt") == "b"


@pytest.mark.parametrize(
    ("script", "code", "status"), [("exit 7", 7, "valid"), ("echo > stray", 1, "invalid")]
)
def test_run_collects_after_a_failure_and_prints_only_json(site, script, code, status):
    process = site.spawn("run", "--write", "B", "--json", "sh", "-c", f"tee B/new; {script}")

    output, errors = process.communicate(b"typed\n")

    found = json.loads(output)
    assert (process.returncode, found["status"], kinds(found)["B/new"]) == (code, status, "add")
    assert b"typed" in errors


def test_run_refuses_a_missing_program(site):
    assert "no program nowhere" in site.refused("run", "--write", "B", "nowhere")
    assert "The view stays" in site.run("run", "--write", "B", "./nowhere", code=1).stderr


@pytest.mark.parametrize("stop", SIGNALS, indirect=True)
def test_an_interrupted_run_leaves_the_view_and_says_how_to_go_on(site, tmp_path, stop):
    view = tmp_path / "my view"
    agent = "import signal as s; s.signal(s.SIGINT, s.SIG_DFL); open('B/new', 'w'); s.pause()"
    process = site.spawn("run", "--out", view, "--write", "B", sys.executable, "-c", agent)
    wait_until((view / "B" / "new").exists)

    process.send_signal(stop)

    advice = process.communicate()[1].decode().split("`")[1]
    assert process.returncode == 128 + stop and site.json("changeset", "list") == []
    assert kinds(site.json(*shlex.split(advice)[1:])) == {"B/new": "add"}


def test_a_check_sees_the_whole_merged_tree_and_decides(site, temporary):
    site.adopt({"B/log": LINES})
    second = site.changeset({"B/log": LINES + "last\n"})
    site.apply(site.changeset({"B/log": "first\n" + LINES}))
    apply = ("changeset", "apply", second, "--rebase", "--check")
    sees_all = "grep -q first B/log && grep -q last B/log && test -f A/a.txt && git diff --quiet @"

    assert "failed with status 3" in site.refused(*apply, "mkdir x; :>x/y; chmod 0 x; exit 3")
    assert "is empty" in site.refused(*apply, " ")
    site.run(*apply, f"{sees_all} && echo litter > B/b.txt")

    assert site.trusted("B/b.txt") == "b"
    entry = site.entries()[-1]
    assert entry["check"]["tree"] == site.git("rev-parse", entry["trustedCommit"] + "^{tree}")
    assert site.json(*apply, "false")["status"] == "already-applied"
    assert os.listdir(temporary) == []


def test_only_the_tree_that_passed_is_applied(site):
    checked, other = site.changeset({"B/1": ""}), site.changeset({"B/2": ""})
    meanwhile = (
        f'echo noise; cd "$AWBS_PROJECT_ROOT" && {shlex.quote(AWBS)} changeset apply {other}'
    )

    process = site.spawn("changeset", "apply", checked, "--rebase", "--check", meanwhile, "--json")

    output, errors = process.communicate()
    assert output == b"" and b"noise" in errors and b"changed while the check ran" in errors
    assert site.trusted_paths() & {"B/1", "B/2"} == {"B/2"}


@pytest.mark.parametrize("stop", SIGNALS, indirect=True)
def test_an_interrupted_check_applies_nothing_and_leaves_nothing(site, tmp_path, temporary, stop):
    changeset, note = site.changeset({"B/new": ""}), tmp_path / "pid"
    # It reports success when it is stopped, and leaves a child that will not stop.
    stubborn = f"sh -c 'trap \"\" TERM; echo $$; exec sleep 600' > {shlex.quote(str(note))}"
    check = f"trap 'exit 0' TERM; {stubborn} & wait"
    process = site.spawn("changeset", "apply", changeset, "--check", check)
    wait_until(lambda: note.exists() and note.read_text().endswith("\n"))

    process.send_signal(stop)

    assert b"interrupted" in process.communicate()[1] and process.returncode
    assert os.listdir(temporary) == [] and "B/new" not in site.trusted_paths()
    wait_until(lambda: has_ended(int(note.read_text())))


@pytest.mark.parametrize("stop", ["SIGTERM"], indirect=True)
def test_a_signal_in_the_merge_after_the_check_leaves_nothing_either(
    site, tmp_path, temporary, stop
):
    site.adopt({".gitattributes": "b.txt merge=slow\n"})
    changeset = site.changeset({"B/b.txt": "mine\n"})
    site.adopt({"B/b.txt": "theirs\n"})
    checked, merging, released = (tmp_path / name for name in ("checked", "merging", "released"))
    waits = f":>'{merging}'; until test -e '{released}'; do sleep 0.05; done"
    site.git("config", "merge.slow.driver", f"if test -e '{checked}'; then {waits}; fi")
    process = site.spawn("changeset", "apply", changeset, "--rebase", "--check", f":>'{checked}'")
    wait_until(merging.exists)

    process.send_signal(stop)
    released.touch()

    process.communicate()
    assert process.returncode == 128 + stop and os.listdir(temporary) == []
