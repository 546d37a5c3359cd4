"""Taking back what this user did to memories, the latest change first, and doing it again."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memlora import kinds
from memlora.actions.explicit import held, transactions
from memlora.actions.sessions import read_again
from memlora.errors import MemloraError
from memlora.store import events, reading, statements
from memlora.store.database import Store
from memlora.store.events import PART_OF, Event

_CHANGES = {
    **dict.fromkeys((events.STATED, events.SCOPED, events.FILED), "remember"),
    events.FORGOT: "forget",
    events.PURGED: "purge",
    events.CHOSE: "review",
    events.KEPT_BOTH: "review",
    events.SESSION_FORGOTTEN: "forget --session",
}
# In the data of an event that repeats the undone one that it names.
_REDOES = "redoes"


@dataclass(frozen=True)
class Undone:
    change: str  # the command that had made it
    memories: list[sqlite3.Row]  # those that it bore on and that still exist
    texts: list[str]  # the words that it had stored


def undo(stores: Sequence[Store], reference: str | None = None) -> Undone:
    """Take back this user's last change, or their last change to one memory."""
    with transactions(stores):
        latest = [_last_change_to(stores, reference)] if reference else _firsts(stores)
        if not latest:
            raise MemloraError("You have made no change that is left to undo.")
        event = max(latest, key=lambda change: change.at)
        if event.kind == events.PURGED or event.data.get("purged"):
            raise MemloraError(
                "Your last change was a purge, which cannot be undone. "
                "To undo an earlier one, name its memory."
            )
        for store, part in _whole(stores, event):
            store.record(events.UNDONE, part.id)
            if part.kind == events.SESSION_FORGOTTEN:
                read_again(store, part.subject)
    return _described(stores, event)


def redo(stores: Sequence[Store]) -> Undone:
    """Make the change that was undone last once more, unless another has been made since."""
    with transactions(stores):
        found = [pair for store in stores if (pair := _last_undone(store))]
        if not found:
            raise MemloraError("Nothing is left to redo.")
        _, event = max(found, key=lambda pair: pair[0])
        about = {_REDOES: event.id}
        for store, part in _whole(stores, event):
            if part.kind not in events.STATING or part.text is not None:
                again = store.record(part.kind, part.subject, part.data | about, part.text, part.at)
                about = {PART_OF: about.get(PART_OF, again.id)}
    return _described(stores, event)


def _firsts(stores: Sequence[Store]) -> list[Event]:
    return [change for store in stores if (change := next(_changes(store), None))]


def _whole(stores: Sequence[Store], event: Event) -> list[tuple[Store, Event]]:
    """Return a change's first event and its parts. One `settle` can write to both stores."""
    found = [(store, event) for store in stores if events.find(store.db, event.id)]
    return found + [
        (s, part) for s in stores for part in events.with_field(s.db, PART_OF, event.id)
    ]


def _is_a_change(store: Store, event: Event) -> bool:
    if event.kind not in _CHANGES or event.author not in store.people.mine:
        return False
    if event.kind not in events.STATING:
        return True
    is_only_read = event.kind == events.FILED and (
        not event.data["corrects"] or "followed" in event.data
    )
    return not (event.data["source"] or event.text is None or is_only_read)


def _changes(store: Store, parts_too: bool = False) -> Iterator[Event]:
    """Yield this user's changes that still stand, the latest first."""
    for event in events.of_kinds(store.db, *_CHANGES, latest_first=True):
        is_wanted = _is_a_change(store, event) and (parts_too or PART_OF not in event.data)
        if is_wanted and event in store.projector.in_force(event.subject, event.kind):
            yield event


def _last_undone(store: Store) -> tuple[int, Event] | None:
    """Return when it was undone, and the change."""
    redone = set()
    for event in events.of_kinds(store.db, events.UNDONE, *_CHANGES, latest_first=True):
        if event.kind == events.UNDONE and event.author in store.people.mine:
            change = events.find(store.db, event.subject)
            if change and PART_OF not in change.data and change.id not in redone:
                return event.at, change
        elif _REDOES in event.data:
            redone.add(event.data[_REDOES])
        elif _is_a_change(store, event) and PART_OF not in event.data:
            break
    return None


def _last_change_to(stores: Sequence[Store], reference: str) -> Event:
    ((store, memory),) = held(stores, [reference])
    own = {statement["id"] for statement in statements.of_memory(store.db, memory["id"])}
    for event in _changes(store, parts_too=True):
        if own & {event.subject, event.data.get("other")}:
            firsts = (events.find(each.db, event.data.get(PART_OF, event.id)) for each in stores)
            return next(filter(None, firsts), event)
    advice = "change it" if memory["status"] == kinds.CURRENT else "make it current again"
    raise MemloraError(
        f"You have made no change to {reference}. `memlora correct {reference}` can {advice}."
    )


def _described(stores: Sequence[Store], event: Event) -> Undone:
    memories, texts = {}, []
    for store, part in _whole(stores, event):
        named = filter(None, (part.subject, part.data.get("other"), part.data.get("corrects")))
        for said in statements.among(store.db, named) + statements.of_session(
            store.db, part.subject
        ):
            memory = reading.find_memory(store.db, said["id"])
            is_noise = memory["status"] == kinds.CANDIDATE and part.kind == events.SESSION_FORGOTTEN
            if said["type"] != kinds.RETRACTION and not is_noise:
                memories[memory["id"]] = memory
        texts += [part.text] if part.text else []
    kept = {memory["text"] for memory in memories.values() if memory["status"] == kinds.CURRENT}
    texts = [text for text in texts if text not in kept]
    usual = "correct" if event.data.get("corrects") else _CHANGES[event.kind]
    return Undone(event.data.get("by", usual), list(memories.values()), texts)
