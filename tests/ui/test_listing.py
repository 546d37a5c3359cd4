"""What the list's search and shelves find."""

import pytest

from memlora import kinds
from memlora.ui import listing
from tests.corrections.desk import state

OLD, NEW, RULE = "Use Redis for caching.", "Use Valkey for caching.", "Never cache 100% of pages."


@pytest.fixture
def newest(store):
    state(store, RULE, kinds.HARD)
    return state(store, NEW, replaces=state(store, OLD))


@pytest.mark.parametrize(
    ("shelf", "query", "expected"),
    [
        (listing.ALL, "caches", {NEW, RULE}),
        (kinds.HARD, "caches", {RULE}),
        (listing.ALL, "VALK", {NEW}),
        (listing.ALL, "%", {RULE}),
        (listing.RETIRED, "caching", {OLD}),
    ],
)
def test_search(store, newest, shelf, query, expected):
    assert {row["text"] for row in listing.search(store.db, shelf, query)} == expected


def test_search_by_id(store, newest):
    assert [row["text"] for row in listing.search(store.db, listing.ALL, newest[:6])] == [NEW]


def test_retired_memories_are_only_on_their_own_shelf(store, newest):
    sizes = listing.shelf_sizes(store.db)

    assert [row["text"] for row in listing.newest(store.db, listing.ALL, 0)] == [NEW, RULE]
    assert (sizes[listing.ALL], sizes[kinds.DECISION], sizes[listing.RETIRED]) == (2, 1, 1)
