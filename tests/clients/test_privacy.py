"""What must stay out of the store does, and what an earlier release let in is taken out."""

import os
import shutil
import time

import pytest

from memlora import ignored
from memlora.actions import drafts
from memlora.actions.reset import reset
from memlora.actions.sessions import forget_session
from memlora.actions.undo import undo
from memlora.conversation import Message
from memlora.queue import jobs
from memlora.store import backups, events, evidence
from memlora.store.database import Store
from memlora.store.recovery import recover
from memlora.tasks.sweep import find_transcripts, queue_import
from memlora.text.echoes import fingerprints, without_echoes
from tests.clients.talks import ClaudeTalk, CodexTalk, configure, each_client, prompts, sweep
from tests.corrections.desk import Desk, files_holding

HUSH, RULE = "Never mention the Zanzibar deal.", "Never use pickle."


@pytest.mark.parametrize(
    ("private", "reply", "stored"),
    [
        ("numbat-4.corp", "Host NUMBAT-4.corp is up.", "Host [REDACTED] is up."),
        ("I earn 185,000 a year", "So 185000 it is.", "So [REDACTED] it is."),
        (
            "we let Grace go on Monday",
            "I took Grace off the list.",
            "I took [REDACTED] off the list.",
        ),
        (
            "we will close the office soon",
            "As we will close the office soon, no.",
            "As [REDACTED], no.",
        ),
        ("我们下个月收购对手", "下个月收购之后再说", "[REDACTED]之后再说"),
        ("the build is late because of me", "The build is green.", "The build is green."),
        ("kubectl is all I know", "Run kubectl.", "Run kubectl."),
    ],
)
def test_private_words_are_known_whole_and_in_part(private, reply, stored):
    known = fingerprints(f"Try kubectl. <private>{private}</private>")

    assert without_echoes(reply, known) == stored


@each_client
def test_an_echo_is_stored_in_no_later_turn_or_fork(desk, talk):
    echo = "The staging host is numbat-4.corp and it answers on port 443."
    session = talk(desk).say("The host is <private>numbat-4.corp</private>.", echo).capture()
    session.say("Which host was it?", echo).capture()
    session.fork().say("And again?", echo).capture()

    assert desk.conversation().count("host is [REDACTED] and it answers") == 3
    assert files_holding("numbat") == set()


@each_client
@pytest.mark.parametrize("why", ignored.REASONS)
def test_a_session_off_the_record_comes_back_by_no_fork_or_move(desk, talk, why):
    session = talk(desk).say(HUSH)
    ignored.ignore_session(desk.store.project, session.session, why)

    session.fork().say(RULE).capture()
    session.path.rename(session.path.with_name("moved.jsonl"))
    sweep(desk, jobs.ALL_SESSIONS)

    assert desk.current() == [RULE]
    assert files_holding("Zanzibar") == set()


def lose(project):
    shutil.rmtree(project.path(backups.FOLDER))
    os.unlink(project.store_path)


@pytest.mark.parametrize("upheaval", [reset, recover, lose])
def test_a_forgotten_session_outlasts_the_store(desk, upheaval):
    session, project = ClaudeTalk(desk).say(HUSH).capture(), desk.store.project
    forget_session(desk.store, session.session)
    session.fork().say(RULE)
    desk.work()
    desk.store.close()

    upheaval(project)
    with Store(project) as store:
        queue_import(store, find_transcripts(store), after_reset=True)
        after = Desk(store, None)
        after.work()

        assert after.current() == [RULE]


def test_undoing_a_forgetting_reads_every_file_of_the_session(desk):
    session = CodexTalk(desk).say(HUSH).say("Oops.").capture()
    forget_session(desk.store, session.session)
    session.rewind(1).say(RULE).capture()
    assert desk.current() == []

    undo([desk.store])
    desk.work()

    assert desk.current() == [HUSH, RULE]


def date(path, seconds):
    os.utime(path, (seconds, seconds))


@each_client
@pytest.mark.parametrize("swept_while_off", [True, False])
def test_a_session_that_no_hook_saw_while_capture_was_off_stays_out(desk, talk, swept_while_off):
    start = time.time() + 1000  # Ahead, so that every sweep looks at these files.
    date(talk(desk).say(RULE).path, start)
    date(configure(desk, "capture = false"), start + 10)
    sweep(desk)
    date(talk(desk).say(HUSH).path, start + 20)
    if swept_while_off:
        sweep(desk)
    date(configure(desk, "capture = true"), start + 30)
    date(talk(desk).say("Never import pytz.").path, start + 40)

    sweep(desk)

    assert [text for text, _ in prompts(desk)] == [RULE, "Never import pytz."]


def test_secrets_that_were_stored_are_taken_out_of_every_file(desk):
    rule, bare = (
        "Always deploy with DB_PASSWORD_PROD=Walrus42x set.",
        "Always type Quince77z there.",
    )
    text = f"The password is:\n```\nQuince77z\n```\n{bare} {rule} {RULE}"
    with desk.store.transaction():
        evidence.add_message(desk.store.db, Message("m", "s", "user", text, 1), "claude", [])
        for at, quote in enumerate((bare, rule, RULE)):
            start = text.index(quote)
            place = {"source": "m", "quote_start": start, "quote_end": start + len(quote)}
            draft = drafts.Draft(f"{at}" * 16, "DECISION", quote, "user", at, "claude", **place)
            drafts.record(desk.store, draft)
    desk.work()
    assert len(files_holding("Walrus42x")) > 1

    sweep(desk)

    assert files_holding("Walrus42x", "Quince77z", "quince") == set()
    expected = [
        bare.replace("Quince77z", "[REDACTED]"),
        rule.replace("Walrus42x", "[REDACTED]"),
        RULE,
    ]
    assert desk.current() == expected
    stated = [events.about(desk.store.db, f"{at}" * 16, events.STATED)[0] for at in range(3)]
    quotes = [desk.conversation()[e.data["quote_start"] : e.data["quote_end"]] for e in stated]
    assert quotes == expected
    assert all(event.is_intact() for event in stated)


def test_a_store_without_secrets_keeps_its_backups(desk):
    ClaudeTalk(desk).say(RULE).capture()
    _, older = backups.backup_files(desk.store.project)
    older.write_bytes(b"")

    sweep(desk)

    assert older.exists()
