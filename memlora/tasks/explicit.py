"""What people tell memlora outright."""

import uuid

from memlora import clock, kinds
from memlora.errors import MemloraError
from memlora.extraction.redact import redact
from memlora.store import events, reading
from memlora.store.database import Store
from memlora.tasks import drafts, linking
from memlora.tasks.drafts import Draft
from memlora.tasks.toolkit import Toolkit


def clean(text: str) -> str:
    """Return the text as it will be stored, or say why it cannot be a memory."""
    if len(text) <= 10 * kinds.MAX_MEMORY_CHARS:
        text = " ".join(redact(text.encode(errors="replace").decode()).split())
    if not text:
        raise MemloraError("There is no text to remember. Give one statement.")
    if len(text) > kinds.MAX_MEMORY_CHARS:
        raise MemloraError(
            f"A memory holds at most {kinds.MAX_MEMORY_CHARS} characters, and "
            f"{text[:30]!r}... has {len(text)}. Split it into separate statements."
        )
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
    draft = _draft(store, clean(memory["text"] if text is None else text), memory["type"], client)
    draft.type = kind or draft.type
    draft.corrects = memory["wording"]
    draft.said_at = max(draft.said_at, after(store, memory["id"]))
    # Counts only where a teammate's correction is not obeyed: the pair then goes to review.
    draft.links.append((draft.id, memory["wording"], kinds.CONFLICTS))
    return _state(store, toolkit, draft)


def forget(store: Store, reference: str) -> str:
    """Retire a memory, and return its id."""
    memory = reading.find_memory(store.db, reference)
    with store.transaction():
        store.record(events.FORGOT, memory["wording"], at=after(store, memory["id"]))
    return str(memory["id"])


def after(store: Store, *memories: str) -> int:
    """Return now, or later if a clock that ran ahead has touched one of these memories."""
    touched = [reading.find_memory(store.db, memory)["touched"] // 1000 for memory in memories]
    return max(clock.now(), *(at + 1 for at in touched))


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
    return str(reading.find_memory(store.db, draft.id)["id"])
