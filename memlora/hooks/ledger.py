"""The render ledger: which wording of which memory a context already holds."""

import sqlite3

from memlora.hooks.call import Call

SHOWN = "shown"
# Set by the block: memories with a higher `seq` than this landed too late for it.
BLOCK, NEWEST = "block", "newest"


def unseen(call: Call, memories: list[sqlite3.Row]) -> list[sqlite3.Row]:
    shown = call.notes.marks(SHOWN) if memories else {}
    return [memory for memory in memories if shown.get(memory["id"]) != memory["wording"]]


def record(call: Call, action: str, memories: list[sqlite3.Row], text: str) -> None:
    call.notes.mark(SHOWN, {memory["id"]: memory["wording"] for memory in memories})
    call.notes.log(action, memories=[memory["id"] for memory in memories], bytes=len(text.encode()))
