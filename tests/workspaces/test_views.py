import hashlib
import json

import pytest

from memlora.hooks import lane
from tests.workspaces.driver import FILES, Site, files_under, posix_only, view_id, write

LABEL = ".awbs-view.json"


def test_a_view_holds_the_named_paths_and_gits_rules_above_them(site):
    view = site.view("--read", "A, README.md", "--write", "./B/deep/", "--write", "new/x.txt")

    assert files_under(view) == {LABEL, ".gitignore", "README.md", "A/a.txt", "B/deep/c.txt"}
    found = site.json("view", "inspect", view_id(view))
    contract = found["contract"]
    assert found["catalogView"]["status"] == "active"
    assert contract["baseCommit"] == site.git("rev-parse", "HEAD")
    assert contract["readPaths"] == ["A", "README.md"]
    assert contract["writePaths"] == ["B/deep", "new/x.txt"]
    assert contract["ext"]["workspacePath"] == str(view)
    assert [(s["kind"], s["mode"], s["sha256"]) for s in contract["sources"]] == [
        ("directory", "read", None),
        ("file", "read", hashlib.sha256(b"hello\n").hexdigest()),
        ("directory", "write", None),
        ("missing", "write", None),
    ]


def test_a_view_copies_the_trusted_tree_not_head_or_the_working_tree(site):
    site.commit({"B/b.txt": "committed\n"})
    write(site.root, {"B/deep/c.txt": "dirty\n", "B/untracked": ""})

    view = site.view("--write", ".")

    assert {name: (view / name).read_text() for name in files_under(view) - {LABEL}} == FILES


def test_the_state_folder_stays_out_of_a_view_of_everything(site):
    site.commit({".awbs/config.json": "{}"})
    site.run("adopt")

    view = site.view("--write", ".")

    assert not (view / ".awbs").exists()
    assert site.collect(view)["changes"] == []


@pytest.mark.parametrize(
    ("flag", "paths", "said"),
    [
        ("--write", ["..", "../x", "B/../../x", "B\\..\\A"], "no `..`"),
        ("--write", ["/etc", "C:\\repo", "\\\\host\\share"], "absolute"),
        ("--write", [".git", ".GIT/hooks", "B/.git", ".git.", ".awbs", "./.awbs/x"], "reserved"),
        ("--read", [".git/config", ".awbs", LABEL], "reserved"),
        ("--read", ["nowhere"], "not in the trusted tree"),
        ("--write", ["b", "b/new.txt"], "is spelled B"),
        ("--write", ["README.md/x"], "not a folder"),
        ("--write", ["B/*.txt"], "pattern"),
        ("--write", [" , "], "needs paths"),
    ],
)
def test_a_bad_path_is_refused_and_leaves_nothing(site, tmp_path, flag, paths, said):
    for path in paths:
        assert said in site.refused("view", "create", "--out", tmp_path / "v", flag, path)
        assert not (tmp_path / "v").exists()


def test_out_must_be_free_and_outside_git_and_other_views(site, tmp_path):
    write(tmp_path, {"taken/mine.txt": "mine"})
    places = {
        tmp_path / "taken": "not an empty folder",
        tmp_path / "taken" / "mine.txt": "not an empty folder",
        site.root / ".git" / "v": "inside git's own folder",
        site.view() / "B" / "v": "inside the view",
    }
    for out, said in places.items():
        assert said in site.refused("view", "create", "--out", out, "--write", "B")
    assert files_under(tmp_path / "taken") == {"mine.txt"}


def test_out_may_be_empty_or_hold_the_draft_of_a_killed_attempt(site, tmp_path):
    write(tmp_path, {"v/.awbs-draft/B/half": ""})

    site.run("view", "create", "--out", tmp_path / "v", "--write", "B2")

    assert files_under(tmp_path / "v") == {LABEL, ".gitignore", "B2/d.txt"}


def test_a_failed_checkout_leaves_no_folder_and_no_entry(site, tmp_path):
    site.commit({".gitattributes": "*.txt filter=broken\n"})
    site.run("adopt")
    site.git("config", "filter.broken.smudge", "false")
    site.git("config", "filter.broken.required", "true")

    assert "failed" in site.refused("view", "create", "--out", tmp_path / "v", "--write", "B")
    assert not (tmp_path / "v").exists()


def test_a_view_may_lie_inside_the_project(site):
    site.run("view", "create", "--out", "views/one", "--write", "B")
    write(site.root, {"views/one/B/b.txt": "new\n"})

    manifest = site.json("changeset", "collect", cwd=site.root / "views" / "one" / "B")

    assert [change["path"] for change in manifest["changes"]] == ["B/b.txt"]
    assert site.json("db", "audit")["ok"]


def test_a_revoked_view_can_neither_collect_nor_apply(site):
    view = site.view()
    write(view, {"B/b.txt": "new\n"})
    changeset = site.collect(view)["changesetId"]

    assert site.json("view", "revoke", view)["catalogView"]["status"] == "revoked"

    assert "revoked" in site.refused("changeset", "collect", "--workspace", view)
    assert "revoked" in site.refused("changeset", "apply", changeset)
    site.run("view", "revoke", view_id(view))
    assert site.json("ledger", "verify")["entries"] == 3


def test_stash_clean_and_checkout_neither_unregister_a_view_nor_undo_a_revocation(site):
    kept, revoked = site.view(), site.view()
    site.git("stash", "-u")
    assert site.json("view", "inspect", view_id(kept))["catalogView"]["status"] == "active"
    assert site.collect(kept)["status"] == "valid"
    site.git("stash", "pop")

    site.git("add", "--force", ".awbs")
    site.git("commit", "-qm", "Track even the mirrors")
    site.run("view", "revoke", view_id(revoked))
    site.git("checkout", "--", ".awbs")
    site.git("clean", "-xfdq")

    assert "revoked" in site.refused("changeset", "collect", "--workspace", revoked)
    assert site.collect(kept)["status"] == "valid"


def test_the_label_grants_nothing(site):
    narrow, wide = site.view("--read", "A", "--write", "B"), site.view("--write", ".")
    label = json.loads((narrow / LABEL).read_bytes())
    write(narrow, {"A/a.txt": "mine\n", LABEL: json.dumps(label | {"writePaths": ["."]})})
    assert site.collect(narrow, code=1)["status"] == "invalid"

    for content, said in {
        json.dumps(label | {"viewId": view_id(wide)}): "was made at",
        json.dumps(label | {"viewId": "made-up"}): "has no view",
        "{": "Cannot parse",
        "{}": "incomplete",
    }.items():
        write(narrow, {LABEL: content})
        assert said in site.refused("changeset", "collect", "--workspace", narrow)


def test_the_list_shows_open_views_and_which_are_stale(site):
    old, revoked = site.view(), site.view()
    site.run("view", "revoke", revoked)
    site.commit({"A/a.txt": "new\n"})
    site.run("adopt")
    fresh = site.view()

    rows = site.json("view", "list")

    assert [(r["workspacePath"], r["stale"]) for r in rows] == [
        (str(old), True),
        (str(fresh), False),
    ]
    assert len(site.json("view", "list", "--all")) == 3
    assert f"{view_id(old)}  stale" in site.run("view", "list").stdout


@posix_only
def test_a_submodule_and_a_tracked_outward_symlink_are_no_changes(tmp_path):
    site = Site.create(tmp_path / "p", bootstrap=False)
    (site.root / "B" / "out").symlink_to("/usr/share")
    site.git("add", "B/out")
    site.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},B/lib")
    site.git("commit", "-qm", "Links")
    site.run("ledger", "bootstrap")

    view = site.view("--write", "B", "--read", "B/lib")
    write(view, {"B/b.txt": "new\n"})
    manifest = site.collect(view)

    assert [change["path"] for change in manifest["changes"]] == ["B/b.txt"]
    site.apply(manifest["changesetId"])
    assert {"B/lib", "B/out"} < site.trusted_paths()
    kinds = {row["path"]: row["kind"] for row in site.json("index", "query")}
    assert (kinds["B/lib"], kinds["B/out"]) == ("directory", "file")


@pytest.mark.parametrize("checked_out", [False, True])
def test_work_in_a_submodules_folder_is_a_violation(site, tmp_path, checked_out):
    library = Site.create(tmp_path / "library", {"lib.py": ""}, bootstrap=False)
    local = ("-c", "protocol.file.allow=always", "submodule", "-q")
    site.git(*local, "add", library.root, "B/lib")
    site.adopt({"B/b.txt": "uses lib\n"})
    view = site.view("--write", "B,.gitmodules")
    if checked_out:
        site.git(*local, "update", "--init", cwd=view)
    assert site.collect(view)["changes"] == []
    write(view, {"B/lib/patch.py": "work\n", "B/b.txt": "new\n"})

    manifest = site.collect(view, code=1)

    violations = {each["path"]: each["reason"] for each in manifest["violations"]}
    assert violations == {"B/lib/patch.py": "is inside a submodule"}
    assert "submodule" in lane.refusal(str(view), ["B/lib/patch.py"])


def test_a_new_write_path_is_made_if_typed_as_a_folder(site):
    view = site.view("--write", "made/deep/,open/name")

    assert (view / "made" / "deep").is_dir() and (view / "open").is_dir()
    assert not (view / "open" / "name").exists()
    assert site.collect(view)["changes"] == []


def test_a_write_path_that_git_ignores_is_pointed_out(site, tmp_path):
    site.commit({".gitignore": "out/\n*.log\n!keep.log\n"})
    site.run("adopt")
    wanted = "B,out,out/report.md,run.log,keep.log,:new"

    done = site.run("view", "create", "--out", tmp_path / "v", "--write", wanted, "--json")

    assert "git ignores out, out/report.md, run.log, so" in done.stderr
    assert json.loads(done.stdout)["writePaths"] == wanted.split(",")
    assert not site.run("view", "create", "--out", tmp_path / "w", "--write", "B,new").stderr
