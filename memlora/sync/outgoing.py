"""Which of this user's events may leave, and in what form."""

from collections.abc import Iterable, Set
from dataclasses import replace

from memlora import kinds
from memlora.store import events, statements
from memlora.store.database import Store
from memlora.store.events import Event
from memlora.store.people import NOBODY
from memlora.store.reading import list_memories
from memlora.store.sessions import forgotten_sessions

_TRAVELLING = (events.STATED, events.SCOPED)
_ABOUT_STATEMENTS = (events.WITHDRAWN, events.LINKED, *events.ACTS)


def unsent(store: Store, on_remote: Set[str], heard_too: bool = True) -> list[Event]:
    """Return the statements that stand, and the events about whatever the remote will then have."""
    log = list(events.of_kinds(store.db))
    mine = [e for e in log if e.author in store.people.mine and e.id not in on_remote]
    leaving = _standing(store, [event for event in mine if event.kind in _TRAVELLING], heard_too)
    stated = [e for e in log if e.kind in _TRAVELLING and e.id in on_remote] + leaving
    shared = {event.subject for event in stated} | {event.data["session"] for event in stated}
    leaving += [event for event in mine if _is_about(event, shared)]
    undoable = on_remote | {event.id for event in leaving}
    leaving += [e for e in mine if e.kind == events.UNDONE and e.subject in undoable]
    purged = {e.subject for e in log if e.kind == events.PURGED and e.author in store.people.mine}
    leaving.sort(key=lambda event: event.clock)
    return [_signed(_without_traces(event, purged), store.author) for event in leaving]


def _standing(store: Store, stated: Iterable[Event], heard_too: bool) -> list[Event]:
    """Leave out candidates, and what was undone, withdrawn, or said in a session since
    forgotten.
    """
    wanted = (kinds.CONFIRMED, kinds.HEARD) if heard_too else (kinds.CONFIRMED,)
    demoted = {
        row["id"] for row in list_memories(store.db, True) if row["trust"] == kinds.CANDIDATE
    }
    sound = {
        row["id"]
        for row in statements.everything(store.db)
        if (row["trust"] in wanted or row["type"] == kinds.RETRACTION)
        and row["memory"] not in demoted
    }
    forgotten = forgotten_sessions(store.db)
    return [e for e in stated if e.subject in sound and e.data["session"] not in forgotten]


def _is_about(event: Event, shared: Set[str]) -> bool:
    if event.kind not in (*_ABOUT_STATEMENTS, events.SESSION_FORGOTTEN):
        return False
    named = (event.subject, event.data.get("older"), event.data.get("other"))
    return all(name in shared for name in filter(None, named))


def _without_traces(event: Event, purged: Set[str]) -> Event:
    """A purged statement keeps its place, so that what it replaced stays replaced everywhere.

    Neither its words leave, nor anything that a guess at them could be checked against.
    """
    is_purged = event.kind in _TRAVELLING and event.subject in purged
    left_out = ("digests", *events.WORDY_TRAITS) if is_purged else ("digests", "setting")
    data = {key: each for key, each in event.data.items() if key not in left_out}
    if is_purged:
        return replace(
            event, text=None, data=data | {"source": "", "quote_start": 0, "quote_end": 0}
        )
    return replace(event, data=data)


def _signed(event: Event, author: str) -> Event:
    return replace(event, author=author) if event.author.startswith(NOBODY) else event
