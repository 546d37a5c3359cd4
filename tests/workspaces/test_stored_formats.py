"""What the first release stored opens whole. Never regenerate `format-1`: add a folder beside it.

It holds a ledger with every kind of entry, its throwaway key, that key sealed for recovery, the
mark, and a changeset that was still waiting.
"""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

from memlora.workspaces.rules.chain import View
from tests.workspaces.driver import REF, SECRET, Site, kinds, write

STORED = Path(__file__).with_name("format-1")


@pytest.fixture
def site(tmp_path):
    made = Site(tmp_path / "project")
    made.git("clone", "-q", "-b", "main", STORED / "repository.bundle", made.root, cwd=tmp_path)
    made.git("fetch", "-q", "origin", f"{REF}:{REF}")
    assert not made.json("init")["keyCreated"]
    return made


def test_the_ledger_opens_whole_and_can_be_continued(site):
    shutil.copy(STORED / "test-key", site.private / "key")
    shutil.copy(STORED / "mark", site.private / "mark")
    expected = json.loads((STORED / "expected.json").read_bytes())

    found = site.json("ledger", "inspect")

    assert {name: found[name] for name in expected} == expected
    recorded = {entry["kind"] for entry in found["ledger"]["entries"]}
    assert recorded == {"bootstrap", "view", "apply", "adopt", "revoke"}
    statuses = [row["status"] for row in site.json("view", "list", "--all")]
    assert statuses == ["active", "revoked", "active"]
    site.run("authority", "repair-mirrors")
    site.apply(STORED / "changeset")
    assert (site.trusted("B/设计.md"), site.trusted("B/waiting.txt")) == ("你好", "waiting")
    site.assert_sound()


def test_a_view_of_that_release_collects_and_gains_git_by_an_update(site, tmp_path, monkeypatch):
    shutil.copy(STORED / "test-key", site.private / "key")
    contract = site.json("view", "inspect", site.json("view", "list")[-1]["viewId"])["contract"]
    # The sealed contract names the folder where the fixture was made.
    view = tmp_path / "view"
    monkeypatch.setattr(View, "folder", view)
    view.mkdir()
    paths = [".gitignore", *contract["readPaths"], *contract["writePaths"]]
    site.git("archive", "-o", tmp_path / "view.tar", contract["baseCommit"], *paths)
    with tarfile.open(tmp_path / "view.tar") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            write(view, {member.name: archive.extractfile(member).read()})
            (view / member.name).chmod(member.mode)
    label = contract | {"projectRoot": str(site.root), "workspacePath": str(view)}
    write(view, {".awbs-view.json": json.dumps(label), "B/new.txt": "new\n"})

    assert kinds(site.collect(view)) == {"B/new.txt": "add"}
    assert site.update(view)["status"] == "up-to-date"
    assert site.git("status", "--porcelain", cwd=view) == "?? B/new.txt"
    site.git("reset", "-q", "--hard", contract["baseCommit"])
    site.adopt({"B/theirs.txt": ""})
    assert site.update(view)["status"] == "updated"
    assert (view / "B" / "theirs.txt").exists()
    assert site.apply(site.collect(view)["changesetId"])["paths"] == ["B/new.txt"]
    assert site.json("ledger", "verify")["ok"]


def test_the_recovery_seal_opens(site):
    shutil.copy(STORED / "recovery.json", site.private)

    site.run("authority", "session", "recover", "--recovery-secret-stdin", stdin=SECRET)

    assert (site.private / "key").read_bytes() == (STORED / "test-key").read_bytes()
    site.assert_sound()
