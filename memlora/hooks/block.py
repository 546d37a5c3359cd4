"""Hands a new context the block."""

import sqlite3

from memlora.clients.interface import Reply
from memlora.hooks import ledger
from memlora.hooks.call import Call
from memlora.retrieval.block import Block
from memlora.store import finding


def block_reply(call: Call) -> Reply | None:
    if not call.settings.session_block:
        return None
    newest = finding.newest_seq(call.store)
    block = Block(call.stores(), call.project, call.audience())
    try:
        call.notes.mark(ledger.BLOCK, {ledger.NEWEST: str(newest)})
        if block.text:
            ledger.record(call, "block", block.memories, block.text)
    except sqlite3.Error as error:  # At worst a memory is shown twice; the block matters more.
        from memlora.diagnostics import warn

        warn(call.project.folder, "render ledger", error)
    return Reply(block.text)
