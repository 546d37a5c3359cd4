"""Erases purged words from every file of the project.

A PURGED event states the wish, and `erase` grants it. That is safe to run again, and the worker
runs it after every change of the log, so an interrupted or a synced purge is finished too.
"""

import contextlib
import shutil
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from memlora import diagnostics, kinds
from memlora.actions.explicit import after
from memlora.actions.sessions import forget_session
from memlora.actions.traces import Traces
from memlora.errors import MemloraError
from memlora.locations import memlora_home
from memlora.project import Project
from memlora.queue.pause import worker_paused
from memlora.store import backups, erasing, events, evidence, notes, reading, recovery, statements
from memlora.store.connection import get_meta, set_meta
from memlora.store.database import Store
from memlora.store.events import Event
from memlora.store.tombstones import Span, Tombstones, blank, tombstone

# How many PURGED events have been carried out to the last file.
_GRANTED = "purges_granted"


def purge_memory(store: Store, reference: str) -> list[sqlite3.Row]:
    """Forget a memory and erase its words; return it, and any other that held them."""
    with worker_paused(store.project):
        memory = reading.find_memory(store.db, reference)
        before = reading.list_memories(store.db, everything=True)
        with store.transaction():
            _wish_away(store, memory["id"])
        erase(store)
        now = reading.list_memories(store.db, everything=True)
        erased = {row["id"] for row in now if row["text"] == kinds.ERASED} - {memory["id"]}
    others = (row for row in before if row["id"] in erased and row["status"] != kinds.CANDIDATE)
    return [memory, *(row for row in others if row["text"] != kinds.ERASED)]


def purge_session(store: Store, session: str) -> list[sqlite3.Row]:
    """Forget a session and erase all that was said in it; return the memories that this ends."""
    with worker_paused(store.project):
        with store.transaction():
            ended = forget_session(store, session, purged=True)
            said = events.with_field(store.db, "session", session)
            stated = sorted({event.subject for event in said if event.kind in events.STATING})
            for subject in stated or [session]:  # One without memories is erased all the same.
                store.record(events.PURGED, subject, {"session": session})
        erase(store)
    return ended


def finish_purges(project: Project) -> None:
    """Carry out the purges that have arrived from another device. Quick if there are none."""
    with Store(project) as store:
        if _is_due(store):
            with worker_paused(project):
                erase(store)


def erase(store: Store) -> None:
    """Carry out every purge. The caller is the worker, or has paused it."""
    if not _is_due(store):
        return
    backups.top_up(store)  # A new store must first take in what only the backups hold.
    with store.transaction():
        set_meta(store.db, _GRANTED, "")
        _erase_records(store)
        store.rebuild()
        granted = len(events.purges(store.db))
    erase_files(store)
    with store.transaction():
        set_meta(store.db, _GRANTED, granted)


def _is_due(store: Store) -> bool:
    purges = events.purges(store.db)
    return get_meta(store.db, _GRANTED, "0") != str(len(purges)) or any(
        _unerased(store, purge) for purge in purges
    )


def _unerased(store: Store, purge: Event) -> list[Event]:
    """Return the wordings that a purge has yet to erase. A teammate's reaches only their own."""
    return [
        stated
        for stated in events.about(store.db, purge.subject, *events.STATING, events.FLAGGED)
        if stated.text is not None
        and (purge.author in store.people.mine or purge.author == stated.author)
    ]


def _wish_away(store: Store, memory: str) -> None:
    at = after(store, memory)
    for statement in erasing.statements_to_purge(store.db, memory):
        store.record(events.PURGED, statement, at=at)


def _erase_records(store: Store) -> None:
    own = [purge for purge in events.purges(store.db) if purge.author in store.people.mine]
    for session in {purge.data["session"] for purge in own if "session" in purge.data}:
        erasing.erase_session(store, session)
    fresh = [purge for purge in own if "session" not in purge.data and _unerased(store, purge)]
    _erase_evidence(store, _follow_traces(store, fresh) if fresh else {})
    for purge in events.purges(store.db):
        for stated in _unerased(store, purge):
            erasing.erase_event(store, stated)
    erasing.erase_job_errors(store)


def _follow_traces(store: Store, purges: Sequence[Event]) -> dict[str, list[Span]]:
    """Leave tombstones, purge the statements that repeat the words, and return where they stand."""
    wordings = {
        stated.id: stated
        for purge in purges
        for stated in _unerased(store, purge)
        if stated.kind in events.STATING
    }
    traces = Traces(store.db, list(wordings.values()))
    digests = sorted(filter(None, set(map(tombstone, traces.passages))))
    latest, tombstones = max(purges, key=lambda purge: purge.clock), Tombstones(digests)
    for stated in list(events.of_kinds(store.db, *events.STATING)):
        remembered_anew = not stated.data["source"] and stated.clock > latest.clock
        if stated.text is None or stated.id in wordings or remembered_anew:
            continue
        if tombstones.find(stated.text) or traces.is_echo(stated):
            _purge_repeat(store, stated)
            traces.add_quote(stated)
    store.record(events.PURGED, latest.subject, {"digests": digests}, at=latest.at)
    return traces.spans


def _purge_repeat(store: Store, stated: Event) -> None:
    """A memory that is worded this way goes; one that has other words loses only these."""
    said = statements.find(store.db, stated.subject)
    memory = said and said["memory"] and reading.find_memory(store.db, stated.subject)
    if memory and memory["wording"] == stated.subject:
        _wish_away(store, memory["id"])
    else:
        # Dated before its statement, a purge has nothing to retire.
        store.record(events.PURGED, stated.subject, at=stated.data["said_at"] - 1)


def _erase_evidence(store: Store, spans: dict[str, list[Span]]) -> None:
    tombstones = Tombstones.load(store.db)
    changed = {
        row["id"]: blank(row["text"], found)
        for row in evidence.all_messages(store.db)
        if (found := tombstones.find(row["text"]) + spans.get(row["id"], []))
    }
    erasing.rewrite_messages(store, changed)


def erase_files(store: Store) -> None:
    project = store.project
    backups.start_afresh(store)
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(project.path(recovery.FOLDER))
    leftovers = [*Path(project.folder).glob(f"{recovery.DRAFT}*")]
    for folder in (project.folder, memlora_home()):
        leftovers += Path(folder).glob(f"{diagnostics.LOG_NAME}*")
    for path in leftovers:
        path.unlink(missing_ok=True)
    notes.drop_entries_on(project, {purge.subject for purge in events.purges(store.db)})
    if not erasing.drop_free_pages(store.db):
        raise MemloraError(
            "Another program is reading the store, so the text is still on disk. "
            "Close it, and purge again."
        )
