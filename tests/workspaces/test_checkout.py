"""`land`, `adopt`, `db audit` and `db clean-rebuild`: the user's work is never lost."""

from pathlib import Path

import pytest

from tests.workspaces.driver import REF, posix_only, write


def test_land_fast_forwards_around_local_work(site):
    commit = site.apply(site.changeset({"B/b.txt": "new\n"}))["currentTrustedCommit"]
    write(site.root, {"A/a.txt": "staged\n", "README.md": "dirty\n"})
    site.git("add", "A")

    assert site.json("land")["status"] == "landed"

    assert site.git("rev-parse", "main") == commit
    assert site.git("status", "--porcelain", "-uno") == "M  A/a.txt\n M README.md"
    assert (site.root / "B" / "b.txt").read_text() == "new\n"
    assert "Ledger" not in site.git("log", "--format=%s")
    assert site.json("land")["status"] == "up-to-date"


@pytest.mark.parametrize("mine", ["B/b.txt", "B/new.txt", "B/local.env"])
def test_land_never_overwrites_edited_untracked_or_ignored_files(site, mine):
    site.apply(site.changeset(dict.fromkeys(["B/b.txt", "B/new.txt", "B/local.env"], "new\n")))
    site.git("config", "merge.autoStash", "true")
    write(site.root, {mine: "mine\n", ".git/info/exclude": "*.env\n"})
    head = site.git("rev-parse", "HEAD")

    assert f"local work in {mine}." in site.refused("land")
    assert (site.root / mine).read_text() == "mine\n"
    assert (site.git("rev-parse", "HEAD"), site.git("stash", "list")) == (head, "")


def test_land_needs_a_branch(site):
    site.git("switch", "-q", "--detach")

    assert "detached" in site.refused("land")


def test_adopt_trusts_the_users_commits(site):
    first, second = site.commit({"A/1": ""}), site.commit({"A/2": ""})

    assert site.json("adopt", "HEAD~")["currentTrustedCommit"] == first
    assert site.json("adopt")["currentTrustedCommit"] == second
    assert site.json("adopt", first)["status"] == "already-trusted"
    assert "not a commit" in site.refused("adopt", "--", "--all")
    assert site.json("ledger", "verify")["entries"] == 3


def test_adopt_merges_when_both_sides_moved(site):
    site.apply(site.changeset({"B/b.txt": "agent\n"}))
    site.commit({"A/a.txt": "user\n"})
    assert "awbs adopt" in site.refused("land")

    assert site.json("adopt")["status"] == "merged"
    site.run("land")

    assert (site.trusted("A/a.txt"), site.trusted("B/b.txt")) == ("user", "agent")
    assert site.json("db", "audit")["ok"]


def test_adopt_names_conflicts_and_its_advice_works(site):
    trusted = site.apply(site.changeset({"B/b.txt": "agent\n"}))["currentTrustedCommit"]
    site.commit({"B/b.txt": "user\n"})

    assert f"B/b.txt. Run `git merge {trusted[:12]}`" in site.refused("adopt")
    site.git("merge", "-q", "-X", "ours", "--no-edit", trusted)
    site.run("adopt")
    assert site.trusted("B/b.txt") == "user"


def test_adopt_refuses_unrelated_history_and_the_ledgers_own_commits(site):
    site.view()
    orphan = site.git("commit-tree", "HEAD^{tree}", "-m", "Orphan")

    assert "shares no history" in site.refused("adopt", orphan)
    assert "ledger" in site.refused("adopt", REF)


def amend_away(site, path):
    site.git("rm", "-q", path)
    site.git("commit", "-q", "--amend", "--no-edit")


@pytest.mark.parametrize("trace", ["reflog", "backup branch", "none"])
def test_adopt_refuses_an_amended_commit_by_name_and_follows_it_when_told(site, trace):
    leaked = site.adopt({"A/work": "", ".env": "KEY=1\n"})
    view = site.view("--write", ".")
    site.apply(site.changeset({"B/b.txt": "agent\n"}), "-m", "Not landed yet")
    if trace == "backup branch":
        site.git("branch", "backup")
    amend_away(site, ".env")
    if trace == "none":
        site.git("reflog", "expire", "--expire=all", "--all")

    assert f"{leaked[:7]} Work by hand" in site.refused("adopt")
    site.refused("land")
    assert site.json("adopt", "--rewritten")["status"] == "rewritten"
    assert site.entries()[-1]["dropped"] == [leaked]
    write(view, {"B/late": ""})
    site.apply(site.collect(view)["changesetId"], "--rebase", "-m", "From an older view")
    site.run("land")

    subjects = site.git("log", "--format=%s").splitlines()
    assert subjects == ["From an older view", "Not landed yet", "Work by hand", "Work by hand"]
    assert site.git("log", "--", ".env") == "" and site.trusted("B/b.txt") == "agent"
    site.update(view)
    assert not (view / ".env").exists()
    site.assert_sound()


def test_a_landed_changeset_may_be_amended_too(site):
    site.apply(site.changeset({"B/b.txt": "agent\n", "B/.env": ""}))
    site.run("land")
    amend_away(site, "B/.env")

    assert "rewritten" in site.refused("adopt")
    assert site.json("adopt", "--rewritten")["currentTrustedCommit"] == site.git("rev-parse", "@")


def test_a_commit_that_was_reset_away_comes_back_only_on_request(site):
    dropped = site.adopt({".env": ""})
    site.git("reset", "-q", "--hard", "HEAD~")

    assert f"`git merge {dropped[:12]}`" in site.refused("land")
    assert "`awbs adopt --rewritten HEAD`" in site.refused("adopt")
    site.run("adopt", "--rewritten", "main")
    assert site.json("land")["status"] == "up-to-date" and ".env" not in site.trusted_paths()


def test_a_changeset_that_does_not_fit_the_new_history_is_named_and_the_advice_works(site):
    site.adopt({"B/b.txt": "first\n"})
    applied = site.apply(site.changeset({"B/b.txt": "agent\n"}))["commit"]
    write(site.root, {"B/b.txt": "amended\n"})
    site.git("commit", "-qa", "--amend", "--no-edit")

    assert f"B/b.txt. Run `git cherry-pick {applied[:12]}`" in site.refused("adopt", "--rewritten")
    write(site.root, {"B/b.txt": "both\n"})
    site.git("commit", "-qa", "-C", applied)
    site.run("adopt", "--rewritten")
    assert site.trusted("B/b.txt") == "both"


def test_another_branch_is_no_rewrite(site):
    site.git("switch", "-qc", "feature")
    site.adopt({"A/feature": ""})
    site.git("switch", "-q", "main")
    site.commit({"A/main": ""})

    assert site.json("adopt")["status"] == "merged"
    assert site.json("land")["status"] == "landed"
    assert {"A/feature", "A/main"} < site.trusted_paths()


def test_audit_tells_behind_ahead_and_dirty_apart(site):
    def flags(report):
        names = ("headMatchesTrusted", "trustedIsAncestorOfHead", "workingTreeDirty", "authorityOk")
        return [report[name] for name in (*names, "externalCommits")]

    assert flags(site.json("db", "audit")) == [True, True, False, True, []]
    site.apply(site.changeset({"B/b.txt": "new\n"}))
    assert flags(site.json("db", "audit", code=1)) == [False, False, False, True, []]
    site.run("land")
    mine = site.commit({"A/a.txt": "mine\n"})
    write(site.root, {"notes": "", ".awbs/authority/ledger.mirror.jsonl": ""})
    assert flags(site.json("db", "audit", code=1)) == [False, True, True, False, [mine]]


@posix_only
def test_clean_rebuild_keeps_everything_somewhere(site, tmp_path):
    trusted = site.apply(site.changeset({"B/b.txt": "new\n"}))["currentTrustedCommit"]
    waiting = site.changeset({"B/waiting": ""})
    site.run("summary", "set", "A", "--text", "Notes")
    site.git("branch", "feature")
    site.git("config", "my.setting", "kept")
    site.git("worktree", "add", "-q", tmp_path / "linked")
    mine = site.commit({"A/mine.txt": "committed\n"})
    write(site.root, {"A/a.txt": "stashed\n"})
    site.git("stash", "-q")
    write(site.root, {"README.md": "dirty\n", "untracked": "", "ignored.pyc": ""})
    status = site.git("status", "--porcelain", "--ignored")

    done = site.json("db", "clean-rebuild")

    backup = Path(done["backupPath"])
    assert site.json("db", "backups", "list") == [str(backup)]
    assert site.git("status", "--porcelain", "--ignored", cwd=backup) == status
    assert site.git("rev-parse", "HEAD", cwd=backup) == mine
    assert done["trustedCommit"] == site.git("rev-parse", "HEAD") == trusted
    assert site.git("branch", "--show-current") == "main"
    assert site.git("rev-parse", done["keptBranch"]) == mine
    assert site.git("branch", "--list", "feature") and site.git("stash", "list")
    assert site.git("config", "my.setting") == "kept"
    assert not any((site.root / name).exists() for name in ("A/mine.txt", "ignored.pyc"))
    assert site.json("db", "audit")["ok"]
    assert site.json("summary", "get", "A")["summary"] == "Notes"
    assert site.apply(waiting, cwd=tmp_path / "linked")["status"] == "applied"
    site.assert_sound()


@posix_only
def test_clean_rebuild_puts_a_detached_head_on_a_branch(site):
    site.git("switch", "-q", "--detach")

    assert site.json("db", "clean-rebuild")["branch"] == site.git("branch", "--show-current") != ""


def test_clean_rebuild_refuses_a_linked_worktree_and_an_unfinished_merge(site, tmp_path):
    site.git("worktree", "add", "-q", tmp_path / "linked")
    assert "its own .git" in site.refused("db", "clean-rebuild", cwd=tmp_path / "linked")

    write(site.root, {".git/MERGE_HEAD": site.git("rev-parse", "HEAD")})
    assert "middle of a merge" in site.refused("db", "clean-rebuild")
    assert site.json("db", "backups", "list") == []
