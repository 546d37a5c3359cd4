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
from memlora.store import backups, events, reading, recovery
from memlora.store.connection import get_meta, set_meta
from memlora.store.database import Store
from memlora.store.events import Event
from memlora.store.notes import discard_if_damaged, open_notes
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
        query = "SELECT id FROM memories WHERE text = ?"
        erased = {row["id"] for row in store.db.execute(query, (kinds.ERASED,))} - {memory["id"]}
    return [memory, *(row for row in before if row["id"] in erased and row["text"] != kinds.ERASED)]


def purge_session(store: Store, session: str) -> list[sqlite3.Row]:
    """Forget a session and erase all that was said in it; return the memories that this ends."""
    with worker_paused(store.project):
        with store.transaction():
            ended = forget_session(store, session, purged=True)
            query = """SELECT DISTINCT subject FROM events
                WHERE kind = ? AND json_extract(data, '$.session') = ?"""
            stated = [row[0] for row in store.db.execute(query, (events.STATED, session))]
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
        granted = len(_purges(store))
    _erase_files(store)
    with store.transaction():
        set_meta(store.db, _GRANTED, granted)


def _is_due(store: Store) -> bool:
    purges = _purges(store)
    return get_meta(store.db, _GRANTED, "0") != str(len(purges)) or any(
        _unerased(store, purge) for purge in purges
    )


def _purges(store: Store) -> list[Event]:
    query = "SELECT * FROM events WHERE id IN (SELECT id FROM acts WHERE kind = ?)"
    return [Event.from_row(row) for row in store.db.execute(query, (events.PURGED,))]


def _unerased(store: Store, purge: Event) -> list[Event]:
    """Return the wordings that a purge has yet to erase. A teammate's reaches only their own."""
    return [
        stated
        for stated in events.about(store.db, purge.subject, events.STATED)
        if stated.text is not None
        and (purge.author in store.people.mine or purge.author == stated.author)
    ]


def _wish_away(store: Store, memory: str) -> None:
    """Purge a memory's statements, its corrections (undone ones too), and "forget that" on it."""
    statements = store.db.execute(
        """WITH RECURSIVE
        fixes AS MATERIALIZED (
            SELECT subject, json_extract(data, '$.corrects') AS corrects FROM events
            WHERE kind = ?2 AND corrects IS NOT NULL
                AND subject NOT IN (SELECT id FROM statements)),
        own (id) AS (
            SELECT id FROM statements WHERE memory = ?1
            UNION SELECT subject FROM fixes JOIN own ON corrects = own.id)
        SELECT id FROM own
        UNION SELECT id FROM statements WHERE type = ?3
            AND id IN (SELECT newer FROM links WHERE older IN own AND relation = ?4)""",
        (memory, events.STATED, kinds.RETRACTION, kinds.REPLACES),
    ).fetchall()
    at = after(store, memory)
    for (statement,) in statements:
        store.record(events.PURGED, statement, at=at)


def _erase_records(store: Store) -> None:
    own = [purge for purge in _purges(store) if purge.author in store.people.mine]
    for session in {purge.data["session"] for purge in own if "session" in purge.data}:
        # The rows stay, so that a fork of the session, which repeats their ids, is not read anew.
        store.db.execute("UPDATE messages SET text = '' WHERE session = ?", (session,))
        store.db.execute("DELETE FROM edits WHERE session = ?", (session,))
    fresh = [purge for purge in own if "session" not in purge.data and _unerased(store, purge)]
    _erase_evidence(store, _follow_traces(store, fresh) if fresh else {})
    for purge in _purges(store):
        erased = [(stated.id,) for stated in _unerased(store, purge)]
        store.db.executemany("UPDATE events SET text = NULL WHERE id = ?", erased)
    store.db.execute("UPDATE jobs SET error = ? WHERE error IS NOT NULL", (kinds.ERASED,))


def _follow_traces(store: Store, purges: Sequence[Event]) -> dict[str, list[Span]]:
    """Leave tombstones, purge the statements that repeat the words, and return where they stand."""
    wordings = {stated.id: stated for purge in purges for stated in _unerased(store, purge)}
    traces = Traces(store.db, list(wordings.values()))
    digests = sorted(filter(None, set(map(tombstone, traces.passages))))
    latest, tombstones = max(purges, key=lambda purge: purge.clock), Tombstones(digests)
    query = "SELECT * FROM events WHERE kind = ? AND text IS NOT NULL"
    for stated in map(Event.from_row, store.db.execute(query, (events.STATED,)).fetchall()):
        remembered_anew = not stated.data["source"] and stated.clock > latest.clock
        if stated.id in wordings or remembered_anew:
            continue
        if tombstones.find(stated.text or "") or traces.is_echo(stated):
            _purge_repeat(store, stated)
            traces.add_quote(stated)
    store.record(events.PURGED, latest.subject, {"digests": digests}, at=latest.at)
    return traces.spans


def _purge_repeat(store: Store, stated: Event) -> None:
    """A memory that is worded this way goes; one that has other words loses only these."""
    query = "SELECT id FROM memories WHERE wording = ?"
    if memory := store.db.execute(query, (stated.subject,)).fetchone():
        _wish_away(store, memory["id"])
    else:
        # Dated before its statement, a purge has nothing to retire.
        store.record(events.PURGED, stated.subject, at=stated.data["said_at"] - 1)


def _erase_evidence(store: Store, spans: dict[str, list[Span]]) -> None:
    tombstones = Tombstones.load(store.db)
    changed = [
        (blank(text, found), message)
        for message, text in store.db.execute("SELECT id, text FROM messages")
        if (found := tombstones.find(text) + spans.get(message, []))
    ]
    store.db.executemany("UPDATE messages SET text = ? WHERE id = ?", changed)


def _erase_files(store: Store) -> None:
    project = store.project
    backups.start_afresh(store)
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(project.path(recovery.FOLDER))
    leftovers = [*Path(project.folder).glob(f"{recovery.DRAFT}*")]
    for folder in (project.folder, memlora_home()):
        leftovers += Path(folder).glob(f"{diagnostics.LOG_NAME}*")
    for path in leftovers:
        path.unlink(missing_ok=True)
    _erase_notes(store)
    store.db.execute("VACUUM")  # Free pages hold old words.
    (busy, _, _) = store.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if busy:
        raise MemloraError(
            "Another program is reading the store, so the text is still on disk. "
            "Close it, and purge again."
        )


def _erase_notes(store: Store) -> None:
    """Drop the log's entries on purged memories: their reasons can quote the words."""
    discard_if_damaged(store.project)
    with contextlib.closing(open_notes(store.project)) as notes:
        purged = {(purge.subject,) for purge in _purges(store)}
        notes.executemany("DELETE FROM log WHERE instr(detail, ?)", purged)
        notes.execute("VACUUM")
