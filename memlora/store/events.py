"""The typed events of the log. Kinds and their data are a stored format: add, never change."""

import hashlib
import json
import sqlite3
from dataclasses import dataclass
from typing import Any, Self

# Subject: a statement. Text: its words. Data: STATED_FIELDS.
STATED = "stated"
# Subject: a statement that extraction no longer finds.
WITHDRAWN = "withdrawn"
# Subject: the newer statement. Data: `older`, `relation`.
LINKED = "linked"
# Subject: any statement of the memory.
FORGOT = "forgot"
# As FORGOT, and the statement's words are erased. Data: `digests`, the tombstones of the erased
# passages, or `session`, if all of that session is erased.
PURGED = "purged"
# Subject: a statement of the memory that stays. Data: `other`, one of the memory that goes.
CHOSE = "chose"
# Subject and `other`: statements of two memories that are both true. Without `other`, the
# memory stays though a teammate forgot it.
KEPT_BOTH = "kept_both"
# Subject: an event.
UNDONE = "undone"
# Subject: a session. Data: `purged`, if its conversation is erased too.
SESSION_FORGOTTEN = "session_forgotten"
# Subject: a workspace changeset. Data: `view`, `commit`, `paths`, `memories`, `sessions`.
CHANGESET_APPLIED = "changeset_applied"

ACTS = (FORGOT, PURGED, CHOSE, KEPT_BOTH)
STATED_FIELDS = (
    "type",
    "authority",
    "said_at",
    "position",
    "score",
    "client",
    "session",
    "source",
    "quote_start",
    "quote_end",
    "corrects",
)


@dataclass(frozen=True)
class Event:
    id: str
    kind: str
    subject: str
    device: str
    author: str
    clock: int  # Lamport's: above that of every event its device had seen
    at: int
    data: dict[str, Any]
    text: str | None = None
    digest: str | None = None

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> Self:
        fields = dict(row, data=json.loads(row["data"]))
        del fields["seq"]
        return cls(**fields)

    def is_intact(self) -> bool:
        """Whether it came through damage to its file with its words and their fields whole."""
        needed = {STATED: STATED_FIELDS, LINKED: ("older", "relation")}.get(self.kind, ())
        has_fields = isinstance(self.data, dict) and self.data.keys() >= set(needed)
        return has_fields and (self.text is None or digest(self.text) == self.digest)


def digest(text: str) -> str:
    """Return the tombstone that stays when a text is erased."""
    return hashlib.sha256(" ".join(text.casefold().split()).encode()).hexdigest()


def statement_id(source: str, quote: str) -> str:
    """Derive an id from where the words stand, so that it survives re-extraction."""
    return hashlib.sha256(f"{source}\0{quote}".encode()).hexdigest()[:16]


def about(db: sqlite3.Connection, subject: str, *kinds: str) -> list[Event]:
    """Return the events of these kinds on a subject, in the order that all devices agree on."""
    rows = db.execute("SELECT * FROM events WHERE subject = ? ORDER BY clock, id", (subject,))
    return [Event.from_row(row) for row in rows if row["kind"] in kinds]


def find(db: sqlite3.Connection, event_id: str) -> Event | None:
    row = db.execute("SELECT * FROM events WHERE id = ?", (event_id,)).fetchone()
    return Event.from_row(row) if row else None
