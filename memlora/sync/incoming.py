"""Reads the remote's logs whole, and picks out the events that are new and sound.

Nothing is kept about earlier syncs, so a store that was reset, restored or copied cannot be
mistaken about what either side has.
"""

import sqlite3
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import BaseModel, ValidationError

from memlora import clock, kinds
from memlora.store import events
from memlora.store.events import Event
from memlora.sync.records import EventId, Record, first_fault
from memlora.sync.remote import Remote, UnreadableLogError

MAX_LOGS = 1_000
MAX_EVENT_BYTES = 16_000
MAX_NEW_EVENTS = 200_000
MAX_MS_AHEAD = 24 * 3600 * 1000


class _Identified(BaseModel):
    id: EventId


class _RefusedError(Exception):
    """One event is left out."""


@dataclass
class Incoming:
    ids: set[str] = field(default_factory=set)  # of every event on the remote
    new: dict[str, Event] = field(default_factory=dict)
    unreadable: set[str] = field(default_factory=set)  # devices
    warnings: list[str] = field(default_factory=list)


def read(db: sqlite3.Connection, remote: Remote, tips: Mapping[str, str]) -> Incoming:
    incoming, known = Incoming(), events.ids(db)
    if len(tips) > MAX_LOGS:
        incoming.warnings.append(f"Read only {MAX_LOGS} logs. Delete unused ones on the remote.")
    for device, tip in list(tips.items())[:MAX_LOGS]:
        refusals: Counter[str] = Counter()
        try:
            for line in remote.lines(tip):
                try:
                    _take(line, known, incoming)
                except ValidationError as error:
                    refusals[first_fault(error)] += 1
                except _RefusedError as error:
                    refusals[str(error)] += 1
        except UnreadableLogError as error:
            incoming.unreadable.add(device)
            incoming.warnings.append(f"Could not read all of log {device}: {error}.")
        incoming.warnings += [
            f"Left out {times} of the events in log {device}: {reason}."
            for reason, times in refusals.most_common(3)
        ]
    return incoming


def _take(line: bytes, known: set[str], incoming: Incoming) -> None:
    if len(line) > MAX_EVENT_BYTES:
        raise _RefusedError(f"over {MAX_EVENT_BYTES} bytes")
    event_id = _Identified.model_validate_json(line).id
    incoming.ids.add(event_id)
    if event_id in known or event_id in incoming.new:
        return
    if len(incoming.new) == MAX_NEW_EVENTS:
        raise _RefusedError("too many at once; sync again for the rest")
    event = Record.model_validate_json(line).event()
    if event.kind == events.CHANGESET_APPLIED:
        raise _RefusedError("a workspace's record, which does not travel")
    if (
        event.kind in (events.NOTICED, events.FILED)
        or event.data.get("file")
        or event.data.get("scope") == kinds.PERSONAL
    ):
        raise _RefusedError(
            "a candidate, a line of a file or a personal memory, none of which travels"
        )
    said_at = event.data["said_at"] if event.kind in events.STATING else 0
    # It would outrank all that is said until then. Bounded by the time, the logical clock can
    # never be pushed so high that the events which follow it are refused.
    if max(event.at, said_at, event.clock) > clock.now() + MAX_MS_AHEAD:
        raise _RefusedError("dated in the future; check both machines' clocks")
    incoming.new[event.id] = event
