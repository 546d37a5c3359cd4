"""After a purge, no byte of memlora's home holds the words, and nothing brings them back."""

import shutil
import sqlite3
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlora import diagnostics, kinds
from memlora.actions import drafts
from memlora.actions.drafts import Draft
from memlora.actions.purge import finish_purges, purge_memory, purge_session
from memlora.actions.undo import undo
from memlora.errors import MemloraError
from memlora.store import backups, events
from memlora.store.database import Store
from memlora.store.notes import Notes
from memlora.store.tombstones import BLANK, Tombstones, tombstone
from tests.corrections.desk import TEAMMATE, Desk, assistant, files_holding, state, user

SECRET = "Never mention the Quokkaville takeover in commits."
WORDS = ("quokkavill", "takeover")
RULE = "Never use eval in the parser."
TURNS = (
    user(f"Hello there. {SECRET} {RULE}"),
    assistant("Understood. I will keep **Quokkaville** out of the history. The tests pass."),
)


@pytest.fixture
def session(desk):
    return desk.capture(*TURNS)


@pytest.fixture
def secret(desk, session):
    assert files_holding(*WORDS) >= {("events.jsonl", WORDS[0])}
    return desk.find("takeover")


def test_the_words_leave_every_file_and_the_rest_stays(desk, store, secret):
    project = store.project
    desk.correct(secret, "Never mention the Quokkaville buyout.")
    desk.correct(secret, "Never mention Zebulon.")
    undo([store])
    desk.capture(user(f"Is this clear?\n\n> {SECRET.upper()}"), assistant("It is clear."))
    for folder in (project.folder, Path(project.folder).parents[1]):
        diagnostics.warn(str(folder), "capture job", ValueError(SECRET))
    store.db.execute("UPDATE jobs SET error = ?", (SECRET,))
    Notes(project, "one").log("denied", memories=[secret], reason=SECRET)
    Path(project.path("damaged")).mkdir()
    shutil.copy(project.store_path + "-wal", project.path("damaged", "store-1.db"))

    purge_memory(store, secret)

    assert files_holding(*WORDS, "buyout", "zebulon") == set()
    assert desk.current() == [RULE]
    for kept in ("Hello there.", RULE, "Understood.", "The tests pass.", "Is this clear?"):
        assert kept in desk.conversation()
    assert store.db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"


RETURNS = {
    "replay --extract": lambda desk, session: desk.replay(extract=True),
    "import": lambda desk, session: desk.read_from_the_start(session),
    "fork": lambda desk, session: desk.fork(session),
    "rewritten transcript": lambda desk, session: desk.capture(*TURNS),
}


@pytest.mark.parametrize("way_back", RETURNS.values(), ids=RETURNS)
def test_the_words_do_not_return(desk, session, secret, way_back):
    purge_memory(desk.store, secret)

    way_back(desk, session)

    assert files_holding(*WORDS) == set()
    assert desk.current() == [RULE]


def test_the_words_do_not_return_when_the_store_is_lost(desk, session, secret):
    project = desk.store.project
    purge_memory(desk.store, secret)
    desk.store.close()
    for path in Path(project.folder).glob("store.db*"):
        path.unlink()

    with Store(project) as store:
        anew = Desk(store, desk.client)
        anew.read(session)

        assert files_holding(*WORDS) == set()
        assert anew.current() == [RULE]


@pytest.mark.parametrize("step", ["_erase_records", "erase_files", "notes.drop_entries_on"])
@pytest.mark.parametrize("finisher", ["rerun", "worker"])
def test_an_interrupted_purge_is_finished(desk, secret, monkeypatch, step, finisher):
    def interrupt(*given):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(f"memlora.actions.purge.{step}", interrupt)
        purge_memory(desk.store, secret)
    assert desk.current() == [RULE]

    purge_memory(desk.store, secret) if finisher == "rerun" else desk.work()

    assert files_holding(*WORDS) == set()


def test_a_reader_that_keeps_the_words_on_disk_is_reported(desk, store, secret):
    reader = sqlite3.connect(store.project.store_path, isolation_level=None)
    reader.execute("BEGIN")
    reader.execute("SELECT * FROM events").fetchall()
    store.db.execute("PRAGMA busy_timeout = 1")

    with pytest.raises(MemloraError, match="still on disk"):
        purge_memory(store, secret)

    reader.close()
    purge_memory(store, secret)
    assert files_holding(*WORDS) == set()


def test_another_memory_that_repeats_the_words_goes_too(desk, store, secret):
    repeat = state(store, f"Legal said: {SECRET} Ask them first.")

    assert {row["id"] for row in purge_memory(store, secret)} >= {secret, repeat}
    assert files_holding(*WORDS) == set()


def test_a_memory_that_only_once_held_the_words_keeps_its_new_ones(desk, store, secret):
    repeat = state(store, f"Legal said: {SECRET} Ask them first.")
    desk.correct(repeat, "Ask legal first.")

    purge_memory(store, secret)

    assert desk.current() == [RULE, "Ask legal first."]
    assert files_holding(*WORDS) == set()


def test_a_short_memory_takes_nothing_else_with_it(desk, store):
    desk.capture(user("Never use Redis for sessions."))
    short = state(store, "Use Redis.")

    purge_memory(store, short)

    assert desk.current() == [desk.conversation()] == ["Never use Redis for sessions."]


def test_what_a_purged_memory_replaced_stays_replaced(desk, store):
    purge_memory(store, state(store, SECRET, replaces=state(store, "Announce every deal.")))

    assert desk.current() == []


def test_a_wording_that_joins_two_messages_leaves_both(desk, store):
    question, answer = "Who is the buyer that we keep quiet about?", "Quokkaville, of course."
    session = desk.capture(assistant(question), user(answer, id="answer"), assistant("Very well."))
    joined = Draft("ab" * 8, kinds.DECISION, f"{question} {answer}", kinds.USER, 1, "claude")
    with store.transaction():
        drafts.record(store, replace(joined, session=session, source="answer", quote_end=11))

    purge_memory(store, joined.id)

    assert files_holding("quokkavill", "buyer") == set()
    assert "Very well." in desk.conversation()


def test_a_code_leaves_other_conversations_too(desk):
    desk.capture(user("Could you ping vault-7731.internal? Then run the tests."))
    memory = desk.remember("The payroll host is vault-7731.internal.")

    purge_memory(desk.store, memory)

    assert files_holding("vault", "payroll") == set()
    assert "Then run the tests." in desk.conversation()


def test_text_without_spaces(desk):
    desk.capture(user("你好。请注意不要提到海豚并购计划，谢谢。"))

    purge_memory(desk.store, desk.remember("不要提到海豚并购计划"))

    assert files_holding("海豚", "并购") == set()


def test_you_can_remember_the_words_again(desk, store, secret):
    purge_memory(store, secret)

    desk.remember(SECRET)
    purge_memory(store, state(store, "Something else entirely."))

    assert desk.current() == [RULE, SECRET]


def test_a_purge_cannot_be_undone_or_restored(desk, store, secret):
    desk.remember("Prefer small commits.")
    purge_memory(store, secret)

    with pytest.raises(MemloraError, match="cannot be undone"):
        undo([store])
    with pytest.raises(MemloraError, match="was purged"):
        desk.correct(secret, kind=kinds.SOFT)
    assert desk.current() == [RULE, "Prefer small commits."]


def test_a_purge_from_your_other_device_erases_the_evidence_here(desk, store, secret):
    desk.receive(events.PURGED, secret, author=store.author)

    finish_purges(store.project)

    assert files_holding(*WORDS) == set()


def test_a_teammates_purge_erases_only_their_own_words(desk, store, secret):
    (stated,) = events.about(store.db, secret, events.STATED)
    theirs = stated.data | {"source": "", "session": ""}
    desk.receive(events.STATED, "ab" * 8, theirs, "Ask Zebulon before each release.")
    desk.receive(events.PURGED, "ab" * 8)
    desk.receive(events.PURGED, secret, {"digests": [tombstone(SECRET)]})

    finish_purges(store.project)

    assert files_holding("zebulon") == set()
    assert desk.memory(secret)["disputed_by"] == TEAMMATE
    assert SECRET in desk.current() and SECRET in desk.conversation()


def test_purging_a_session_erases_all_of_it_and_no_other(desk, store, session):
    desk.capture(user(RULE), assistant("Noted."))

    purge_session(store, session)
    desk.fork(session)
    desk.replay(extract=True)

    assert files_holding(*WORDS, "hello", "understood") == set()
    assert desk.current() == [RULE]
    with pytest.raises(MemloraError, match="cannot be undone"):
        undo([store])


def test_purging_a_session_that_left_no_memory(desk):
    purge_session(desk.store, desk.capture(user("How is Quokkaville?")))

    assert files_holding("quokkavill") == set()


def test_backups_still_restore_everything_else(desk, store, secret, tmp_path):
    purge_memory(store, secret)

    with Store(store.project, str(tmp_path / "new.db")) as new:
        backups.restore(new)
        assert Desk(new, desk.client).current() == [RULE]


@given(
    st.lists(st.from_regex(r"[a-z]{2,8}", fullmatch=True), min_size=4, max_size=12),
    st.sampled_from([" ", "\r\n", "** *", ", "]),
)
def test_a_tombstone_knows_its_words_however_they_are_typed(words, gap):
    typed = gap.join(words).upper()

    erased = Tombstones([tombstone(" ".join(words))]).erase(f"1 {typed} 2")

    assert erased == f"1 {BLANK * len(typed)} 2"
