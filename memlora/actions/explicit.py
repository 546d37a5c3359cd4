"""What people tell memlora outright."""

import sqlite3
import uuid

from memlora import clock, kinds
from memlora.actions import drafts, linking
from memlora.actions.drafts import Draft
from memlora.errors import MemloraError
from memlora.models.toolkit import Toolkit
from memlora.store import events, reading
from memlora.store.database import Store
from memlora.store.view_links import note_view
from memlora.text.redact import REDACTED, redact

# In the data of an event that is made, and undone, together with the event that it names.
PART_OF = "part_of"
# Before white space and secrets are taken out.
MAX_TYPED_CHARS = 10 * kinds.MAX_MEMORY_CHARS


def clean(text: str) -> str:
    """Return the text as it will be stored, or say why it cannot be a memory."""
    if "\0" in text:
        raise MemloraError("The text holds NUL bytes, as UTF-16 does. Give it as UTF-8.")
    if len(text) <= MAX_TYPED_CHARS:
        text = " ".join(redact(text).split())
    if len(text) > kinds.MAX_MEMORY_CHARS:
        raise MemloraError(
            f"A memory holds at most {kinds.MAX_MEMORY_CHARS} characters, and "
            f"{text[:30]!r}... is longer. Split it into separate statements."
        )
    if not any(map(str.isalnum, text)):
        raise MemloraError("There is no text to remember. Give one statement.")
    if not any(map(str.isalnum, text.replace(REDACTED, ""))):
        raise MemloraError("All of that text is secret or private. Say it without the secret.")
    return text


def remember(
    store: Store, toolkit: Toolkit, text: str, kind: str | None = None, client: str = "cli"
) -> str:
    """Store a statement now, and return the id of its memory."""
    from memlora.models.extractor import guess_type

    text = clean(text)
    return _state(store, toolkit, _draft(store, text, kind or guess_type(text), client))


def correct(
    store: Store,
    toolkit: Toolkit,
    reference: str,
    text: str | None,
    kind: str | None = None,
    client: str = "cli",
) -> str:
    """Give a memory new words or a new type, which makes it current; return its id."""
    memory = reading.find_memory(store.db, reference)
    if text is None and memory["text"] == kinds.ERASED:
        raise MemloraError(f"{reference} was purged, so it has no words. Give it new ones.")
    draft = _draft(store, clean(memory["text"] if text is None else text), memory["type"], client)
    draft.type = kind or draft.type
    draft.corrects = memory["wording"]
    draft.said_at = max(draft.said_at, after(store, memory["id"]))
    # These hold the memory together if the session of its wording is forgotten later.
    draft.links += [(draft.id, other, kinds.RESTATES) for other in _other_anchors(store, memory)]
    # Counts only where a teammate's correction is not obeyed: the pair then goes to review.
    draft.links.append((draft.id, memory["wording"], kinds.CONFLICTS))
    return _state(store, toolkit, draft)


def forget(store: Store, reference: str) -> str:
    """Retire a memory, and return its id."""
    with store.transaction():
        memory = reading.find_memory(store.db, reference)
        at = after(store, memory["id"])
        first = store.record(events.FORGOT, memory["wording"], at=at)
        for other in _other_anchors(store, memory):
            store.record(events.FORGOT, other, {PART_OF: first.id}, at=at)
    return str(memory["id"])


def choose(store: Store, kept: str, dropped: str) -> None:
    """Settle a conflict: one memory replaces the other."""
    _settle(store, events.CHOSE, kept, dropped)


def keep_both(store: Store, one: str, other: str) -> None:
    """Settle a conflict: both are true. It also brings back one that the other replaced."""
    _settle(store, events.KEPT_BOTH, one, other)


def uphold(store: Store, reference: str) -> None:
    """Settle a dispute: the memory stays, though a teammate forgot it."""
    with store.transaction():
        memory = reading.find_memory(store.db, reference)
        store.record(events.KEPT_BOTH, memory["wording"], at=after(store, memory["id"]))


def after(store: Store, *memories: str) -> int:
    """Return now, or later if a clock that ran ahead has touched one of these memories."""
    touched = [reading.find_memory(store.db, memory)["touched"] // 1000 for memory in memories]
    return max(clock.now(), *(at + 1 for at in touched))


def _settle(store: Store, kind: str, one: str, other: str) -> None:
    with store.transaction():
        first, second = (reading.find_memory(store.db, memory) for memory in (one, other))
        if first["id"] == second["id"]:
            raise MemloraError(f"{one} and {other} are one memory. Name two.")
        if first["status"] != kinds.CURRENT and first["replaced_by"] != second["id"]:
            raise MemloraError(f"{one} is {first['status']}. Name a current memory to keep.")
        at = after(store, first["id"], second["id"])
        store.record(kind, first["wording"], {"other": second["wording"]}, at=at)


def _other_anchors(store: Store, memory: sqlite3.Row) -> list[str]:
    """Return a statement from each other session, since a session can be forgotten whole."""
    query = "SELECT min(id) FROM statements WHERE memory = ? AND session != ? GROUP BY session"
    return [row[0] for row in store.db.execute(query, (memory["id"], memory["session"]))]


def _draft(store: Store, text: str, kind: str, client: str) -> Draft:
    # Lines that are remembered within one millisecond must still keep their order.
    query = "SELECT said_at FROM statements WHERE source = '' ORDER BY seq DESC LIMIT 1"
    latest = max((row[0] for row in store.db.execute(query)), default=0)
    statement = events.statement_id(uuid.uuid4().hex, "")
    return Draft(statement, kind, text, kinds.EXPLICIT, max(clock.now(), latest + 1), client)


def _state(store: Store, toolkit: Toolkit, draft: Draft) -> str:
    given = list(draft.links)
    linking.link(store.db, toolkit, [draft])
    draft.links = [link for link in draft.links if link[1] != draft.corrects] + given
    with store.transaction():
        drafts.record(store, draft)
        note_view(store.db, store.project, draft.id)
    return str(reading.find_memory(store.db, draft.id)["id"])
