"""Views edit the same files and apply in any order, beside a clone where git merges the same."""

import os
import random
import subprocess

import pytest

from tests.workspaces.driver import REF, Site, files_under, write

VIEWS = 4
SEEDS = range(40 if os.environ.get("MEMLORA_CHAOS") == "full" else 4)


def contents(folder):
    return {f"B/{name}": (folder / "B" / name).read_text() for name in files_under(folder / "B")}


def edit_at_random(rng, view, mark):
    """Every new line holds `mark`, by which it can be found again."""
    name, text = rng.choice(sorted(contents(view).items()))
    lines, action = text.splitlines(keepends=True), rng.random()
    at = rng.randrange(len(lines))
    if action < 0.8:
        lines[at : at + rng.randint(0, 2)] = [f"{mark} {rng.random()}\n"]
        write(view, {name: "".join(lines)})
    elif action < 0.9:
        write(view, {f"B/new{rng.randrange(2)}": f"{mark} {rng.random()}\n"})
    else:
        write(view, {name: None} | ({f"{name}-{mark}": text} if action < 0.96 else {}))


def commit_all(site, folder):
    site.git("add", "--all", cwd=folder)
    site.git("commit", "-q", "--allow-empty", "-m", "Work", cwd=folder)


def git_merges(site, oracle, view):
    """Return the tree that `git merge` makes of the view and the trusted state, if it can."""
    commit_all(site, view)
    site.git("fetch", "-q", site.root, REF, cwd=oracle)
    site.git("reset", "-q", "--hard", "FETCH_HEAD^2", cwd=oracle)
    pull = ["git", "pull", "-q", "--no-rebase", "--no-edit", view, "HEAD"]
    done = subprocess.run(pull, cwd=oracle, capture_output=True, text=True)
    assert not done.returncode or "CONFLICT" in done.stdout, done.stderr
    return None if done.returncode else site.git("rev-parse", "HEAD^{tree}", cwd=oracle)


def without_markers(text):
    return "".join(line for line in text.splitlines(keepends=True) if line[0] not in "<=>")


@pytest.mark.parametrize("seed", SEEDS)
def test_each_changeset_is_merged_as_git_would_or_refused_and_none_is_lost(tmp_path, seed):
    rng, oracle = random.Random(seed), tmp_path / "oracle"
    files = {f"B/{name}": "".join(f"{name} {n}\n" for n in range(14)) for name in "pqrs"}
    site = Site.create(tmp_path / "p", files | {"A/unseen": ""})
    site.git("clone", "-q", site.root, oracle)
    views = [site.view() for _ in range(VIEWS)]
    for number, view in enumerate(views):
        for _ in range(3):
            edit_at_random(rng, view, f"view{number}")

    for number, view in rng.sample(list(enumerate(views)), VIEWS):
        own = {
            x for text in contents(view).values() for x in text.splitlines() if f"view{number}" in x
        }
        expected, changeset = git_merges(site, oracle, view), site.collect(view)["changesetId"]
        if expected and rng.random() < 0.3:
            assert site.update(view)["conflicts"] == []
            site.apply(site.collect(view)["changesetId"])
        elif expected:
            site.apply(changeset, "--rebase")
        else:
            assert "conflicts" in site.refused("changeset", "apply", changeset, "--rebase")
            assert site.update(view)["conflicts"]
            site.collect(view, code=1)
            write(view, {name: without_markers(text) for name, text in contents(view).items()})
            site.apply(site.collect(view)["changesetId"])
        assert expected in (None, site.git("rev-parse", f"{REF}^{{tree}}"))
        assert own <= set(site.git("grep", "-h", "", REF).splitlines())

    assert "A/unseen" in site.trusted_paths()
    site.assert_sound()
    site.git("fsck", "--no-dangling")
