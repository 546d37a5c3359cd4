"""The list of memories: one shelf of it, one page at a time, searched or newest first."""

import sqlite3

from memlora import kinds
from memlora.retrieval.memories import recall

PAGE_SIZE = 50
MAX_FOUND = 500
ALL, RETIRED = "", "retired"
SHELVES = {
    ALL: "All",
    kinds.HARD: "Rules",
    kinds.DEAD_END: "Dead ends",
    kinds.DECISION: "Decisions",
    kinds.SOFT: "Preferences",
    RETIRED: "Retired",
}

_SHELF_OF = f"iif(status = '{kinds.CURRENT}', type, '{RETIRED}')"
_LISTED = f"FROM memories WHERE type != '{kinds.RETRACTION}'"
_ON_SHELF = f"{_LISTED} AND :shelf IN ({_SHELF_OF}, iif(status = '{kinds.CURRENT}', '{ALL}', NULL))"
_NEWEST_FIRST = "ORDER BY said_at DESC, id LIMIT :limit OFFSET :offset"


def shelf_sizes(db: sqlite3.Connection) -> dict[str, int]:
    rows = db.execute(f"SELECT {_SHELF_OF}, count(*) {_LISTED} GROUP BY 1")
    sizes = dict.fromkeys(SHELVES, 0) | dict(map(tuple, rows))
    return sizes | {ALL: sum(sizes[kind] for kind in kinds.TYPES)}


def newest(db: sqlite3.Connection, shelf: str, offset: int) -> list[sqlite3.Row]:
    bounds = {"shelf": shelf, "limit": PAGE_SIZE, "offset": offset}
    return db.execute(f"SELECT * {_ON_SHELF} {_NEWEST_FIRST}", bounds).fetchall()


def search(db: sqlite3.Connection, shelf: str, query: str) -> list[sqlite3.Row]:
    """Rank as `recall` does, then add what holds the very letters: a half-typed word, or an id."""
    hits = [] if shelf == RETIRED else recall(db, query, MAX_FOUND)
    ranked = [hit.memory for hit in hits if shelf in (ALL, hit.memory["type"])]
    literal = db.execute(
        f"""SELECT * {_ON_SHELF} AND (instr(lower(text), lower(:query))
            OR length(:query) > 3 AND instr(id, lower(:query)) = 1) {_NEWEST_FIRST}""",
        {"shelf": shelf, "query": query, "limit": MAX_FOUND, "offset": 0},
    )
    return list({memory["id"]: memory for memory in (*ranked, *literal)}.values())[:MAX_FOUND]
