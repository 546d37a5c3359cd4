"""What the first release stored opens whole. Never regenerate `format-1`: add a folder beside it.

It holds a ledger with every kind of entry, its throwaway key, that key sealed for recovery, the
mark, and a changeset that was still waiting.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.workspaces.driver import REF, SECRET, Site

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
    kinds = {entry["kind"] for entry in found["ledger"]["entries"]}
    assert kinds == {"bootstrap", "view", "apply", "adopt", "revoke"}
    statuses = [row["status"] for row in site.json("view", "list", "--all")]
    assert statuses == ["active", "revoked", "active"]
    site.run("authority", "repair-mirrors")
    site.apply(STORED / "changeset")
    assert (site.trusted("B/设计.md"), site.trusted("B/waiting.txt")) == ("你好", "waiting")
    site.assert_sound()


def test_the_recovery_seal_opens(site):
    shutil.copy(STORED / "recovery.json", site.private)

    site.run("authority", "session", "recover", "--recovery-secret-stdin", stdin=SECRET)

    assert (site.private / "key").read_bytes() == (STORED / "test-key").read_bytes()
    site.assert_sound()
