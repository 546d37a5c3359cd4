"""Where a sync goes, and what it takes along."""

import json
from pathlib import Path

import pytest

from tests.support.local import bare_repository


@pytest.fixture
def remotes(local):
    for name in ("origin", "private"):
        local.git("remote", "add", name, bare_repository(local.home / f"{name}.git"))
    local.run("remember", "Use tabs.")


def sent(local, *options):
    return [each["text"] for each in local.json("sync", *options)["statements"]]


@pytest.mark.parametrize("by_an_earlier_release", [False, True])
def test_a_bare_sync_does_not_publish_what_went_to_a_private_remote(
    local, remotes, by_an_earlier_release
):
    local.run("sync", "private")
    local.run("sync", "private")
    if by_an_earlier_release:
        local.git("config", "--unset", "memlora.remote")

    assert local.run("sync", check=False).returncode == by_an_earlier_release
    assert local.git("ls-remote", "origin") == ""


def test_candidates_and_lines_of_files_never_leave(local, remotes):
    local.write("CLAUDE.md", "Never use lodash.")
    local.tell("Never import pytz.", "Done.", "the exporter felt sluggish yesterday")

    assert sorted(sent(local)) == ["Never import pytz.", "Use tabs."]


def test_sending_only_what_is_confirmed_is_remembered(local, remotes):
    local.tell("Never import pytz.")
    assert sent(local, "--send", "confirmed") == ["Use tabs."]
    assert sent(local) == []

    local.run("confirm", local.id_of("pytz"))
    assert sent(local) == ["Never import pytz."]


def test_a_terminal_is_asked_at_the_first_push_only(local, remotes, monkeypatch):
    monkeypatch.setattr(
        "click.testing._NamedTextIOWrapper.isatty", lambda self: True, raising=False
    )
    local.tell("Never import pytz.")

    assert "Sent 1 statement" in local.run("sync", stdin="y\n").stdout
    assert "?" not in local.run("sync").stdout


def test_a_scoped_memory_travels_as_a_kind_that_the_first_release_ignores(
    local, new_local, remotes
):
    (memory,) = local.json("remember", "Never use npm.", "--path", "web/**", "--topic", "install")
    local.run("sync")
    other = new_local("other")
    other.run("sync", local.home / "origin.git")

    assert memory in other.memories()
    (ref,) = other.git("for-each-ref", "--format=%(refname)", "refs/memlora").split()
    log = map(json.loads, other.git("show", f"{ref}:events.jsonl").splitlines()[1:])
    assert {event["text"]: event["kind"] for event in log}["Never use npm."] == "scoped"


def test_a_garbled_log_of_ones_own_is_left_for_a_new_one(local, new_local, remotes):
    local.run("sync")
    ref = local.git("ls-remote", "origin").split()[1]
    local.git("push", "-qf", "origin", f"HEAD:{ref}")

    assert ref in local.run("sync").stderr
    other = new_local("other")
    other.run("sync", Path(local.home, "origin.git"))
    assert other.texts() == ["Use tabs."]
