"""Hands a new context the block."""

import sqlite3

from memlora.clients.interface import Reply
from memlora.hooks import lane, ledger
from memlora.hooks.call import Call
from memlora.retrieval.block import Block
from memlora.retrieval.frame import size
from memlora.store import finding


def block_reply(call: Call) -> Reply | None:
    briefing = lane.briefing(call.project.root) if call.project.root != call.project.main else ""
    if not call.settings.session_block:
        return Reply(briefing)
    newest = finding.newest_seq(call.store)
    block = Block(call.stores(), call.project, call.audience(), taken=size(briefing))
    try:
        call.notes.mark(ledger.BLOCK, {ledger.NEWEST: str(newest)})
        if block.text:
            ledger.record(call, "block", block.memories, block.text)
    except sqlite3.Error as error:  # At worst a memory is shown twice; the block matters more.
        from memlora.diagnostics import warn

        warn(call.project.folder, "render ledger", error)
    return Reply("\n".join(filter(None, (briefing, block.text))))
