"""Which of this user's events may leave, and in what form."""

from collections.abc import Iterable, Set
from dataclasses import replace

from memlora.store import events
from memlora.store.database import Store
from memlora.store.events import Event
from memlora.store.people import NOBODY
from memlora.store.sessions import forgotten_sessions

_ABOUT_STATEMENTS = (events.WITHDRAWN, events.LINKED, *events.ACTS)


def unsent(store: Store, on_remote: Set[str]) -> list[Event]:
    """Return the statements that stand, and the events about whatever the remote will then have."""
    log = list(map(Event.from_row, store.db.execute("SELECT * FROM events ORDER BY clock, id")))
    mine = [e for e in log if e.author in store.people.mine and e.id not in on_remote]
    leaving = _standing(store, [event for event in mine if event.kind == events.STATED])
    stated = [e for e in log if e.kind == events.STATED and e.id in on_remote] + leaving
    shared = {event.subject for event in stated} | {event.data["session"] for event in stated}
    leaving += [event for event in mine if _is_about(event, shared)]
    undoable = on_remote | {event.id for event in leaving}
    leaving += [e for e in mine if e.kind == events.UNDONE and e.subject in undoable]
    purged = {e.subject for e in log if e.kind == events.PURGED and e.author in store.people.mine}
    leaving.sort(key=lambda event: event.clock)
    return [_signed(_without_traces(event, purged), store.author) for event in leaving]


def _standing(store: Store, stated: Iterable[Event]) -> list[Event]:
    """Leave out what was undone, withdrawn, or said in a session since forgotten."""
    statements = {statement for (statement,) in store.db.execute("SELECT id FROM statements")}
    forgotten = forgotten_sessions(store.db)
    return [e for e in stated if e.subject in statements and e.data["session"] not in forgotten]


def _is_about(event: Event, shared: Set[str]) -> bool:
    if event.kind not in (*_ABOUT_STATEMENTS, events.SESSION_FORGOTTEN):
        return False
    named = (event.subject, event.data.get("older"), event.data.get("other"))
    return all(name in shared for name in filter(None, named))


def _without_traces(event: Event, purged: Set[str]) -> Event:
    """A purged statement keeps its place, so that what it replaced stays replaced everywhere.

    Neither its words leave, nor anything that a guess at them could be checked against.
    """
    if event.kind == events.STATED and event.subject in purged:
        nowhere = {"source": "", "quote_start": 0, "quote_end": 0}
        return replace(event, text=None, data=event.data | nowhere)
    return replace(event, data={key: each for key, each in event.data.items() if key != "digests"})


def _signed(event: Event, author: str) -> Event:
    return replace(event, author=author) if event.author.startswith(NOBODY) else event
