import random
import uuid
from pathlib import Path

import pytest

from memlora import clock, kinds
from memlora.cli.output import memory_line
from memlora.retrieval.block import Block
from memlora.store import events, reading
from memlora.sync import markdown
from tests.sync.clones import HEADER, ME, TEAMMATE, plant_log, segment

FORMAT_1 = Path(__file__).with_name("log_format_1.jsonl")
STATEMENT, ANOTHER = "a" * 16, "b" * 16
STATED = {
    "type": kinds.HARD,
    "authority": kinds.USER,
    "said_at": 1_700_000_000_000,
    "position": 0,
    "score": 1.0,
    "client": "claude",
    "session": "session",
    "source": "message",
    "quote_start": 0,
    "quote_end": 5,
    "corrects": None,
}


def record(**changes):
    header = {"id": uuid.uuid4().hex, "kind": "stated", "subject": STATEMENT, "device": "d1"}
    body = {"clock": 1, "at": 1_700_000_000_000, "data": STATED, "text": "Set port to 80"}
    return header | {"author": TEAMMATE} | body | changes


def stating(**changes):
    return record(data=STATED | changes)


UNSOUND = {
    "not an object": [],
    "id": record(id="1"),
    "subject": record(subject="../x"),
    "author with an escape": record(author="a\x1b[2J@example.com"),
    "author who stands for you": record(author="Me"),
    "clock as text": record(clock="1"),
    "clock that leaves no room": record(clock=2**53 - 1),
    "future": stating(said_at=clock.now() + 10**10),
    "huge time": record(at=10**30),
    "long text": record(text="x" * 401),
    "blank text": record(text=" "),
    "half a character": record(text="\ud800"),
    "missing data": record(data={}),
    "type": stating(type="ORDER"),
    "authority": stating(authority=["user"]),
    "position": stating(position=-1),
    "client": stating(client="<script>"),
    "not a number": stating(later=float("nan")),
    "retraction as a correction": stating(type=kinds.RETRACTION, corrects=ANOTHER),
    "link to nothing": record(kind="linked", data={"relation": "replaces"}),
    "act on a list": record(kind="forgot", data={"other": [1]}),
    "tombstones": record(kind="purged", data={"digests": [{}]}),
    "oversized": record(kind="later", data={"blob": "x" * 20_000}),
}


def test_unsound_events_are_left_out_and_the_rest_arrive(clone, remote):
    for number, unsound in enumerate(UNSOUND.values()):
        plant_log(remote, f"d{number:02}", segment(unsound))
    plant_log(remote, "torn", HEADER + b'{"id": \xff\n' + segment(record())[len(HEADER) :])
    you = clone()

    outcome = you.sync()

    assert len(outcome.warnings) == len(UNSOUND) + 1
    assert len(outcome.received) == 1
    assert you.texts() == ["Set port to 80"]


@pytest.mark.parametrize(
    ("content", "name", "warning"),
    [
        (b'{"memlora_log": 2}\n', "events.jsonl", "Upgrade memlora"),
        (b"hello\n", "events.jsonl", "not a memlora log"),
        (HEADER, "README", "not a memlora log"),
    ],
)
def test_unreadable_log_is_named_and_stops_no_other(clone, remote, content, name, warning):
    plant_log(remote, "odd", content, name)
    plant_log(remote, "sound", segment(record()))
    you = clone()

    (given,) = you.sync().warnings

    assert "odd" in given and warning in given
    assert you.texts() == ["Set port to 80"]


def test_secrets_are_redacted_again_and_unknown_kinds_kept(clone, remote):
    secret = "ghp_" + "Zq8Lw3Rt" * 5
    later = record(kind="pinned", data={"note": [secret], "rank": 2}, text=None)
    plant_log(remote, "d1", segment(record(text=f"Use {secret}"), later))
    you = clone()

    you.sync()

    assert you.texts() == ["Use [REDACTED]"]
    assert events.find(you.store.db, later["id"]).data == {"note": ["[REDACTED]"], "rank": 2}


@pytest.mark.parametrize("seed", range(3))
def test_no_tangle_of_sound_events_breaks_the_store(clone, remote, seed):
    dice, statements, records = random.Random(seed), [letter * 16 for letter in "abcdef"], []
    for number in range(1, 120):
        one, other, at = dice.choice(statements), dice.choice(statements), dice.randrange(50)
        stated = {"type": dice.choice([*kinds.TYPES, kinds.RETRACTION]), "said_at": at}
        relation = dice.choice([kinds.RESTATES, kinds.REPLACES, kinds.CONFLICTS])
        kind, data = dice.choice(
            [
                ("stated", STATED | stated | {"corrects": dice.choice([None, other])}),
                ("linked", {"older": other, "relation": relation}),
                (dice.choice(["chose", "kept_both", "forgot"]), {"other": other}),
            ]
        )
        who = dice.choice([ME, TEAMMATE])
        records.append(record(kind=kind, subject=one, data=data, author=who, clock=number, at=at))
    you = clone()

    for start in range(0, len(records), 40):
        plant_log(remote, f"d{start}", segment(*records[start : start + 40]))
        you.sync()
        assert all(map(memory_line, reading.list_memories(you.store.db, everything=True)))
        assert all(
            row["status"] == "current" for row in Block([you.store.db], you.project).memories
        )
        assert markdown.page(you.store.db)
    before = you.memories()
    you.store.rebuild()

    assert you.memories() == before != []


def test_format_1_opens_whole(clone, remote):
    """Every release must pass this with the file as it is."""
    plant_log(remote, "d1", FORMAT_1.read_bytes())
    you = clone()

    outcome = you.sync()

    assert outcome.warnings == []
    assert len(outcome.received) == len(FORMAT_1.read_bytes().splitlines()) - 1
    assert sorted((each["status"], each["text"]) for each in you.memories()) == [
        ("current", "Set cache to 缓存"),
        ("current", "Set port to 81"),
        ("current", "Set region to east"),
        ("current", "Set region to west"),
        ("current", "Set retries to 4"),
        ("current", "Set shell to bash"),
        ("forgotten", "Set timeout to 5"),
        ("forgotten", kinds.ERASED),
        ("replaced", "Set editor to vi"),
        ("replaced", "Set port to 80"),
    ]
