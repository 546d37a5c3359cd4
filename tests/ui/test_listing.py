"""What the list's search and shelves find."""

import pytest

from memlora import kinds
from memlora.actions import upkeep
from memlora.store.database import Store
from memlora.store.listing import latest, shelf_sizes
from memlora.store.personal import personal
from memlora.ui import listing
from tests.corrections.desk import state
from tests.ui.stock import candidate, confirmed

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
    assert {row["text"] for row in listing.search([store.db], shelf, query)} == expected


def test_search_by_id(store, newest):
    assert [row["text"] for row in listing.search([store.db], listing.ALL, newest[:6])] == [NEW]


def test_retired_memories_are_only_on_their_own_shelf(store, newest):
    sizes = shelf_sizes([store.db])

    assert [row["text"] for row in latest([store.db], listing.ALL, 9)] == [NEW, RULE]
    assert (sizes[listing.ALL], sizes[kinds.DECISION], sizes[listing.RETIRED]) == (2, 1, 1)


def test_a_candidate_is_on_no_shelf_but_its_id_finds_it(store):
    waiting = candidate(store, "Use Redis for caching.")

    assert set(shelf_sizes([store.db]).values()) == {0}
    assert [listing.search([store.db], shelf, "Redis") for shelf in ("", "retired")] == [[], []]
    assert [row["id"] for row in listing.search([store.db], "", f"[{waiting[:6]}]")] == [waiting]


def test_pages_run_through_both_stores(store, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_SIZE", 2)
    with Store(personal(store.project)) as mine:
        stores = [store.db, mine.db]
        ids = [confirmed((store, mine)[n % 2], f"Rule {n}.", days_ago=n) for n in range(5)]
        upkeep.flag(mine, ids[1], "It looks stale.")
        waiting = [candidate(store, f"Maybe {n}.", score=3 - n) for n in range(3)]

        listed = [row["id"] for at in (0, 2, 4) for row in latest(stores, listing.ALL, 2, at)]
        inbox = [entry["id"] for at in (0, 2, 4) for entry in listing.waiting(stores, at)]

    assert (listed, inbox) == (ids, [ids[1], *waiting])
