"""Concurrent applies and kills lose no accepted change, and leave a ledger that verifies.

A quick seeded share runs by default, and the full size with MEMLORA_CHAOS=full.
"""

import contextlib
import json
import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.workspaces.driver import (
    CONTROL,
    FILES,
    LINES,
    SECRET,
    TOKEN,
    Site,
    files_under,
    kinds,
    posix_only,
    write,
)

pytestmark = posix_only

FULL = os.environ.get("MEMLORA_CHAOS") == "full"
SEEDS = range(12 if FULL else 1)
AGENTS = 8


@pytest.fixture
def site(tmp_path):
    made = Site.create(tmp_path / "project")
    yield made
    kill_session(made)


def kill_session(site):
    with contextlib.suppress(FileNotFoundError, psutil.Error):
        process = psutil.Process(json.loads((site.private / "session.json").read_bytes())["pid"])
        # A dead session's id may have passed to a stranger.
        if process.environ().get("HOME") == os.environ["HOME"]:
            process.kill()


def prepare(site, turn=0):
    """Return a changeset for each agent, with the two files that it adds together."""
    pairs = [{f"B/{turn}-{agent}.txt", f"A/{turn}/{agent}.txt"} for agent in range(AGENTS)]
    return {site.changeset({n: n for n in pair}, "--write", "A,B"): pair for pair in pairs}


def run(site, arguments, stdin="", kill_after=None, whole_group=True):
    """Return whether the command reported success. `kill_after` counts from its first git."""
    process = site.spawn(*arguments)
    process.stdin.write(stdin.encode())
    process.stdin.close()
    process.stdin = None
    if kill_after is not None:
        wait_until_working(process)
        time.sleep(kill_after)
        if process.poll() is None:
            (os.killpg if whole_group else os.kill)(process.pid, signal.SIGKILL)
    errors = process.communicate()[1]
    assert b"Traceback" not in errors
    return process.returncode == 0


def wait_until_working(process):
    """Most of a command's life is Python's start, where a kill proves nothing."""
    with contextlib.suppress(psutil.NoSuchProcess):
        watched = psutil.Process(process.pid)
        while process.poll() is None and not watched.children():
            time.sleep(0.001)


def duration(action):
    began = time.monotonic()
    action()
    return time.monotonic() - began


def at_once(action, items):
    with ThreadPoolExecutor(AGENTS) as pool:
        return dict(zip(items, pool.map(action, items), strict=True))


def assert_each_applied_once(site, changesets, by_hand=1):
    entries = site.json("ledger", "inspect")["ledger"]["entries"]
    applied = [entry["changesetId"] for entry in entries if entry["kind"] == "apply"]
    assert sorted(each for each in applied if each in changesets) == sorted(changesets)
    assert all(site.trusted(name) == name for pair in changesets.values() for name in pair)
    commits = site.git("rev-list", "--count", entries[-1]["trustedCommit"])
    assert int(commits) == by_hand + len(applied)
    site.assert_sound()
    site.git("fsck", "--no-dangling")


def test_of_eight_plain_applies_exactly_one_wins(site):
    changesets = prepare(site)

    accepted = at_once(lambda each: run(site, ["changeset", "apply", each]), changesets)

    [winner] = [each for each in changesets if accepted[each]]
    assert site.trusted_paths() == FILES.keys() | changesets[winner]
    site.assert_sound()


@pytest.mark.parametrize("in_session", [False, True])
def test_eight_rebased_applies_all_land(site, in_session):
    changesets = prepare(site)
    if in_session:
        site.run("authority", "session", "start", "--control-stdin", stdin=CONTROL)

    flags = ["--rebase", "--control-token-stdin"]
    accepted = at_once(
        lambda each: run(site, ["changeset", "apply", each, *flags], TOKEN), changesets
    )

    assert all(accepted.values())
    assert_each_applied_once(site, changesets)


@pytest.mark.parametrize("seed", SEEDS)
def test_applies_killed_at_random_moments_are_all_or_nothing(site, seed):
    rng, warm_up = random.Random(seed), prepare(site, "warm")
    span = duration(lambda: [site.apply(each, "--rebase") for each in warm_up])
    changesets = prepare(site)
    waiting = list(changesets)

    def apply_or_die(each):
        return run(site, ["changeset", "apply", each, "--rebase"], "", *fates[each])

    for _ in range(3):
        fates = {each: (rng.uniform(0, 1.5 * span), rng.random() < 0.5) for each in waiting}
        accepted = at_once(apply_or_die, waiting)
        assert site.json("ledger", "verify")["ok"]
        trusted = site.trusted_paths()
        for each in waiting:
            assert changesets[each] <= trusted or not (accepted[each] or changesets[each] & trusted)
        waiting = [each for each in waiting if not accepted[each]]

    for each in waiting:
        site.apply(each, "--rebase")
    assert_each_applied_once(site, changesets)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_killed_view_or_collect_leaves_nothing_that_passes_for_whole(site, tmp_path, seed):
    rng, span = random.Random(seed), duration(lambda: site.view("--write", "."))

    for attempt in range(6):
        view = tmp_path / f"view-{attempt}"
        run(site, ["view", "create", "--out", view, "--write", "."], "", rng.uniform(0, 2 * span))
        if (view / ".awbs-view.json").exists():
            assert files_under(view) == {*FILES, ".awbs-view.json"}
            assert site.git("status", "--porcelain", cwd=view) == ""
            (view / "new").write_text("new")
            run(site, ["changeset", "collect", "--workspace", view], "", rng.uniform(0, 2 * span))

    assert {row["state"] for row in site.json("changeset", "list")} <= {"ready"}
    site.assert_sound()


def edit_line(view, number):
    file = view / "B" / "log"
    file.write_text(file.read_text().replace(f"line {number}\n", f"edit {number}\n"))


@pytest.mark.parametrize("seed", SEEDS)
def test_merges_and_checks_killed_at_random_moments_land_once(site, seed, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    site.adopt({"B/log": LINES})
    rng, numbers, changesets = random.Random(seed), range(0, 15, 3), []
    for number in numbers:
        edit_line(view := site.view(), number)
        changesets.append(site.collect(view)["changesetId"])
    site.apply(changesets[0])
    span = duration(lambda: site.apply(changesets[1], "--rebase", "--check", "true"))

    for turn, each in enumerate(changesets[2:]):
        flags = ["--rebase", *(["--check", "true"] if turn % 2 else [])]
        run(site, ["changeset", "apply", each, *flags], "", rng.uniform(0, 1.5 * span))
        assert site.json("ledger", "verify")["ok"]
        site.apply(each, *flags)

    assert site.trusted("B/log").count("edit") == len(numbers)
    assert [bool(e.get("merged")) for e in site.entries()[-5:]] == [False, True, True, True, True]
    assert_each_applied_once(site, {each: set() for each in changesets}, by_hand=2)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_killed_update_is_finished_by_the_next_and_never_collected_half_done(site, seed):
    site.adopt({"B/log": LINES})
    rng, views = random.Random(seed), [site.view() for _ in range(5)]
    for view in views:
        edit_line(view, 0)
        write(view, {"B/b.txt": "mine\n"})
    theirs = {f"B/new/{number}": "" for number in range(99)}
    site.adopt({"B/log": LINES + "end\n", "B/b.txt": "theirs\n", **theirs})
    span = duration(lambda: site.update(views[0]))

    for view in views[1:]:
        run(site, ["view", "update", view], "", rng.uniform(0, 1.2 * span))
        collected = site.spawn("changeset", "collect", "--workspace", view, "--json").communicate()
        if b"cut short" not in collected[1]:
            assert kinds(json.loads(collected[0])).keys() == {"B/log", "B/b.txt"}
        site.update(view)

        assert files_under(view) == files_under(views[0])
        assert (view / "B" / "log").read_text() == (views[0] / "B" / "log").read_text()
        assert (view / "B" / "b.txt").read_text().splitlines()[1:4] == ["mine", "=======", "theirs"]
        assert site.git("status", "--porcelain", cwd=view) == " M B/b.txt\n M B/log"
    site.assert_sound()


@pytest.mark.parametrize("seed", SEEDS)
def test_the_key_survives_a_session_killed_at_any_moment(site, seed):
    rng, key, session = (
        random.Random(seed),
        (site.private / "key").read_bytes(),
        ["authority", "session"],
    )
    start, stop = (
        [*session, "start", "--control-stdin"],
        [*session, "stop", "--control-token-stdin"],
    )
    starting = duration(lambda: site.run(*start, stdin=CONTROL))
    stopping = duration(lambda: site.run(*stop, stdin=TOKEN))

    for _ in range(2):
        if run(site, start, CONTROL, rng.uniform(0, 2 * starting)):
            with ThreadPoolExecutor(1) as pool:
                pool.submit(run, site, stop, TOKEN)
                time.sleep(rng.uniform(0, starting + stopping))
                kill_session(site)
        kill_session(site)

        site.run(*session, "recover", "--recovery-secret-stdin", stdin=SECRET)
        assert (site.private / "key").read_bytes() == key
    site.assert_sound()
