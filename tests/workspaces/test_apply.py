import json
import os
import shutil

import pytest

from tests.workspaces.driver import REF, Site, posix_only, write


def test_apply_moves_only_the_trusted_state(site):
    changeset = site.changeset({"B/b.txt": "new\n"})
    write(site.root, {"B/b.txt": "staged\n"})
    site.git("add", "B/b.txt")
    write(site.root, {"B/b.txt": "dirty\n"})
    head, index = site.git("rev-parse", "HEAD"), (site.root / ".git" / "index").read_bytes()

    commit = site.apply(changeset, "-m", "Renew b")["currentTrustedCommit"]

    assert site.trusted("B/b.txt") == "new"
    assert site.git("rev-parse", f"{commit}^{{tree}}") == site.git("rev-parse", f"{REF}^{{tree}}")
    assert site.git("log", "-1", "--format=%P %an %s", commit) == f"{head} Dev Renew b"
    assert site.git("rev-parse", "HEAD") == head
    assert (site.root / ".git" / "index").read_bytes() == index
    assert (site.root / "B" / "b.txt").read_text() == "dirty\n"
    site.assert_sound()


def test_applying_twice_or_applying_nothing_changes_nothing(site):
    changeset, empty = site.changeset({"B/b.txt": "new\n"}), site.changeset({})
    first = site.apply(changeset, "--adapter", "same-path")
    ledger = site.git("rev-parse", REF)

    assert site.apply(changeset) == first | {"status": "already-applied", "applied": 0}
    assert "already applied" in site.run("changeset", "apply", changeset).stdout
    assert site.apply(empty)["status"] == "empty"
    assert site.git("rev-parse", REF) == ledger


def test_other_views_do_not_make_a_changeset_stale(site):
    changeset = site.changeset({"B/b.txt": "new\n"})
    site.run("view", "revoke", site.view())

    assert site.apply(changeset)["status"] == "applied"


def test_a_stale_changeset_needs_rebase(site):
    first, second = site.changeset({"B/b.txt": "1\n"}), site.changeset({"B/deep/c.txt": "2\n"})
    site.apply(first)

    assert "--rebase" in site.refused("changeset", "apply", second)
    site.apply(second, "--rebase")
    assert (site.trusted("B/b.txt"), site.trusted("B/deep/c.txt")) == ("1", "2")


@pytest.mark.parametrize(
    ("theirs", "ours", "conflict"),
    [
        ({"B/b.txt": "1"}, {"B/b.txt": "2"}, "B/b.txt"),
        ({"B/b.txt": None}, {"B/b.txt": "2"}, "B/b.txt"),
        ({"B/b.txt": "1"}, {"B/b.txt": None}, "B/b.txt"),
        ({"B/x": "1"}, {"B/x": "2"}, "B/x"),
        ({"B/x": "a file"}, {"B/x/y": "in a folder"}, "B/x/y"),
        ({"B/x/y": "in a folder"}, {"B/x": "a file"}, "B/x"),
    ],
)
def test_rebase_names_the_conflicts(site, theirs, ours, conflict):
    first, second = site.changeset(theirs), site.changeset(ours | {"B/free": ""})
    site.apply(first)

    assert f" in {conflict}. " in site.refused("changeset", "apply", second, "--rebase")


def test_a_view_can_go_on_after_its_changeset_was_applied(site):
    view = site.view()
    write(view, {"B/b.txt": "1\n", "B/scratch": "", "B/done": ""})
    site.apply(site.collect(view)["changesetId"])
    write(view, {"B/b.txt": "2\n", "B/scratch": None})

    manifest = site.collect(view)
    site.apply(manifest["changesetId"], "--rebase")

    assert [change["path"] for change in manifest["changes"]] == ["B/b.txt", "B/scratch"]
    assert site.trusted("B/b.txt") == "2"
    assert site.trusted_paths() & {"B/scratch", "B/done"} == {"B/done"}


def widen(folder):
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest["changes"][0]["path"] = "A/a.txt"
    write(folder, {"manifest.json": json.dumps(manifest), "files/A/a.txt": "new\n"})


@pytest.mark.parametrize(
    "tamper",
    [
        lambda folder: write(folder, {"files/B/b.txt": "other\n"}),
        lambda folder: write(folder, {"files/B/b.txt": None}),
        lambda folder: write(folder, {"diff.patch": ""}),
        lambda folder: write(folder, {"manifest.sig": None}),
        widen,
    ],
)
def test_an_edited_changeset_is_refused(site, tamper):
    changeset = site.changeset({"B/b.txt": "new\n"})
    tamper(site.folder_of(changeset))

    assert "was edited" in site.refused("changeset", "apply", changeset)
    assert "was edited" in site.refused("changeset", "inspect", changeset)
    assert [row["state"] for row in site.json("changeset", "list")] == ["edited"]


def test_a_changeset_may_be_moved_and_reformatted_but_not_taken_to_another_project(site, tmp_path):
    folder = shutil.move(site.folder_of(site.changeset({"B/b.txt": "new\n"})), tmp_path / "moved")
    text = json.dumps(json.loads((folder / "manifest.json").read_bytes()), indent=8, sort_keys=True)
    write(folder, {"manifest.json": "\ufeff" + text.replace("\n", "\r\n")})

    assert "another project" in Site.create(tmp_path / "q").refused("changeset", "apply", folder)
    assert "no changeset" in site.refused("changeset", "apply", "changeset_0")
    assert site.apply(folder)["status"] == "applied"


def test_of_two_concurrent_applies_one_is_stale_and_neither_is_lost(site):
    changesets = {name: site.changeset({name: "x\n"}) for name in ("B/one", "B/two")}

    running = {name: site.spawn("changeset", "apply", each) for name, each in changesets.items()}
    said = {name: process.communicate()[1] for name, process in running.items()}

    [winner] = [name for name, process in running.items() if process.returncode == 0]
    [loser] = changesets.keys() - {winner}
    assert b"stale" in said[loser]
    assert site.trusted_paths() & changesets.keys() == {winner}
    site.apply(changesets[loser], "--rebase")
    assert site.trusted_paths() > changesets.keys()


@posix_only
def test_chinese_names_big_files_and_commit_hooks_do_not_break_the_chain(site):
    for hook in ("pre-commit", "commit-msg", "reference-transaction", "post-index-change"):
        write(site.root, {f".git/hooks/{hook}": "#!/bin/sh\necho formatted > B/b.txt\nexit 1\n"})
        (site.root / ".git" / "hooks" / hook).chmod(0o755)
    big = os.urandom(2 * 2**20 + 1)

    site.apply(site.changeset({"B/设计 说明.md": "你好\n", "B/big.bin": big, "B/x.pyc": ""}))

    view = site.view()
    assert (view / "B" / "设计 说明.md").read_bytes() == "你好\n".encode()
    assert (view / "B" / "big.bin").read_bytes() == big
    assert "B/x.pyc" not in site.trusted_paths()
    assert (site.root / "B" / "b.txt").read_text() == (view / "B" / "b.txt").read_text() == "b\n"
    site.assert_sound()


@posix_only
def test_a_change_of_mode_alone_is_kept(site):
    view = site.view()
    (view / "B" / "b.txt").chmod(0o755)

    site.apply(site.collect(view)["changesetId"])

    assert site.git("ls-tree", REF, "B/b.txt").startswith("100755 ")


def test_a_retry_after_a_kill_just_past_the_commit_point_does_not_fork_history(site, tmp_path):
    changeset = site.changeset({"B/b.txt": "new\n"})
    mirrors, mark = site.root / ".awbs" / "authority", (site.private / "mark").read_bytes()
    shutil.copytree(mirrors, tmp_path / "mirrors")
    first = site.apply(changeset)
    shutil.rmtree(mirrors)
    shutil.copytree(tmp_path / "mirrors", mirrors)
    write(site.private, {"mark": mark})

    assert site.apply(changeset)["headEntryId"] == first["headEntryId"]
    site.assert_sound()


def test_a_lock_left_by_a_killed_git_does_not_block_the_retry(site):
    changeset = site.changeset({"B/b.txt": "new\n"})
    write(site.root, {f".git/{REF}.lock": ""})

    assert site.apply(changeset)["status"] == "applied"


def test_apply_needs_no_git_identity_and_ignores_the_callers_git_variables(site, home, monkeypatch):
    changeset = site.changeset({"B/b.txt": "new\n"})
    write(home, {".gitconfig": "[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n"})

    with monkeypatch.context() as hooked:
        hooked.setenv("GIT_DIR", str(home / "elsewhere"))
        hooked.setenv("GIT_INDEX_FILE", str(home / "index"))
        site.apply(changeset)

    assert site.trusted("B/b.txt") == "new"


def test_the_list_says_what_each_changeset_is_waiting_for(site):
    applied, stale = site.changeset({"B/1": ""}), site.changeset({"B/2": ""})
    site.apply(applied)
    ready, view = site.changeset({"B/3": ""}), site.view()
    write(view, {"stray": ""})
    invalid = site.collect(view, code=1)["changesetId"]

    states = [(row["changesetId"], row["state"]) for row in site.json("changeset", "list")]

    assert states == [(stale, "stale"), (ready, "ready"), (invalid, "invalid")]
    assert f"{applied}  applied" in site.run("changeset", "list", "--all").stdout
