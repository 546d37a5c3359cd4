"""Reading back what the hooks noted that they did."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterator
from itertools import product, zip_longest
from typing import Any

from memlora import clock
from memlora.errors import MemloraError
from memlora.project import Project
from memlora.store import statements
from memlora.store.notes import NOTES_FILE, RETRIED, open_notes
from memlora.store.reading import as_json, find_memory

Json = dict[str, Any]

_HEADLINES = {
    "block": "Injected the block, as a new context began",
    "recall": "Injected what bears on the prompt",
    "denied": "Paused a call that seemed to go against a memory",
    "asked": "Handed a call to the user",
    "retried": "Let a paused call through when it was repeated",
    "warned": "Warned that a call may go against a memory",
    "read_denied": "Denied a second read of an unchanged file",
    "read_retried": "Allowed the read when it was asked again",
}


def recent(
    project: Project,
    stores: list[sqlite3.Connection],
    limit: int,
    session: str = "",
    offset: int = 0,
) -> list[Json]:
    """Return the latest entries, the newest first, with their memories as worded then."""
    rows = _query(
        project,
        """SELECT at, session, action, detail FROM log
        WHERE substr(session, 1, length(?1)) = ?1 ORDER BY seq DESC LIMIT ?2 OFFSET ?3""",
        (session, limit, offset),
    )
    entries = []
    for at, its_session, action, noted in rows:
        detail = json.loads(noted)
        memories = list(
            _still_known(stores, detail.pop("memories", []), detail.pop("wordings", []))
        )
        when = {"at": clock.iso(at), "session": its_session, "action": action}
        entries.append(when | {"memories": memories, "detail": detail})
    return entries


def headline(entry: Json) -> str:
    """Say in one line what a hook did, and why."""
    details = [
        f"{name}: {', '.join(map(str, value)) if isinstance(value, list) else value}"
        for name, value in entry["detail"].items()
        if value
    ]
    action = _HEADLINES.get(entry["action"]) or str(entry["action"]).replace("_", " ")
    return f"{action} ({'; '.join(details)})" if details else action


def gate_savings(project: Project, session: str = "") -> dict[str, int]:
    """Return the reads that the gate denied and the agent did not then repeat, and their bytes."""
    rows = _query(
        project,
        """SELECT iif(action = 'read_denied', 1, -1), json_extract(detail, '$.bytes') FROM log
        WHERE action IN ('read_denied', 'read_retried') AND substr(session, 1, length(?1)) = ?1""",
        (session,),
    )
    # The log is bounded, so a retry can outlast its denial.
    return {
        "reads": max(0, sum(sign for sign, _ in rows)),
        "bytes": max(0, sum(sign * size for sign, size in rows)),
    }


def _query(project: Project, query: str, parameters: tuple[object, ...]) -> list[Any]:
    if not os.path.exists(project.path(NOTES_FILE)):
        return []
    with contextlib.closing(open_notes(project)) as notes:
        return notes.execute(query, parameters).fetchall()


def _still_known(
    stores: list[sqlite3.Connection], ids: list[str], wordings: list[str]
) -> Iterator[Json]:
    for (memory, wording), db in product(zip_longest(ids, wordings), stores):
        with contextlib.suppress(MemloraError):  # It was undone, or its session forgotten.
            now, then = as_json(find_memory(db, memory)), statements.find(db, wording)
            yield now | ({"text": then["text"]} if then else {})


def often_retried(project: Project, sessions: int) -> dict[str, int]:
    """Return the wordings whose stop was passed in this many sessions, each with the latest
    time.
    """
    query = """SELECT value, max(at) FROM log, json_each(detail, '$.wordings') WHERE action = ?
        GROUP BY value HAVING count(DISTINCT session) >= ?"""
    return dict(_query(project, query, (RETRIED, sessions)))
