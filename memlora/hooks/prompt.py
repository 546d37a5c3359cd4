"""UserPromptSubmit: the few memories that bear on the prompt, and those the block just missed."""

import sqlite3

from memlora.clients.interface import Reply
from memlora.hooks import ledger
from memlora.hooks.call import Call
from memlora.retrieval.answers import Answers
from memlora.retrieval.frame import notes
from memlora.retrieval.relevance import relevant
from memlora.retrieval.search import Query

HEADING = "Recorded notes from earlier sessions that may bear on this prompt:"
_NOT_TYPED = ("<task-notification", "<hook_prompt", "<subagent_notification")


def handle(call: Call) -> Reply | None:
    prompt = call.text("prompt").strip()
    if prompt.startswith(_NOT_TYPED):
        return None
    found = relevant(call.store, prompt) if call.settings.prompt_recall else []
    found += _too_late_for_the_block(call)
    if not found:
        return None
    answers = Answers(call.store, found)
    memories = ledger.unseen(call, answers.memories)
    if not memories:
        return None
    text, memories = notes(HEADING, memories, answers.disputes)
    shared = ledger.shared_words(memories, set(Query(prompt).terms))
    ledger.record(call, "recall", memories, text, words=shared)
    return Reply(text)


def _too_late_for_the_block(call: Call) -> list[sqlite3.Row]:
    """Return what a block would hold now and did not, until earlier captures have all landed."""
    newest = call.notes.get(ledger.BLOCK, ledger.NEWEST)
    if not newest:
        return []
    from memlora.queue import jobs

    if not jobs.any_open(call.store, jobs.SOON):
        call.notes.mark(ledger.BLOCK, {ledger.NEWEST: ""})
    landed = "SELECT 1 FROM memories WHERE seq > ? AND session != ? LIMIT 1"
    if not call.store.execute(landed, (int(newest), call.session)).fetchone():
        return []
    from memlora.retrieval.block import Block

    held = Block(call.store, call.project).memories
    return [row for row in held if row["seq"] > int(newest) and row["session"] != call.session]
