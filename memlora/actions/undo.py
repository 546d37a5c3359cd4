"""Taking back what this user did to memories, the latest change first."""

from collections.abc import Iterator
from dataclasses import dataclass

from memlora import kinds
from memlora.actions.explicit import PART_OF
from memlora.actions.sessions import read_again
from memlora.errors import MemloraError
from memlora.store import events, reading
from memlora.store.database import Store
from memlora.store.events import Event

_CHANGES = {
    events.STATED: "remember",
    events.FORGOT: "forget",
    events.PURGED: "purge",
    events.CHOSE: "review",
    events.KEPT_BOTH: "review",
    events.SESSION_FORGOTTEN: "forget --session",
}


@dataclass(frozen=True)
class Undone:
    change: str  # the command that had made it
    memories: list[str]  # those that it bore on and that still exist


def undo(store: Store, reference: str | None = None) -> Undone:
    """Take back this user's last change, or their last change to one memory."""
    with store.transaction():
        event = _last_change_to(store, reference) if reference else next(_changes(store), None)
        if event is None:
            raise MemloraError("You have made no change that is left to undo.")
        if event.kind == events.PURGED or event.data.get("purged"):
            raise MemloraError(
                "Your last change was a purge, which cannot be undone. "
                "To undo an earlier one, name its memory."
            )
        parts = store.db.execute(
            "SELECT id FROM events WHERE kind = ? AND json_extract(data, ?) = ?",
            (event.kind, f"$.{PART_OF}", event.id),
        ).fetchall()
        for undone in (event.id, *(part["id"] for part in parts)):
            store.record(events.UNDONE, undone)
        if event.kind == events.SESSION_FORGOTTEN:
            read_again(store, event.subject)
    change = "correct" if event.data.get("corrects") else _CHANGES[event.kind]
    return Undone(change, _memories_of(store, event))


def _changes(store: Store) -> Iterator[Event]:
    """Yield this user's changes that still stand, the latest first."""
    rows = store.db.execute(
        f"""SELECT * FROM events WHERE kind IN ({", ".join("?" * len(_CHANGES))})
        ORDER BY clock DESC, id DESC""",
        tuple(_CHANGES),
    )
    for event in map(Event.from_row, rows):
        captured_or_erased = event.kind == events.STATED and (
            event.data["source"] or event.text is None
        )
        if captured_or_erased or PART_OF in event.data or event.author not in store.people.mine:
            continue
        if event in store.projector.in_force(event.subject, event.kind):
            yield event


def _last_change_to(store: Store, reference: str) -> Event:
    memory = reading.find_memory(store.db, reference)
    query = "SELECT id FROM statements WHERE memory = ?"
    statements = {row["id"] for row in store.db.execute(query, (memory["id"],))}
    for event in _changes(store):
        if statements & {event.subject, event.data.get("other")}:
            return event
    advice = "change it" if memory["status"] == kinds.CURRENT else "make it current again"
    raise MemloraError(
        f"You have made no change to {reference}. `memlora correct {reference}` can {advice}."
    )


def _memories_of(store: Store, event: Event) -> list[str]:
    rows = store.db.execute(
        """SELECT DISTINCT memory FROM statements
        WHERE (id IN (?1, ?2, ?3) OR session = ?1) AND type != ?4 ORDER BY said_at""",
        (event.subject, event.data.get("other"), event.data.get("corrects"), kinds.RETRACTION),
    )
    return [row["memory"] for row in rows]
