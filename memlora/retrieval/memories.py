"""Answering a query: BM25, BM25 among prohibitions, and dense neighbours, fused by rank."""

import sqlite3
from collections.abc import Callable, Sequence
from itertools import zip_longest

from memlora.retrieval.answers import Answers
from memlora.retrieval.search import Query
from memlora.store.finding import ranked

DEPTH = 50
PROHIBITIONS = 3
# Reciprocal rank fusion. The usual 60 suits long lists; here the first few places must count.
RANK_OFFSET = 10
WEIGHTS = {"words": 1.0, "prohibitions": 0.3, "meaning": 1.0}

Neighbours = Callable[[sqlite3.Connection, str, int], list[sqlite3.Row]]


class Hit:
    """`ranks` gives the memory's place, from 1, in each search that found it."""

    def __init__(self, memory: sqlite3.Row) -> None:
        self.memory = memory
        self.ranks: dict[str, int] = {}
        self.conflicts_with: str | None = None

    @property
    def score(self) -> float:
        return sum(WEIGHTS[search] / (RANK_OFFSET + rank) for search, rank in self.ranks.items())


def recall(
    db: sqlite3.Connection, text: str, limit: int, neighbours: Neighbours | None = None
) -> list[Hit]:
    """Return current memories, best first. `neighbours` comes from `vectors.neighbours_by`."""
    query, depth = Query(text), max(limit, DEPTH)
    terms = [*query.terms, *query.pairs]
    rankings = {
        "words": ranked(db, terms, depth),
        "prohibitions": ranked(db, terms, PROHIBITIONS, prohibitions=True),
        "meaning": neighbours(db, text, depth) if neighbours and text.strip() else [],
    }
    hits: dict[str, Hit] = {}
    for search, memories in rankings.items():
        for rank, memory in enumerate(memories, 1):
            hits.setdefault(memory["id"], Hit(memory)).ranks[search] = rank
    order = [hit.memory for hit in sorted(hits.values(), key=lambda hit: -hit.score)]
    answers = Answers(db, _with_a_prohibition(order, rankings["prohibitions"], limit))
    found = [hits.get(memory["id"]) or Hit(memory) for memory in answers.memories[:limit]]
    for hit in found:
        hit.conflicts_with = answers.disputes.get(hit.memory["id"])
    return found


def recall_from_all(
    stores: Sequence[sqlite3.Connection],
    text: str,
    limit: int,
    neighbours: Neighbours | None = None,
) -> list[Hit]:
    """Take turns between the project's store and the personal one."""
    found = [recall(db, text, limit, neighbours) for db in stores]
    return [hit for row in zip_longest(*found) for hit in row if hit][:limit]


def _with_a_prohibition(
    order: list[sqlite3.Row], prohibitions: list[sqlite3.Row], limit: int
) -> list[sqlite3.Row]:
    """Keep the third place for the best prohibition, so that look-alikes cannot bury it."""
    return [*order[:2], *prohibitions[:1], *order[2 : 2 * limit]]
