"""What the page lists. `stores` are the project's, and maybe the personal one."""

import contextlib
import heapq
import json
import os
import sqlite3
from collections.abc import Sequence
from itertools import islice

from memlora import kinds
from memlora.project import Project
from memlora.store.notes import NOTES_FILE, open_notes

Stores = Sequence[sqlite3.Connection]

ALL, PINNED, FILED, RETIRED = "", "pinned", "filed", "retired"

_CURRENT = f"status = '{kinds.CURRENT}'"
# A candidate is on no shelf: it waits in the inbox.
_ON_SHELF = {
    ALL: _CURRENT,
    **{kind: f"{_CURRENT} AND type = '{kind}'" for kind in kinds.TYPES},
    PINNED: f"{_CURRENT} AND trust = '{kinds.CONFIRMED}' AND standing",
    kinds.HEARD: f"{_CURRENT} AND trust = '{kinds.HEARD}'",
    kinds.PERSONAL: f"{_CURRENT} AND scope = '{kinds.PERSONAL}'",
    FILED: f"{_CURRENT} AND file != ''",
    RETIRED: f"status IN ('{kinds.REPLACED}', '{kinds.FORGOTTEN}')",
}
_LISTED = f"FROM memories WHERE type != '{kinds.RETRACTION}'"


def shelf_sizes(stores: Stores) -> dict[str, int]:
    counts = ", ".join(f"count(*) FILTER (WHERE {holds})" for holds in _ON_SHELF.values())
    rows = [db.execute(f"SELECT {counts} {_LISTED}").fetchone() for db in stores]
    return {shelf: sum(row[at] for row in rows) for at, shelf in enumerate(_ON_SHELF)}


def latest(
    stores: Stores, shelf: str, limit: int, offset: int = 0, holding: str = ""
) -> list[sqlite3.Row]:
    """Return a shelf, the latest said or retired first, or those on it that hold some letters."""
    when = "touched" if shelf == RETIRED else "said_at"
    order = f"ORDER BY {when} DESC, id"
    # The inner query spares sorting whole rows.
    query = f"""SELECT * FROM memories WHERE seq IN (SELECT seq {_LISTED} AND {_ON_SHELF[shelf]}
        AND (?1 = '' OR instr(lower(text), lower(?1))) {order} LIMIT ?2) {order}"""
    found = [db.execute(query, (holding, limit + offset)) for db in stores]
    return list(islice(heapq.merge(*found, key=lambda row: -row[when]), offset, limit + offset))


def with_id(stores: Stores, reference: str) -> list[sqlite3.Row]:
    """Return those that have, or once had, an id that starts so, whatever their shelf."""
    prefix = reference.strip("[]").lower()
    if len(prefix) < 4 or prefix.strip("0123456789abcdef"):
        return []
    query = f"""SELECT * {_LISTED} AND id IN (
        SELECT memory FROM statements WHERE id >= ?1 AND id < ?1 || 'g')
        ORDER BY instr(id, ?1) != 1, id"""
    return [row for db in stores for row in db.execute(query, (prefix,))]


def on_shelf(stores: Stores, shelf: str, memories: Sequence[sqlite3.Row]) -> list[sqlite3.Row]:
    """Return those of the memories that are on a shelf, in their order."""
    query = f"SELECT id {_LISTED} AND {_ON_SHELF[shelf]} AND id IN (SELECT value FROM json_each(?))"
    ids = json.dumps([memory["id"] for memory in memories])
    kept = {row["id"] for db in stores for row in db.execute(query, (ids,))}
    return [memory for memory in memories if memory["id"] in kept]


def count_logged(project: Project) -> int:
    """Return how many entries `activity.recent` can page through."""
    if not os.path.exists(project.path(NOTES_FILE)):
        return 0
    with contextlib.closing(open_notes(project)) as notes:
        return int(notes.execute("SELECT count(*) FROM log").fetchone()[0])
