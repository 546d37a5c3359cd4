"""Extraction as capture runs it: with a store, a cursor and the pair judge."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from memlora.project import Project
from memlora.store import reading
from memlora.store.database import Store
from tests.corrections.desk import Desk, assistant, user
from training.dialogues import load_dialogues

START = datetime(2025, 3, 1, tzinfo=UTC)


@pytest.fixture(params=["lexical", "encoder"], autouse=True)
def tier(request, monkeypatch):
    if request.param == "encoder":
        monkeypatch.setenv("MEMLORA_MODELS", str(request.getfixturevalue("heads")))


@pytest.fixture
def desk(store, new_project):
    return Desk(store, new_project(init=False))


def conversation(seed):
    """Return a written project's turns, some of them behind a long run of progress talk."""
    chance = random.Random(seed)
    turns = []
    for session in chance.choice(load_dialogues()).sessions[:4]:
        for turn in session:
            if turn.message.role == "assistant" and chance.random() < 0.2:
                turns += [assistant("Let me read the next file.")] * chance.randrange(12)
            turns.append({"role": turn.message.role, "text": turn.message.text})
    return [
        turn | {"id": f"m{at}", "time": START + timedelta(seconds=at // 2)}
        for at, turn in enumerate(turns)
    ]


def everything(store):
    rows = store.db.execute("SELECT id, type, text, status, authority FROM memories ORDER BY id")
    return [tuple(row) for row in rows]


@pytest.mark.parametrize(
    ("tier", "seed"), [*(("lexical", seed) for seed in range(4)), ("encoder", 2)], indirect=["tier"]
)
def test_capture_in_steps_gives_the_memories_of_one_import(desk, seed):
    turns, chance = conversation(seed), random.Random(seed)
    done = 0
    while done < len(turns):
        step = chance.choice([1, 1, 2, 5])
        desk.client.say(turns[done : done + step], "session")
        desk.read("session")
        done += step

    root = desk.store.project.root
    with Store(Project(root, root, "other")) as other:
        Desk(other, desk.client).read("session")
        assert everything(desk.store) == everything(other) != []


@pytest.mark.parametrize(
    ("speaker", "echo"),
    [
        (assistant, "Here is what I know:\n\n{block}"),
        (assistant, "According to the project notes, uploads stop at 50 MB and Redis is banned."),
        (assistant, "The upload limit is 50 MB."),
        (user, "I see this in my context:\n{block}"),
    ],
)
def test_injected_notes_that_come_back_make_no_memory(desk, echo, speaker):
    desk.capture(user("Never use Redis in this project."), user("The upload limit is 50 MB."))
    before = desk.current()
    block = "\n".join(
        f"- [{m['id'][:6]}] {m['text']}" for m in reading.list_memories(desk.store.db)
    )

    desk.capture(user("what do you know?"), speaker(echo.format(block=block)))

    assert len(before) == 2
    assert sorted(desk.current()) == sorted(before)


def test_an_echo_does_not_revive_a_replaced_fact(desk):
    desk.capture(user("The upload limit is 50 MB."))
    old = desk.find("50 MB")
    desk.capture(
        user("Raise the upload limit to 200 MB."),
        user("what was the upload limit in your notes?"),
        assistant(f"- [{old[:6]}] The upload limit is 50 MB."),
        assistant("My notes say: the upload limit is 50 MB."),
    )

    assert desk.current() == ["Raise the upload limit to 200 MB."]


def test_remembering_and_forgetting_work_in_conversation(desk):
    desk.capture(user("We decided to use Redis for the cache."), assistant("Understood."))
    desk.capture(user("remember this: staging is wiped every Sunday"), assistant("Noted."))
    desk.capture(user("that's wrong, forget Redis"), assistant("Okay."))

    assert desk.current() == ["staging is wiped every Sunday"]
