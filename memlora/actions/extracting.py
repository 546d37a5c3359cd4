"""From one message to the linked drafts that it adds. Runs outside any transaction."""

import sqlite3
from collections.abc import Sequence

from memlora import kinds
from memlora.actions.drafts import Draft, draft_of
from memlora.conversation import Message
from memlora.models.toolkit import Toolkit
from memlora.store import statements
from memlora.store.tombstones import BLANK


def drafts_in(
    toolkit: Toolkit, message: Message, history: Sequence[Message], client: str
) -> list[Draft]:
    sources = {earlier.id: earlier for earlier in (*history, message)}
    drafts: dict[str, Draft] = {}
    for position, fact in enumerate(toolkit.extractor.extract(message, history)):
        draft = draft_of(fact, position, message, sources[fact.source], client)
        if BLANK not in draft.text:  # What is left of a purged sentence says something else.
            drafts.setdefault(draft.id, draft)
    return list(drafts.values())


def is_news(db: sqlite3.Connection, draft: Draft) -> bool:
    """Words that are stored already count again only when someone weightier accepts them."""
    known = statements.find(db, draft.id)
    return not known or weight(draft.trust, draft.authority) > weight(
        known["trust"], known["authority"]
    )


def weight(trust: str, authority: str) -> tuple[int, int]:
    return kinds.TRUST_RANK[trust], kinds.AUTHORITY_RANK[authority]
