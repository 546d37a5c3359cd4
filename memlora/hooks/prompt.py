"""UserPromptSubmit: the few memories that bear on the prompt, and those the block just missed."""

import sqlite3

from memlora.clients.interface import Reply
from memlora.hooks import ledger
from memlora.hooks.call import Call
from memlora.retrieval.answers import Answers
from memlora.retrieval.frame import notes
from memlora.retrieval.relevance import MAX_RECALLED, relevant
from memlora.retrieval.search import Query
from memlora.store import finding

HEADING = "Recorded notes from earlier sessions that may bear on this prompt:"
_NOT_TYPED = ("<task-notification", "<hook_prompt", "<subagent_notification")


def handle(call: Call) -> Reply | None:
    prompt = call.text("prompt").strip()
    if prompt.startswith(_NOT_TYPED):
        return None
    stores, audience = call.stores(), call.audience()
    memories: list[sqlite3.Row] = []
    disputes: dict[str, str] = {}
    for db, memory in relevant(stores, prompt) if call.settings.prompt_recall else ():
        if len(memories) < MAX_RECALLED and memory["id"] not in disputes:
            answers = Answers(db, [memory])
            known = {row["id"] for row in memories}
            fresh = ledger.unseen(call, list(filter(audience.needs, answers.memories)))
            memories += [row for row in fresh if row["id"] not in known]
            disputes |= answers.disputes
    late = ledger.unseen(call, _too_late_for_the_block(call))
    memories = list({row["id"]: row for row in memories[:MAX_RECALLED] + late}.values())
    if not memories:
        return None
    text, memories = notes(HEADING, memories, disputes)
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
    if not finding.has_any_after(call.store, int(newest), call.session):
        return []
    from memlora.retrieval.block import Block

    held = Block([call.store], call.project, call.audience()).memories
    return [row for row in held if row["seq"] > int(newest) and row["session"] != call.session]
