"""A view is a git repository of its own, which cannot move the project's refs."""

import subprocess

import pytest

from tests.workspaces.driver import FILES, LINES, Site, files_under, kinds, posix_only, write


@pytest.mark.parametrize("paths", ["B", "."])
def test_status_diff_and_commits_work_against_the_base(site, paths):
    view = site.view("--write", paths)
    given = files_under(view)
    assert site.git("status", "--porcelain", cwd=view) == ""
    assert site.git("rev-parse", "HEAD", cwd=view) == site.git("rev-parse", "HEAD")
    write(view, {"B/b.txt": "x\n", "B/new": ""})

    assert site.git("status", "--porcelain", cwd=view) == " M B/b.txt\n?? B/new"
    assert site.git("diff", cwd=view).endswith("-b\n+x")
    site.git("add", "--all", cwd=view)
    site.git("commit", "-qm", "Local", cwd=view)
    assert site.git("diff", "--name-only", "HEAD~", cwd=view) == "B/b.txt\nB/new"
    assert kinds(site.collect(view)) == {"B/b.txt": "modify", "B/new": "add"}
    site.git("reset", "-q", "--hard", "HEAD~", cwd=view)
    assert files_under(view) == given and site.collect(view)["changes"] == []


def test_nothing_done_in_a_view_moves_the_projects_refs(site):
    site.git("remote", "add", "origin", site.root)
    view = site.view()
    before = site.git("for-each-ref"), (site.root / ".git" / "config").read_bytes()
    write(view, {"B/b.txt": "x\n"})

    for command in (
        "stash",
        "stash pop",
        "commit -am Local",
        "switch -C main",
        "tag v1",
        "update-ref refs/awbs/trusted HEAD",
        "config user.name Agent",
        "gc --prune=now",
    ):
        site.git(*command.split(), cwd=view)

    assert subprocess.run(["git", "push", "origin", "main:x"], cwd=view).returncode
    assert (site.git("for-each-ref"), (site.root / ".git" / "config").read_bytes()) == before
    site.git("fsck")
    site.assert_sound()


@posix_only
def test_older_commits_bring_in_nothing_that_the_view_was_not_given(site):
    odd = "B/[a] *#! "
    site.adopt({f"{odd}/x": "1", "A/a.txt": "1"})
    site.adopt({f"{odd}/x": "2", "A/a.txt": "2", "B/a x#! /y": ""})
    view = site.view("--write", f"{odd}/x")
    given = files_under(view)

    site.git("switch", "-q", "--detach", "HEAD~", cwd=view)
    assert (view / odd / "x").read_text() == "1"
    site.git("switch", "-q", "-", cwd=view)

    assert files_under(view) == given and site.collect(view)["changes"] == []


def test_the_projects_identity_and_ignore_rules_carry_over(site):
    site.git("config", "user.name", 'Zoë "Z" O\\Neil')
    write(site.root, {".git/info/exclude": "*.local"})
    view = site.view()
    write(view, {"B/b.txt": "x\n", "B/x.local": "", "B/wanted.pyc": ""})

    site.git("add", "--force", "B/wanted.pyc", cwd=view)
    site.git("commit", "-qam", "Local", cwd=view)

    assert site.git("log", "-1", "--format=%an", cwd=view) == 'Zoë "Z" O\\Neil'
    assert site.git("status", "--porcelain", cwd=view) == ""
    assert kinds(site.collect(view)) == {"B/b.txt": "modify", "B/wanted.pyc": "add"}


def test_a_view_survives_git_clean_and_its_commits_survive_the_projects_gc(site):
    view = site.view()
    write(view, {"B/b.txt": "mine\n"})
    site.apply(site.changeset({"B/b.txt": "theirs\n"}))
    site.refused("changeset", "apply", site.collect(view)["changesetId"], "--rebase")
    site.git("commit", "-qam", "Local", cwd=view)

    site.git("gc", "-q", "--prune=now")
    site.git("clean", "-xfdq", cwd=view)

    site.git("fsck", cwd=view)
    assert kinds(site.collect(view)) == {"B/b.txt": "modify"}


@pytest.mark.parametrize("kind", ["sha256", "shallow"])
def test_other_kinds_of_repository(site, tmp_path, kind):
    other = Site(tmp_path / "other")
    if kind == "shallow":
        site.commit({"B/log": LINES})
        site.git("clone", "-q", "--depth=1", site.root.as_uri(), other.root)
    else:
        site.git("init", "-q", "--object-format=sha256", other.root)
        other.commit(FILES | {"B/log": LINES})
    other.run("init")
    other.run("ledger", "bootstrap")
    view = other.view()
    write(view, {"B/log": LINES + "last\n"})
    other.apply(other.changeset({"B/log": "first\n" + LINES}), "--check", "git log")

    other.update(view)

    assert other.git("rev-list", "--count", "HEAD", cwd=view) == "2"
    assert other.git("diff", "--numstat", cwd=view) == "1\t0\tB/log"
