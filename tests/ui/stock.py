"""Memories of each kind, stored as given, with no model's opinion of them."""

import uuid

from memlora import clock, kinds
from memlora.actions import drafts
from memlora.conversation import Message
from memlora.store import evidence, reading

DAY_MS = 86_400_000


def put(store, text, kind=kinds.DECISION, before="", after="", days_ago=0, **fields):
    """Store what a user said, amid `before` and `after`; return its id. It is heard by default."""
    (stored,) = store.db.execute("SELECT count(*) FROM statements").fetchone()
    at = clock.now() - days_ago * DAY_MS - 9999 + stored
    draft = drafts.Draft(uuid.uuid4().hex[:16], kind, text, kinds.USER, at, "claude")
    vars(draft).update(fields)
    with store.transaction():
        if before or after:
            said = Message(draft.id, "one", "user", before + text + after, at)
            evidence.add_message(store.db, said, draft.client, [])
            draft.session, draft.source = said.session, said.id
            draft.quote_start, draft.quote_end = len(before), len(before + text)
        drafts.record(store, draft)
    return draft.id


def candidate(store, text, **fields):
    return put(store, text, trust=kinds.CANDIDATE, **fields)


def confirmed(store, text, **fields):
    return put(store, text, authority=kinds.EXPLICIT, trust=kinds.CONFIRMED, **fields)


def texts(store):
    """Return the current memories' words, the oldest first."""
    return [row["text"] for row in reading.list_memories(store.db)]


def memory(store, reference):
    return reading.as_json(reading.find_memory(store.db, reference))
