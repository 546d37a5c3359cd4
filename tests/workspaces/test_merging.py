"""`apply --rebase` merges lines, and `view update` brings a view along without losing work."""

import os
import shutil

import pytest

from memlora.workspaces import update, views
from tests.workspaces.driver import (
    CONTROL,
    LINES,
    REF,
    TOKEN,
    files_under,
    kinds,
    posix_only,
    view_id,
    write,
)


@pytest.fixture
def site(site):
    site.adopt({"B/log": LINES, "B/logo": b"\0old"})
    return site


def everything_in(view):
    return {name: (view / name).read_bytes() for name in files_under(view)}


def test_edits_at_opposite_ends_merge_and_the_ledger_says_so(site):
    view = site.view()
    write(view, {"B/log": LINES + "last\n", "B/b.txt": "mine\n"})
    second = site.collect(view)["changesetId"]
    site.apply(site.changeset({"B/log": "first\n" + LINES}))
    assert "also in B/log. Apply it with --rebase" in site.refused("changeset", "apply", second)

    done = site.apply(second, "--rebase")

    assert site.trusted("B/log") == f"first\n{LINES}last"
    assert done["merged"] == site.entries()[-1]["merged"] == ["B/log"]
    assert "merged" not in site.entries()[-2]
    assert f"{second} (merged)" in site.run("ledger", "inspect").stdout
    assert site.git("rev-parse", f"{REF}^2") == done["commit"]
    assert site.git("rev-list", "--merges", done["commit"]) == ""

    site.git("gc", "-q", "--prune=now")
    write(view, {"B/log": LINES + "last\nlater\n"})
    site.apply(site.collect(view)["changesetId"], "--rebase")
    assert site.trusted("B/log") == f"first\n{LINES}last\nlater"
    site.assert_sound()


def test_the_same_change_twice_makes_no_empty_commit(site):
    first, second = (site.changeset({"B/b.txt": "same\n"}) for _ in range(2))

    assert site.apply(first)["commit"] == site.apply(second, "--rebase")["commit"]


def test_the_projects_merge_attributes_count(site):
    site.adopt({".gitattributes": "log merge=union\n"})
    first, second = (site.changeset({"B/log": f"{LINES}{word}\n"}) for word in ("one", "two"))
    site.apply(first)

    site.apply(second, "--rebase")

    assert site.trusted("B/log") == f"{LINES}one\ntwo"


def test_an_edit_follows_a_rename_only_within_the_write_paths(site):
    view, wide = site.view(), site.changeset({"B/log": LINES + "wide\n"}, "--write", "A,B")
    write(view, {"B/log": "narrow\n" + LINES})
    narrow = site.collect(view)["changesetId"]
    site.git("mv", "B/log", "A/log")
    site.adopt({"A/a.txt": "moved\n"})

    assert "its write paths, in A/log" in site.refused("changeset", "apply", narrow, "--rebase")
    assert site.apply(wide, "--rebase")["merged"] == ["A/log", "B/log"]
    assert site.trusted("A/log") == LINES + "wide"
    assert site.update(view)["conflicts"] == ["B/log"]
    assert "narrow\n" + LINES in (view / "B" / "log").read_text()


def test_a_conflict_is_marked_by_update_and_invalid_until_resolved(site):
    view = site.view("--read", "A", "--write", "B")
    write(view, {"B/b.txt": "mine\n", "B/log": LINES + "last\n"})
    site.git("commit", "-qam", "Local work", cwd=view)
    write(view, {"B/new": "uncommitted\n", "B/x.pyc": "litter"})
    changeset = site.collect(view)["changesetId"]
    theirs = {"B/b.txt": "theirs\n", "B/log": "first\n" + LINES, "B/deep/c.txt": None}
    base = site.adopt(theirs | {"A/a.txt": "fresh\n", "B2/unseen": ""})
    assert "`awbs view update '" in site.refused("changeset", "apply", changeset, "--rebase")

    done = site.json("view", "update", cwd=view / "B")

    name, files = view_id(view)[:8], everything_in(view)
    marked = f"<<<<<<< view-{name}\nmine\n=======\ntheirs\n>>>>>>> trusted-{name}\n"
    assert (done["status"], done["conflicts"]) == ("conflicts", ["B/b.txt"])
    assert files["B/b.txt"].decode() == marked
    assert files["B/log"].decode() == f"first\n{LINES}last\n"
    assert (files["A/a.txt"], files["B/x.pyc"]) == (b"fresh\n", b"litter")
    assert not (view / "B" / "deep").exists() and not (view / "B2").exists()
    assert site.git("rev-parse", "HEAD", cwd=view) == done["baseCommit"] == base
    assert site.git("status", "--porcelain", cwd=view) == " M B/b.txt\n M B/log\n?? B/new"
    assert site.git("log", "-1", "--format=%s", done["keptBranch"] + "^", cwd=view) == "Local work"
    assert site.git("show", done["keptBranch"] + ":B/new", cwd=view) == "uncommitted"

    for left in ({}, {"B/b.txt": marked.partition("\n")[2]}, {"B/b.txt": "", "B/moved": marked}):
        write(view, left)
        [violation] = site.collect(view, code=1)["violations"]
        assert violation["reason"] == "still holds conflict markers"
    about_markers = "<<<<<<< HEAD\n=======\n>>>>>>> main\n"
    write(view, {"B/b.txt": "both\n", "B/moved": about_markers})
    assert site.apply(site.collect(view)["changesetId"])["merged"] == []
    assert (site.trusted("B/b.txt"), site.trusted("B/new")) == ("both", "uncommitted")
    site.assert_sound()


@pytest.mark.parametrize(
    ("ours", "theirs", "conflict"),
    [
        ({"B/b.txt": "mine\n"}, {"B/b.txt": None}, "B/b.txt"),
        ({"B/b.txt": None}, {"B/b.txt": "theirs\n"}, "B/b.txt"),
        ({"B/x": "mine\r\n"}, {"B/x": "theirs\r\n"}, "B/x"),
        ({"B/logo": "\0mine"}, {"B/logo": "\0theirs"}, "B/logo"),
        ({"B/logo": "\0mine"}, {"B/logo": None}, "B/logo"),
        ({"B/logo": None}, {"B/logo": "\0theirs"}, "B/logo"),
        ({"B/x": "mine"}, {"B/x/y": "theirs"}, "B/x"),
        ({"B/x/y": "mine"}, {"B/x": "theirs"}, "B/x"),
    ],
)
def test_every_kind_of_conflict_keeps_both_sides_and_cannot_slip_in(site, ours, theirs, conflict):
    view = site.view()
    write(view, ours)
    site.apply(site.changeset(theirs))

    assert site.update(view)["conflicts"] == [conflict]

    kept = b"".join(everything_in(view).values())
    assert all(text.encode() in kept for text in [*ours.values(), *theirs.values()] if text)
    [violation] = site.collect(view, code=1)["violations"]
    site.apply(site.changeset({"B/more": ""}))
    assert "not resolved" in site.refused("view", "update", view)
    write(view, {violation["path"]: None})
    assert site.update(view)["status"] == "updated"
    assert site.collect(view)["status"] == "valid"


def test_update_keeps_strays_and_what_is_newly_ignored_and_overwrites_no_ignored_file(site):
    view = site.view()
    write(view, {"B/out.log": "work", "B/x.pyc": "mine", "stray": "oops"})
    site.adopt({".gitignore": "*.pyc\n*.log\n", "B/x.pyc": "theirs"})
    before = everything_in(view)

    assert "overwrite B/x.pyc" in site.refused("view", "update", view)
    assert everything_in(view) == before
    write(view, {"B/x.pyc": None})
    site.update(view)
    assert kinds(site.collect(view, code=1)) == {"B/out.log": "add", "stray": "add"}
    assert site.update(view)["status"] == "up-to-date"


def test_a_changeset_from_before_an_update_is_stale_and_still_merges(site):
    view = site.view()
    write(view, {"B/log": LINES + "last\n"})
    early = site.collect(view)["changesetId"]
    site.apply(site.changeset({"B/log": "first\n" + LINES}))
    site.update(view)

    assert [row["state"] for row in site.json("changeset", "list")] == ["stale"]
    site.refused("changeset", "apply", early)
    site.apply(early, "--rebase")
    site.update(view)
    assert site.collect(view)["changes"] == []
    assert site.trusted("B/log") == f"first\n{LINES}last"


def test_a_revoked_or_missing_view_is_not_updated(site):
    revoked, gone = site.view(), site.view()
    name = view_id(gone)
    site.run("view", "revoke", revoked)
    shutil.rmtree(gone)

    assert "revoked" in site.refused("view", "update", revoked)
    assert "no longer at" in site.refused("view", "update", name)


@pytest.mark.parametrize(
    ("module", "step", "calls"),
    [(update, "_remove", 0), (update, "_put", 0), (update, "_put", 2), (views, "write_label", 0)],
)
def test_an_update_cut_short_is_finished_with_the_edits_since(
    site, monkeypatch, module, step, calls
):
    view = site.view()
    write(view, {"B/log": LINES + "last\n", "B/b.txt": "mine\n"})
    site.adopt({"B/log": "first\n" + LINES, "B/b.txt": "theirs\n", "B/logo": None, "B/a": ""})
    steps = iter([getattr(module, step)] * calls + [lambda *_: os.close(-1)])
    with monkeypatch.context() as failing:
        failing.setattr(module, step, lambda *given: next(steps)(*given))
        site.run("view", "update", view, code=1)

    assert "cut short" in site.refused("changeset", "collect", "--workspace", view)
    write(view, {"B/log": (view / "B" / "log").read_text().replace("line 9", "since")})
    assert site.update(view)["conflicts"] == ["B/b.txt"]

    assert (view / "B" / "log").read_text() == f"first\n{LINES}last\n".replace("line 9", "since")
    assert (view / "B" / "b.txt").read_text().count("=======") == 1
    assert kinds(site.collect(view, code=1)) == {"B/b.txt": "modify", "B/log": "modify"}


@posix_only
def test_during_a_session_updates_and_checks_need_the_token(site, tmp_path):
    view = site.view()
    write(view, {"B/b.txt": "new\n"})
    changeset, ran = site.collect(view)["changesetId"], tmp_path / "ran"
    site.adopt({"B/more": ""})
    apply = ("changeset", "apply", changeset, "--rebase", "--check", f"touch '{ran}'")
    site.run("authority", "session", "start", "--control-stdin", stdin=CONTROL)
    try:
        for command in (("view", "update", view), apply):
            assert "token" in site.refused(*command) and not ran.exists()
            site.run(*command, "--control-token-stdin", stdin=TOKEN)
    finally:
        site.run("authority", "session", "stop", "--control-token-stdin", stdin=TOKEN)

    assert ran.exists() and [entry["kind"] for entry in site.entries()[-2:]] == ["update", "apply"]
