"""What the page's lists hold: their shelves, the search, and one page at a time."""

import math
import sqlite3
from dataclasses import dataclass

from memlora import kinds
from memlora.retrieval import inbox
from memlora.retrieval.memories import recall_from_all
from memlora.store import listing
from memlora.store.inbox import count
from memlora.store.listing import ALL, FILED, PINNED, RETIRED, Stores

PAGE_SIZE = 50
MAX_FOUND = 500
SHELVES = {
    ALL: "All",
    kinds.HARD: "Rules",
    kinds.DEAD_END: "Dead ends",
    kinds.DECISION: "Decisions",
    kinds.SOFT: "Preferences",
    PINNED: "Pinned",
    kinds.HEARD: "Heard",
    kinds.PERSONAL: "Personal",
    FILED: "From files",
    RETIRED: "Retired",
}


@dataclass(frozen=True)
class Leaf:
    """One page of a long list."""

    number: int
    last: int

    @classmethod
    def of(cls, total: int, wanted: str) -> "Leaf":
        last, wanted = max(1, math.ceil(total / PAGE_SIZE)), wanted[:9]
        return cls(min(max(int(wanted), 1), last) if wanted.isdecimal() else 1, last)

    @property
    def offset(self) -> int:
        return (self.number - 1) * PAGE_SIZE

    def cut(self, rows: list[sqlite3.Row]) -> list[sqlite3.Row]:
        return rows[self.offset :][:PAGE_SIZE]


def search(stores: Stores, shelf: str, query: str) -> list[sqlite3.Row]:
    """Return the memory with that id, then as `recall` ranks, then what holds the very letters."""
    hits = [] if shelf == RETIRED else recall_from_all(stores, query, MAX_FOUND)
    found = (
        *listing.with_id(stores, query),
        *listing.on_shelf(stores, shelf, [hit.memory for hit in hits]),
        *listing.latest(stores, shelf, MAX_FOUND, holding=query),
    )
    return list({memory["id"]: memory for memory in found}.values())[:MAX_FOUND]


def waiting(stores: Stores, offset: int) -> list[inbox.Json]:
    """Return a page of the inbox. A personal memory is there only if doubted, so it leads."""
    entries: list[inbox.Json] = []
    for db in reversed(stores):
        entries += inbox.entries(db, PAGE_SIZE - len(entries), offset)
        offset = max(offset - count(db), 0)
    return entries
