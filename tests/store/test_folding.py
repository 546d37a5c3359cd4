"""The memories depend on the set of events alone: not on order, batching or rebuilding."""

import random

import pytest

from memlora import kinds
from memlora.project import Project
from memlora.store import events
from memlora.store.database import Store
from memlora.store.events import Event

RELATIONS = [kinds.RESTATES, kinds.RESTATES, kinds.REPLACES, kinds.REPLACES, kinds.CONFLICTS]


def random_log(dice):
    log, statements = [], []

    def add(kind, subject, author, data=None, text=None):
        at = len(log) // 2 + 1
        log.append(
            Event(f"e{len(log)}", kind, subject, "d", author, len(log), at, data or {}, text)
        )

    for number in range(25):
        author = dice.choice(["dev@example.com"] * 4 + ["other@example.com"])
        roll = dice.random()
        if roll < 0.75 or len(statements) < 2:
            statement = f"{dice.getrandbits(64):016x}"
            data = dict.fromkeys(events.STATED_FIELDS, 0) | {
                "type": dice.choice([*kinds.TYPES * 3, kinds.RETRACTION]),
                "authority": dice.choice(list(kinds.AUTHORITY_RANK)),
                "said_at": len(log) // 2 + 1,
                "session": f"s{number // 6}",
                "corrects": dice.choice(statements) if roll < 0.08 and statements else None,
            }
            add(events.STATED, statement, author, data, f"fact {dice.randrange(8)}")
            for older in dice.sample(statements, min(len(statements), dice.randrange(3))):
                link = {"older": older, "relation": dice.choice(RELATIONS)}
                add(events.LINKED, statement, author, link)
            statements.append(statement)
        elif roll < 0.9:
            one, other = dice.sample(statements, 2)
            kind = dice.choice([events.FORGOT, events.CHOSE, events.KEPT_BOTH, events.WITHDRAWN])
            add(
                kind,
                one,
                author,
                {"other": other} if kind in (events.CHOSE, events.KEPT_BOTH) else {},
            )
        elif roll < 0.97:
            add(events.UNDONE, dice.choice(log).id, author)
        else:
            add(events.SESSION_FORGOTTEN, f"s{dice.randrange(4)}", author)
    return log


def outcome(store):
    memories = store.db.execute("SELECT * FROM memories ORDER BY id")
    members = store.db.execute("SELECT id, memory FROM statements ORDER BY id")
    return [dict(row, seq=0) for row in memories], [tuple(row) for row in members]


def absorbed(folder, name, batches):
    with Store(Project(str(folder), str(folder), name)) as store:
        for batch in batches:
            with store.transaction():
                for event in batch:
                    store.absorb(event)
        before = outcome(store)
        store.rebuild()
        assert outcome(store) == before
        return before


@pytest.mark.parametrize("seed", range(30))
def test_any_order_and_batching_gives_the_same_memories(tmp_path, seed):
    dice = random.Random(seed)
    log = random_log(dice)
    shuffled = dice.sample(log, len(log))

    at_once = absorbed(tmp_path, "at-once", [log])

    assert at_once[0]
    assert absorbed(tmp_path, "singly", [[event] for event in log]) == at_once
    assert absorbed(tmp_path, "shuffled", [shuffled[n::9] for n in range(9)]) == at_once
