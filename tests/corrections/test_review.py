"""Settling conflicts and disputes, and undoing changes."""

import pytest

from memlora import kinds
from memlora.actions import explicit
from memlora.actions.undo import undo
from memlora.errors import MemloraError
from memlora.store import events, history, reading
from tests.corrections.desk import TEAMMATE, state

OLD, NEW = "Deploy on Fridays.", "Deploy on Mondays."


@pytest.fixture
def pair(store):
    older = state(store, OLD)
    return older, state(store, NEW, conflicts=older)


def test_choosing_the_older_one_replaces_the_newer(desk, store, pair):
    explicit.choose(store, *pair)

    assert desk.current() == [OLD]
    assert desk.memory(pair[1])["replaced_by"] == pair[0]
    assert reading.open_conflicts(store.db) == []


def test_keeping_both_closes_the_conflict(desk, store, pair):
    explicit.keep_both(store, *pair)

    assert (desk.current(), reading.open_conflicts(store.db)) == ([OLD, NEW], [])


@pytest.mark.parametrize("settle", [explicit.choose, explicit.keep_both])
def test_undo_reopens_the_conflict(store, pair, settle):
    settle(store, *pair)

    undone = undo([store])

    assert (undone.change, [row["id"] for row in undone.memories]) == ("review", list(pair))
    assert reading.open_conflicts(store.db) == [pair]


def test_keeping_both_mends_a_wrong_replacement(desk, store):
    older = state(store, OLD)
    newer = state(store, NEW, replaces=older)

    explicit.keep_both(store, newer, older)

    assert desk.current() == [OLD, NEW]


def test_a_teammate_cannot_revive_what_you_replaced(desk, store):
    older = state(store, OLD)
    newer = state(store, NEW, replaces=older)

    desk.receive(events.KEPT_BOTH, newer, {"other": older})

    assert desk.current() == [NEW]


def test_a_forgotten_memory_cannot_be_the_one_kept(desk, store, pair):
    explicit.forget([store], pair[0])

    with pytest.raises(MemloraError, match="is forgotten"):
        explicit.choose(store, *pair)
    assert desk.current() == [NEW]


def test_a_teammates_forgetting_is_a_dispute_that_you_can_close(desk, store):
    mine = state(store, OLD)
    desk.receive(events.FORGOT, mine)
    assert [row["disputed_by"] for row in history.disputed(store.db)] == [TEAMMATE]

    explicit.uphold(store, mine)

    assert (desk.current(), history.disputed(store.db)) == ([OLD], [])


def test_undo_leaves_a_teammates_change_alone(desk, store):
    desk.receive(events.FORGOT, state(store, OLD))
    undo([store])  # Your own statement.

    with pytest.raises(MemloraError, match="no change"):
        undo([store])


def test_undo_of_one_memory_skips_later_changes_to_others(desk, store, pair):
    desk.correct(pair[0], "Deploy on Thursdays.")
    explicit.forget([store], pair[1])

    assert undo([store], pair[0]).change == "correct"
    assert desk.current() == [OLD]


def test_correct_without_words_restores_a_forgotten_memory(desk, store):
    memory = state(store, OLD)
    explicit.forget([store], memory)

    assert desk.correct(memory) == memory
    assert desk.memory(memory)["status"] == kinds.CURRENT


def test_history_follows_the_whole_line(desk, store):
    first = state(store, OLD)
    second = state(store, NEW, replaces=first)
    third = state(store, "Deploy daily.", replaces=second)

    def line(memory, field):
        return [other["id"] for other in history.trace(store.db, desk.memory(memory))[field]]

    assert line(third, "replaced") == [first, second]
    assert line(first, "successors") == [second, third]
