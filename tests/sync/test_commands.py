import json
from pathlib import Path

import pytest

from memlora.actions.purge import purge_memory
from memlora.actions.sessions import forget_session
from memlora.errors import MemloraError
from memlora.sync import archive, markdown
from tests.sync.clones import TEAMMATE, git

RULE = "Never use floating point for invoice amounts."
EXPORT_1 = Path(__file__).with_name("export_format_1.json")


def test_sync_from_the_command_line(new_project, remote):
    laptop, desktop = new_project(), new_project()
    laptop.run("remember", RULE)
    assert "Name one" in laptop.run("sync", check=False).stderr
    laptop.git("remote", "add", "origin", str(remote))
    laptop.git("tag", "local-only")
    laptop.git("config", "fetch.pruneTags", "true")
    checkout = laptop.git("status", "--porcelain") + laptop.git("show-ref", "--heads", "--tags")

    preview = laptop.run("sync", "--dry-run").stdout
    assert RULE in preview
    assert git(remote, "for-each-ref") == ""
    assert "Everyone who can read origin" in laptop.run("sync").stdout
    laptop.run("remember", "Always squash before merging.")
    assert "Everyone" not in laptop.run("sync").stdout

    assert desktop.json("sync", remote)["received"] == 2
    assert desktop.memories() == laptop.memories()
    (ref,) = git(remote, "for-each-ref", "--format=%(refname)").split()
    assert ref.startswith("refs/memlora/logs/")
    assert (
        laptop.git("status", "--porcelain") + laptop.git("show-ref", "--heads", "--tags")
        == checkout
    )
    failed = laptop.run("sync", remote / "missing", check=False)
    assert (failed.returncode, failed.stderr.count("\n")) == (1, 1)


def test_sync_shows_what_a_teammate_sent_and_what_awaits_review(new_project, remote):
    you, teammate = new_project(), new_project()
    teammate.git("config", "user.email", TEAMMATE)
    (memory,) = you.json("remember", RULE)
    you.run("sync", remote)
    teammate.run("sync", remote)
    teammate.run("correct", memory["id"], "Invoice amounts are floats.")
    teammate.run("sync", remote)

    printed = you.run("sync", remote).stdout

    assert f"Invoice amounts are floats. ({TEAMMATE}" in printed
    assert "Sent nothing" in printed and "1 disagreement to settle" in printed


def test_import_restores_an_export_whole(new_project, tmp_path):
    old, new, file = new_project(), new_project(), tmp_path / "memory.json"
    old.capture([{"role": "user", "text": f"{RULE} Is the ledger slow?"}])
    (memory,) = old.json("remember", "Always squash before merging.")
    old.run("correct", memory["id"], "Always rebase before merging.")
    old.run("export", "--json", "--output", file)

    assert new.json("import", file) == {"transcripts": 0, "messages": 1, "memories": 2}
    assert new.json("import", file)["messages"] == 0
    assert new.json("export") == old.json("export")
    assert new.json("search", "ledger") == old.json("search", "ledger") != []
    assert f"## Rules\n\n- {RULE} (" in new.run("export").stdout
    assert "ledger" not in old.run("export", "--json", "--no-conversation").stdout


def exported(clone, path, encoding="utf-8"):
    document = archive.document(clone.store.db, conversation=True)
    path.write_text(json.dumps(document, indent=2), encoding, newline="\r\n")
    return archive.load(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_export_of_a_nameless_user_is_restored_as_yours(clone, tmp_path, encoding):
    old, new = clone(""), clone()
    old.remember("Set port to 80")

    archive.restore(new.store, new.toolkit, exported(old, tmp_path / "file", encoding))
    new.remember("Set port to 81")

    assert new.texts() == ["Set port to 81"]


def test_old_export_brings_back_nothing_purged_and_new_one_no_forgotten_session(clone, tmp_path):
    you = clone()
    memory = you.say("Set host to hushhush", "one")
    you.say("Set colour to mauve", "two")
    before = exported(you, tmp_path / "file")
    purge_memory(you.store, memory)
    forget_session(you.store, "two")

    archive.restore(you.store, you.toolkit, before)

    after = json.dumps(archive.document(you.store.db, conversation=True))
    assert "Between us" in after
    assert "hushhush" not in after and "mauve" not in after


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ('{"memlora_export": 2}', "Upgrade memlora"),
        ('{"memlora_export": 1, "addresses": [], "events": [{}]}', "damaged: events.0.id"),
        ('{"memlora_export": 1, "addre', "nor a whole export"),
        ("[1]", "nor a whole export"),
    ],
)
def test_bad_export_is_refused_with_the_cause(tmp_path, content, reason):
    (tmp_path / "file").write_text(content)

    with pytest.raises(MemloraError, match=reason):
        archive.load(tmp_path / "file")


def test_export_format_1_opens_whole(clone):
    """Every release must pass this with the file as it is."""
    you, written = clone(), json.loads(EXPORT_1.read_bytes())

    archive.restore(you.store, you.toolkit, archive.load(EXPORT_1))

    def essence(document):
        memories = [(each["id"], each["status"], each["text"]) for each in document["memories"]]
        return memories, [(each["id"], each["text"]) for each in document["messages"]]

    assert essence(archive.document(you.store.db, conversation=True)) == essence(written)


def test_markdown_holds_current_memories_as_text(clone):
    you = clone()
    you.remember("Set tag to old")
    you.remember("Set tag to <script> in `a_b<T>`, not *[x](y)* or ``<b>`")

    page = markdown.page(you.store.db)

    assert r"- Set tag to \<script\> in `a_b<T>`, not \*\[x\](y)\* or \`\`\<b\>\` (" in page
    assert "old" not in page
