import sqlite3

import pytest

from memlora.actions import explicit
from memlora.actions.purge import purge_memory, purge_session
from memlora.actions.reset import reset
from memlora.actions.sessions import forget_session
from memlora.actions.undo import undo
from memlora.errors import MemloraError
from memlora.store import reading
from memlora.store.database import Store
from memlora.sync import merging
from memlora.sync.remote import Remote
from tests.sync.clones import TEAMMATE, everything_on, git


def sync_all(*clones):
    for clone in (*clones, *clones):
        clone.sync()


def test_statements_made_apart_are_linked_and_the_link_leaves_at_once(clone):
    laptop, desktop, newcomer = clone(), clone(), clone()
    laptop.remember("Set port to 80")
    desktop.remember("Set port to 81")

    for each in (laptop, desktop, newcomer):
        each.sync()

    assert desktop.texts() == newcomer.texts() == ["Set port to 81"]
    assert laptop.sync().sent == []


def test_teammate_cannot_retire_your_memory(clone):
    you, teammate = clone(), clone(TEAMMATE)
    port, timeout = you.remember("Set port to 80"), you.remember("Set timeout to 5")
    rival = teammate.remember("Set port to 81")
    sync_all(you, teammate)
    explicit.forget([teammate.store], timeout)

    sync_all(teammate, you)

    assert you.texts() == ["Set port to 80", "Set port to 81", "Set timeout to 5"]
    assert reading.open_conflicts(you.store.db) == [(port, rival)]
    assert reading.find_memory(you.store.db, rival)["author"] == TEAMMATE


def test_no_conversation_leaves_nor_what_was_taken_back(clone, remote):
    laptop, desktop = clone(), clone()
    laptop.say("Set port to 80", "kept")
    laptop.say("Set colour to mauve", "regretted")
    forget_session(laptop.store, "regretted")
    laptop.say("Set shape to oblong", "erased")
    purge_session(laptop.store, "erased")
    laptop.remember("Set typo to xyzzy")
    undo([laptop.store])
    purge_memory(laptop.store, laptop.say("Set port to hushhush", "kept"))

    sync_all(laptop, desktop)

    published = everything_on(remote)
    assert "Set port to 80" in published
    for private in ("Between us", "mauve", "regretted", "oblong", "erased", "xyzzy", "hushhush"):
        assert private not in published
    assert "digest" not in published
    assert desktop.memories() == laptop.memories()


def test_forgetting_a_session_follows_it_and_can_be_undone(clone):
    laptop, desktop = clone(), clone()
    laptop.say("Set port to 80", "session")
    sync_all(laptop, desktop)

    forget_session(laptop.store, "session")
    sync_all(laptop, desktop)
    assert desktop.texts() == []

    undo([desktop.store])
    sync_all(desktop, laptop)
    assert laptop.texts() == ["Set port to 80"]


def test_purge_from_your_other_device_erases_here(clone, home):
    laptop, desktop = clone(), clone()
    memory = laptop.say("Set host to hushhush", "session")
    sync_all(laptop, desktop)

    purge_memory(desktop.store, memory)
    sync_all(desktop, laptop)

    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"Between us" in stored
    assert b"hushhush" not in stored


def test_sync_cut_short_is_made_good_by_the_next(clone, monkeypatch):
    laptop, desktop = clone(), clone()
    laptop.remember("Set port to 80")
    laptop.sync()
    desktop.remember("Set port to 81")

    def interrupt(*_):
        raise KeyboardInterrupt

    for owner, step in ((merging.drafts, "record_links"), (Remote, "append")):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(owner, step, interrupt)
            desktop.sync()
        assert desktop.texts() == ["Set port to 81"]
    sync_all(desktop, laptop)

    assert laptop.texts() == ["Set port to 81"]


def test_copied_store_shares_a_log_even_in_a_race(clone):
    original, copy = clone(), clone()
    original.store.db.backup(copy.store.db)
    copy.store.close()
    copy.store = Store(copy.project)
    original.remember("Set port to 80")
    copy.remember("Set timeout to 5")

    copy.sync(before_first_push=original.sync)
    original.sync()

    assert copy.store.device == original.store.device
    assert copy.texts() == original.texts() == ["Set port to 80", "Set timeout to 5"]


def test_restored_or_reset_store_gets_back_what_it_had_sent(clone):
    laptop, earlier = clone(), sqlite3.connect(":memory:")
    laptop.store.db.backup(earlier)
    laptop.remember("Set port to 80")
    laptop.sync()
    earlier.backup(laptop.store.db)
    earlier.close()
    laptop.remember("Set timeout to 5")
    laptop.sync()

    laptop.store.close()
    reset(laptop.project)
    laptop.store = Store(laptop.project)

    assert laptop.sync().sent == []
    assert laptop.texts() == ["Set port to 80", "Set timeout to 5"]


def test_log_deleted_from_the_remote_is_sent_again_without_what_was_purged(clone, remote):
    laptop = clone()
    laptop.remember("Set port to 80")
    secret = laptop.remember("Set host to hushhush")
    sync_all(laptop)
    purge_memory(laptop.store, secret)
    log = f"refs/memlora/logs/{laptop.store.device}"
    git(laptop.project.root, "push", "origin", "--delete", log)

    laptop.sync()

    assert "Set port to 80" in everything_on(remote)
    assert "hushhush" not in everything_on(remote)


def test_what_was_said_before_git_knew_you_leaves_as_yours(clone):
    laptop, desktop = clone(""), clone()
    laptop.remember("Set port to 80")
    with pytest.raises(MemloraError, match=r"user\.email"):
        laptop.sync()
    git(laptop.project.root, "config", "user.email", desktop.store.author)
    laptop.store.close()
    laptop.store = Store(laptop.project)

    sync_all(laptop, desktop)

    assert [memory["mine"] for memory in reading.list_memories(desktop.store.db)] == [True]
