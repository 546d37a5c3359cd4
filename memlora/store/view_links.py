"""Which memories were made in a workspace view, and which changesets came out of that view."""

import json
import os
import sqlite3

from memlora import kinds
from memlora.project import PARENT_POINTER, Project
from memlora.store import events
from memlora.store.connection import set_meta

_SAID_IN = "said_in "


def note_view(db: sqlite3.Connection, project: Project, statement: str) -> None:
    """A statement given to `remember` has no session that could tell where it was made."""
    if os.path.isfile(os.path.join(project.root, PARENT_POINTER)):
        set_meta(db, _SAID_IN + statement, json.dumps(project.root))


def made_in_view(db: sqlite3.Connection, folder: str, since: int, sessions: list[str]) -> list[str]:
    """Return the memories said in these sessions, or remembered in the folder since that time."""
    rows = db.execute(
        """SELECT DISTINCT memory FROM statements WHERE type != ? AND memory IS NOT NULL AND (
            session IN (SELECT value FROM json_each(?))
            OR source = '' AND said_at >= ? AND (SELECT value FROM meta WHERE key = ? || id) = ?)
        ORDER BY memory""",
        (kinds.RETRACTION, json.dumps(sessions), since, _SAID_IN, json.dumps(folder)),
    )
    return [memory for (memory,) in rows]


def changesets_of(db: sqlite3.Connection, memory: str) -> list[events.Event]:
    """Return the applied changesets of the views in which a memory was said, the oldest first."""
    rows = db.execute(
        """WITH own AS (SELECT id, session FROM statements WHERE memory = ?)
        SELECT * FROM events WHERE kind = ? AND (
            EXISTS (SELECT 1 FROM json_each(data, '$.memories') JOIN own ON own.id = value)
            OR EXISTS (SELECT 1 FROM json_each(data, '$.sessions') JOIN own ON session = value))
        ORDER BY seq""",
        (memory, events.CHANGESET_APPLIED),
    )
    return [events.Event.from_row(row) for row in rows]
