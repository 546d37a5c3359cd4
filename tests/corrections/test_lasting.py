"""What people do to memories outlasts everything that reads the transcripts again."""

import pytest

from memlora import kinds
from memlora.actions import explicit
from memlora.actions.sessions import forget_session
from memlora.actions.undo import undo
from memlora.store import history
from memlora.store.sessions import forgotten_sessions
from tests.corrections.desk import assistant, user

CACHE = "We decided to use Redis for the cache."
RULE = "Never use eval in the parser."
FIXED = "We decided to use Valkey for the cache."

UPHEAVALS = {
    "replay": lambda desk, session: desk.replay(),
    "replay --extract": lambda desk, session: desk.replay(extract=True),
    "import": lambda desk, session: desk.read_from_the_start(session),
    "fork": lambda desk, session: desk.fork(session),
}
every_upheaval = pytest.mark.parametrize("upheaval", UPHEAVALS.values(), ids=UPHEAVALS)


@pytest.fixture
def session(desk):
    return desk.capture(user(CACHE), assistant("Noted."), user(RULE), assistant("Noted."))


@every_upheaval
def test_a_correction_and_a_forgetting_last(desk, session, upheaval):
    cache = desk.find("Redis")
    desk.correct(cache, FIXED, kinds.SOFT)
    explicit.forget([desk.store], desk.find("eval"))

    upheaval(desk, session)

    assert desk.current() == [FIXED]
    assert (desk.find("Valkey"), desk.memory(cache)["type"]) == (cache, kinds.SOFT)


@every_upheaval
def test_an_undo_lasts(desk, session, upheaval):
    desk.correct(desk.find("Redis"), FIXED)
    explicit.forget([desk.store], desk.find("eval"))
    undo([desk.store])
    undo([desk.store])

    upheaval(desk, session)

    assert desk.current() == [CACHE, RULE]


@every_upheaval
def test_a_forgotten_session_stays_forgotten(desk, session, upheaval):
    ended = forget_session(desk.store, session)

    upheaval(desk, session)

    assert [memory["text"] for memory in ended] == [CACHE, RULE]
    assert desk.current() == []


def test_a_forgotten_session_is_not_captured_further_until_that_is_undone(desk, session):
    forget_session(desk.store, session)
    desk.capture(user("Never use pickle for messages."), session=session)
    assert "pickle" not in desk.conversation()
    assert forgotten_sessions(desk.store.db) == {session}

    undo([desk.store])
    desk.work()

    assert desk.current() == [CACHE, RULE, "Never use pickle for messages."]
    assert forgotten_sessions(desk.store.db) == set()


def test_what_was_also_said_elsewhere_stays_without_the_forgotten_evidence(desk, session):
    later = desk.capture(user(RULE))

    forget_session(desk.store, session)

    story = history.trace(desk.store.db, desk.memory(desk.find("eval")))
    assert [said["session"] for said in story["evidence"]] == [later]


def test_forgetting_a_session_revives_nothing_that_was_forgotten_or_corrected(desk, session):
    desk.capture(user(CACHE), assistant("Noted."), user(RULE))
    desk.correct(desk.find("Redis"), FIXED)
    explicit.forget([desk.store], desk.find("eval"))

    forget_session(desk.store, session)

    assert desk.current() == [FIXED]


def test_one_undo_takes_back_the_forgetting_of_what_many_sessions_said(desk, session):
    desk.capture(user(RULE))
    explicit.forget([desk.store], desk.find("eval"))

    undo([desk.store])

    assert desk.current() == [CACHE, RULE]


def test_the_assistant_cannot_bring_back_what_was_forgotten(desk, session):
    explicit.forget([desk.store], desk.find("Redis"))

    desk.capture(user("What did we pick?"), assistant(CACHE))

    assert desk.current() == [RULE]


def test_remember_this_in_conversation(desk):
    desk.capture(user("remember this: the staging database is wiped every Friday"))

    (memory,) = [desk.memory(desk.find("Friday"))]
    assert memory["text"].lower().startswith("the staging database is wiped")
    assert memory["authority"] == kinds.EXPLICIT


@pytest.mark.parametrize(
    "words", ["That's wrong, forget Redis.", "that's wrong, forget the Redis cache decision"]
)
def test_forget_that_in_conversation(desk, session, words):
    cache = desk.find("Redis")

    desk.capture(user(words), assistant("Forgotten."))

    assert desk.current() == [RULE]
    story = history.trace(desk.store.db, desk.memory(cache))
    assert [act["act"] for act in story["acts"]] == ["forgot it"]
