import hashlib
import json
import os
import shutil

import pytest

from tests.workspaces.driver import REF, Site, files_under, kinds, posix_only, write


def test_a_changeset_holds_a_manifest_a_patch_and_the_new_files(site):
    view = site.view()
    write(view, {"B/b.txt": "new\n", "B/new.bin": b"\0\xff", "B/deep/c.txt": None})

    manifest = site.collect(view)

    folder = site.folder_of(manifest["changesetId"])
    assert kinds(manifest) == {"B/b.txt": "modify", "B/new.bin": "add", "B/deep/c.txt": "delete"}
    assert manifest["summary"] == {"added": 1, "modified": 1, "deleted": 1, "violations": 0}
    assert manifest["changes"][0]["sha256"] == hashlib.sha256(b"new\n").hexdigest()
    assert (manifest["projectRoot"], manifest["workspacePath"]) == (str(site.root), str(view))
    assert files_under(folder / "files") == {"B/b.txt", "B/new.bin"}
    assert json.loads((folder / "manifest.json").read_bytes()) | {"memoryWarnings": []} == manifest
    assert site.json("changeset", "inspect", folder) == manifest
    assert "-b\n+new\n" in site.run("changeset", "inspect", manifest["changesetId"]).stdout
    assert site.git("status", "--porcelain", "-uall") == "?? .awbs/.gitignore\n?? .awbs/config.json"


def test_the_patch_has_relative_paths_and_git_applies_it(site):
    site.git("config", "diff.noprefix", "true")
    changeset = site.changeset({"B/b.txt": "new\n", "B/图.bin": b"\0\xff", "B/deep/c.txt": None})
    patch = site.folder_of(changeset) / "diff.patch"

    site.git("apply", "--index", patch)

    assert site.root.parent.name.encode() not in patch.read_bytes()
    site.apply(changeset)
    assert site.git("write-tree") == site.git("rev-parse", f"{REF}^{{tree}}")


@pytest.mark.parametrize(
    "stray",
    [
        {"A/a.txt": "read-only\n"},
        {"A/a.txt": None},
        {"B2/d.txt": "B does not cover B2\n"},
        {"B.txt": ""},
        {".gitignore": "*\n"},
        {".awbs/config.json": "{}"},
    ],
)
def test_a_change_outside_the_write_paths_makes_the_changeset_invalid(site, stray):
    view = site.view("--read", "A", "--write", "B")
    write(view, {"B/b.txt": "fine\n", **stray})

    manifest = site.collect(view, code=1)

    assert manifest["status"] == "invalid"
    assert [violation["path"] for violation in manifest["violations"]] == list(stray)
    assert next(iter(stray)) in site.refused("changeset", "apply", manifest["changesetId"])


def test_even_a_view_of_everything_cannot_write_state_or_nest_a_repository(site):
    view = site.view("--write", ".")
    write(view, {".awbs/config.json": "{}", "vendor/x": ""})
    site.git("init", "-q", cwd=view)
    site.git("init", "-q", cwd=view / "vendor")
    site.git("commit", "-q", "--allow-empty", "-m", "x", cwd=view / "vendor")

    manifest = site.collect(view, code=1)

    assert {each["path"]: each["reason"] for each in manifest["changes"]} == {
        ".awbs/config.json": "is reserved for git and the ledger",
        "vendor": "is a git repository of its own",
    }


def test_ignored_litter_is_left_out_but_a_tracked_ignored_file_is_not(site):
    site.commit({"B/kept.pyc": "old"})
    site.run("adopt")
    view = site.view("--read", "A", "--write", "B")
    write(view, {"A/x.pyc": "", "B/__pycache__/y.pyc": "", "B/kept.pyc": "new"})
    write(view, {".claude/settings.local.json": "{}"})

    manifest = site.collect(view)

    assert kinds(manifest) == {"B/kept.pyc": "modify"}
    site.apply(manifest["changesetId"])
    assert site.trusted("B/kept.pyc") == "new"


def test_line_ending_rules_apply_as_in_the_project(tmp_path):
    site = Site.create(
        tmp_path / "p", {".gitattributes": "* text eol=crlf\n", "B/a": "a\n", "B/b": "b\n"}
    )
    view = site.view()
    assert (view / "B" / "a").read_bytes() == b"a\r\n"
    write(view, {"B/b": "b\r\nc\r\n"})

    manifest = site.collect(view)

    assert kinds(manifest) == {"B/b": "modify"}
    site.apply(manifest["changesetId"])
    assert site.trusted("B/b") == "b\nc"


def test_an_edit_that_keeps_size_and_time_is_seen(site):
    view = site.view()
    file = view / "B" / "b.txt"
    before = file.stat()
    file.write_bytes(b"x\n")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    assert kinds(site.collect(view)) == {"B/b.txt": "modify"}


def test_collect_and_apply_survive_gc_and_the_loss_of_the_stat_cache(site):
    view, other = site.view(), site.view()
    write(other, {"B/b.txt": "other\n"})
    write(view, {"B/new.txt": "new\n"})
    changeset = site.collect(view)["changesetId"]
    site.git("gc", "-q", "--prune=now")
    shutil.rmtree(site.private / "views")

    site.apply(changeset)

    assert site.trusted("B/new.txt") == "new"
    assert kinds(site.collect(other)) == {"B/b.txt": "modify"}


@pytest.mark.parametrize("flags", [(), ("--workspace", "."), ("--workspace", "..")])
def test_collect_works_from_inside_the_view(site, flags):
    view = site.view()
    write(view, {"B/b.txt": "new\n"})

    manifest = site.json("changeset", "collect", *flags, cwd=view / "B")

    assert kinds(manifest) == {"B/b.txt": "modify"}
    assert site.folder_of(manifest["changesetId"]).is_dir()


def test_a_folder_that_is_no_view_is_refused(site):
    for folder in (".", "nowhere"):
        assert "is not a view" in site.refused("changeset", "collect", "--workspace", folder)


@posix_only
def test_a_symlink_may_not_leave_the_view(site):
    view = site.view("--read", "A", "--write", "B")
    inside = {"near": "deep/c.txt", "across": "../A/a.txt", "deep/up": ".."}
    leaving = {
        "absolute": "/etc/hostname",
        "absolute-inside": str(view / "B" / "b.txt"),
        "out": "../../elsewhere",
        "out-and-back": f"../../{view.name}/B/b.txt",
        "unseen": "../B2/d.txt",
        "git": "../.git/config",
        "through-a-link": "deep/up/../..",
    }
    for name, target in (inside | leaving).items():
        (view / "B" / name).symlink_to(target)

    manifest = site.collect(view, code=1)

    assert {each["path"] for each in manifest["violations"]} == {f"B/{name}" for name in leaving}
    assert not any(p.is_symlink() for p in site.folder_of(manifest["changesetId"]).rglob("*"))


@posix_only
def test_file_names_and_diffs_cannot_drive_the_terminal(site):
    view = site.view()
    write(view, {"\x1b[2Jname": "\x1b]0;title\x07\n"})

    collected = site.run("changeset", "collect", "--workspace", view, code=1)
    [row] = site.json("changeset", "list")
    shown = collected.output + site.run("changeset", "inspect", row["changesetId"]).output

    assert "[2Jname" in shown
    assert "\x1b" not in shown and "\x07" not in shown
