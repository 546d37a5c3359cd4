"""SessionStart: catch up on what was missed, then hand over the block."""

import os
import sqlite3
import time

from memlora import clients
from memlora.clients.interface import Reply
from memlora.hooks.block import block_reply
from memlora.hooks.call import Call
from memlora.queue import jobs
from memlora.queue.launch import ensure_worker
from memlora.store import inbox
from memlora.store.connection import NotReadyError, begin, get_meta
from memlora.store.cursors import note_root

CATCH_UP_SECONDS = 2.0
POLL_SECONDS, UPGRADE_POLL_SECONDS = 0.02, 0.25
WORTH_A_TIDY = 25


def handle(call: Call) -> Reply | None:
    source = call.text("source")
    deadline = time.monotonic() + CATCH_UP_SECONDS
    _wait_for_an_upgrade(call, deadline)
    behind = _is_behind(call)
    try:
        _ask_for_a_sweep(call)
    except (sqlite3.OperationalError, OSError) as error:
        # A busy, full or read-only store can still be read, and the block matters more.
        from memlora.diagnostics import warn

        warn(call.project.folder, "session-start hook", error)
        behind = False
    if source in ("resume", "fork"):  # The earlier block is still in context.
        return None
    if source == "compact":
        call.notes.clear()
    if behind:
        _wait_for_captures(call.store, deadline)
    reply = block_reply(call) or Reply("")
    reply.notice = _suggestion(call)
    return reply


def _suggestion(call: Call) -> str:
    waiting = inbox.count(call.store, inbox.PROMISING) if call.settings.tidy_reminder else 0
    try:
        is_due = waiting >= WORTH_A_TIDY and call.notes.is_first_today("tidy")
    except sqlite3.Error:  # The block matters more.
        return ""
    return f"memlora: {waiting} possible notes are waiting. Run `memlora tidy`." if is_due else ""


def _is_behind(call: Call) -> bool:
    """Untrusted hooks report nothing, so a fresh transcript may hold the last session."""
    swept_at = int(get_meta(call.store, "swept_at", "0"))
    return jobs.capture_pending(call.store) or clients.last_unreported() > swept_at


def _ask_for_a_sweep(call: Call) -> None:
    with call.store:
        begin(call.store, to_write=True)
        note_root(call.store, call.project.root)
        jobs.enqueue(call.store, jobs.SWEEP, priority=jobs.LIVE)
        jobs.enqueue(call.store, jobs.SURVEY)
        # A pull or a checkout since the last session changes code that no hook saw.
        jobs.enqueue(call.store, jobs.INDEX, call.project.root, jobs.BULK)
    ensure_worker(call.project)


def _wait_for_an_upgrade(call: Call, deadline: float) -> None:
    """The first session after one should not start without its block."""
    while os.path.exists(call.project.store_path) and time.monotonic() < deadline:
        try:
            call.store  # noqa: B018  # Opening it tells.
            return
        except NotReadyError:
            ensure_worker(call.project)
            time.sleep(UPGRADE_POLL_SECONDS)


def _wait_for_captures(db: sqlite3.Connection, deadline: float) -> None:
    while jobs.any_open(db, jobs.SOON) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
