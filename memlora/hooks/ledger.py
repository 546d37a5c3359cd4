"""The render ledger: which wording of which memory a context already holds."""

import sqlite3

from memlora.hooks.call import Call
from memlora.text.words import STOP_WORDS, stem, words

SHOWN = "shown"
# Set by the block: memories with a higher `seq` than this landed too late for it.
BLOCK, NEWEST = "block", "newest"
MAX_WORDS_LOGGED = 8


def unseen(call: Call, memories: list[sqlite3.Row]) -> list[sqlite3.Row]:
    shown = call.notes.marks(SHOWN) if memories else {}
    return [memory for memory in memories if shown.get(memory["id"]) != memory["wording"]]


def record(call: Call, action: str, memories: list[sqlite3.Row], text: str, **why: object) -> None:
    call.notes.mark(SHOWN, {memory["id"]: memory["wording"] for memory in memories})
    ids = [memory["id"] for memory in memories]
    wordings = [memory["wording"] for memory in memories]
    call.notes.log(action, memories=ids, wordings=wordings, bytes=len(text.encode()), **why)


def shared_words(memories: list[sqlite3.Row], terms: set[str]) -> list[str]:
    """Say why for the log, in the memories' words alone: a prompt or a call may hold secrets."""
    said = (word for memory in memories for word in words(memory["text"]) if word not in STOP_WORDS)
    return list(dict.fromkeys(word for word in said if stem(word) in terms))[:MAX_WORDS_LOGGED]
