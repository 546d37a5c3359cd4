import contextlib
import random

import pytest

from memlora.actions import explicit
from memlora.actions.purge import purge_memory
from memlora.actions.sessions import forget_session
from memlora.actions.undo import undo
from memlora.errors import MemloraError
from tests.sync.clones import ME, TEAMMATE

STEPS = 45


def act_at_random(clone, dice):
    text = f"Set {dice.choice(['port', 'timeout', 'retries'])} to {dice.randrange(4)}"
    session = f"session-{dice.randrange(3)}"
    ids = [memory["id"] for memory in clone.memories()] or ["none"]
    one, other, store = dice.choice(ids), dice.choice(ids), clone.store
    weighted = [
        (6, clone.sync),
        (4, lambda: clone.remember(text)),
        (4, lambda: clone.say(text, session)),
        (2, lambda: explicit.correct(store, clone.toolkit, one, text)),
        (2, lambda: explicit.forget([store], one)),
        (2, lambda: undo([store])),
        (1, lambda: explicit.choose(store, one, other)),
        (1, lambda: explicit.keep_both(store, one, other)),
        (1, lambda: forget_session(store, session)),
        (0.5, lambda: purge_memory(clone.store, one)),
    ]
    weights, actions = zip(*weighted, strict=True)
    (action,) = dice.choices(actions, weights)
    # As for a person, some changes turn out not to apply. A sync always does.
    with contextlib.suppress(*([] if action == clone.sync else [MemloraError])):
        action()


def play(clones, seed):
    dice = random.Random(seed)
    for _ in range(STEPS):
        act_at_random(dice.choice(clones), dice)
    for _ in range(6):
        outcomes = [clone.sync() for clone in dice.sample(clones, len(clones))]
        assert not any(outcome.warnings for outcome in outcomes)
        if not any(outcome.sent for outcome in outcomes):
            return
    pytest.fail("the clones keep sending")


@pytest.mark.parametrize("seed", range(5))
def test_three_clones_end_with_the_same_memories(clone, seed):
    clones = [clone(), clone(), clone()]

    play(clones, seed)

    newcomer = clone()
    newcomer.sync()
    assert newcomer.memories() != []
    assert [each.memories() for each in clones] == [newcomer.memories()] * 3


@pytest.mark.parametrize("seed", range(100, 102))
def test_your_devices_agree_while_a_teammate_edits_too(clone, seed):
    clones = laptop, desktop, _ = [clone(ME), clone(ME), clone(TEAMMATE)]

    play(clones, seed)

    assert laptop.memories() == desktop.memories() != []
