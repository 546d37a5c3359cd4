"""The typed events of the log. Kinds and their data are a stored format: add, never change."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from memlora import kinds

# Subject: a statement. Text: its words. Data: STATED_FIELDS, and those of TRAITS that differ.
STATED = "stated"
# The same. They are kinds of their own so that a release which does not know them ignores them,
# and does not take a candidate, a rule for one folder or a line of a file for the project's rule.
NOTICED, SCOPED, FILED = "noticed", "scoped", "filed"
STATING = (STATED, NOTICED, SCOPED, FILED)
# Subject: a statement of a memory that may be false. Text: why.
FLAGGED = "flagged"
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
# Each with what holds where an event lacks it, as all of the first format do.
TRAITS: dict[str, Any] = {
    "standing": True,
    "scope": kinds.PROJECT,
    "branch": "",
    "paths": [],
    "topics": [],
    "checks": None,  # None has them derived
    "trust": None,  # None goes by the authority
    "plain": True,  # it says in so many words that something changed
    "own": True,  # its speaker's own words, and not something passed on
    "gathers": False,  # the memories that it restates all become one
    "pointed": False,  # an agent pointed at it, so it is not the classifier's to rate
    "setting": "",  # checksums of the text on either side
    "file": "",
    "line": 0,
    "loaded_by": "",  # the clients that read that file by themselves
}
# They hold words, or would let a guess at them be tested, so a purge erases them.
WORDY_TRAITS = ("topics", "checks", "setting")
# In the data of an event that is made, and undone, together with the event that it names.
PART_OF = "part_of"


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

    def statement(self) -> dict[str, Any]:
        """Return every field and trait of the statement that it makes."""
        fields: dict[str, Any] = {name: self.data.get(name) for name in STATED_FIELDS}
        fields |= {name: self.data.get(name, usual) for name, usual in TRAITS.items()}
        return fields | {"trust": fields["trust"] or kinds.usual_trust(fields["authority"])}

    def has_its_fields(self) -> bool:
        needed = (
            STATED_FIELDS if self.kind in STATING else ("older", "relation") * (self.kind == LINKED)
        )
        return isinstance(self.data, dict) and self.data.keys() >= set(needed)

    def is_intact(self) -> bool:
        """Whether it came through damage to its file with its words and their fields whole."""
        return self.has_its_fields() and (self.text is None or digest(self.text) == self.digest)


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


def of_kinds(db: sqlite3.Connection, *wanted: str, latest_first: bool = False) -> Iterator[Event]:
    """Yield the events of these kinds, or of all, in the order that all devices agree on."""
    order = "clock DESC, id DESC" if latest_first else "clock, id"
    query = f"""SELECT * FROM events
        WHERE ?1 = '[]' OR kind IN (SELECT value FROM json_each(?1)) ORDER BY {order}"""
    return map(Event.from_row, db.execute(query, (json.dumps(wanted),)))


def in_order_of_arrival(db: sqlite3.Connection) -> Iterator[Event]:
    return map(Event.from_row, db.execute("SELECT * FROM events ORDER BY seq"))


def ids(db: sqlite3.Connection) -> set[str]:
    return {event for (event,) in db.execute("SELECT id FROM events")}


def with_field(db: sqlite3.Connection, field: str, value: str) -> list[Event]:
    query = "SELECT * FROM events WHERE json_extract(data, ?) = ? ORDER BY clock, id"
    return list(map(Event.from_row, db.execute(query, (f"$.{field}", value))))


def purges(db: sqlite3.Connection) -> list[Event]:
    query = "SELECT * FROM events WHERE id IN (SELECT id FROM acts WHERE kind = ?)"
    return list(map(Event.from_row, db.execute(query, (PURGED,))))
