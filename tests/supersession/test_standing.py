"""The fold, given verdicts outright."""

from memlora import kinds
from memlora.supersession.standing import ME, Standing, Statement


def current_after(*heard):
    """Each of `heard` is a text, an authority, and verdicts on earlier texts."""
    standing, said = Standing(), {}
    for at, (text, authority, verdicts) in enumerate(heard, 1):
        said[text] = Statement(text, at, kinds.DECISION, text, authority, ME, 1.0)
        standing.hear(said[text], [(said[older], verdict) for older, verdict in verdicts.items()])
    return {memory.id for memory in standing.memories.values() if memory.status == kinds.CURRENT}


def test_going_back_ends_the_value_between_even_if_the_judge_is_unsure_of_it():
    assert current_after(
        ("A", kinds.USER, {}),
        ("B", kinds.USER, {"A": kinds.REPLACES}),
        ("back to A", kinds.USER, {"A": kinds.RESTATES, "B": kinds.CONFLICTS}),
    ) == {"back to A"}


def test_an_echo_of_the_users_change_retires_the_old_value():
    assert current_after(
        ("A", kinds.USER, {}),
        ("B", kinds.USER, {}),
        ("B, not A", kinds.ASSISTANT, {"B": kinds.RESTATES, "A": kinds.REPLACES}),
    ) == {"B"}


def test_an_echo_of_older_words_does_not_retire_newer_ones():
    assert current_after(
        ("A", kinds.USER, {}),
        ("B", kinds.USER, {}),
        ("A, not B", kinds.ASSISTANT, {"A": kinds.RESTATES, "B": kinds.REPLACES}),
    ) == {"A", "B"}
