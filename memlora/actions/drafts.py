"""A statement on its way into the store."""

from dataclasses import dataclass, field

from memlora.conversation import Message
from memlora.extraction.facts import Fact
from memlora.store import events
from memlora.store.database import Store
from memlora.supersession.claims import Claim
from memlora.supersession.standing import moment


@dataclass
class Draft:
    id: str
    type: str
    text: str
    authority: str
    said_at: int
    client: str
    position: int = 0
    score: float = 1.0
    session: str = ""
    source: str = ""
    quote_start: int = 0
    quote_end: int = 0
    corrects: str | None = None
    # (newer id, older id, relation), filled in by linking before the transaction begins
    links: list[tuple[str, str, str]] = field(default_factory=list)

    @property
    def claim(self) -> Claim:
        at = moment(self.said_at, self.position)
        return Claim(self.type, self.text, self.authority, at, self.session, self.source)


def draft_of(fact: Fact, position: int, said: Message, source: Message, client: str) -> Draft:
    """`said` is the message that made it a fact; `source`, maybe earlier, holds its words."""
    start = max(source.text.find(fact.quote), 0)
    return Draft(
        id=events.statement_id(fact.source, fact.quote),
        type=fact.type,
        text=fact.text,
        authority=fact.authority,
        said_at=said.at,
        client=client,
        position=position,
        score=round(float(fact.score), 4),
        session=said.session,
        source=fact.source,
        quote_start=start,
        quote_end=start + len(fact.quote),
    )


def record(store: Store, draft: Draft) -> events.Event:
    """Append a draft's events, inside a transaction."""
    data = {name: getattr(draft, name) for name in events.STATED_FIELDS}
    stated = store.record(events.STATED, draft.id, data, draft.text)
    record_links(store, draft)
    return stated


def record_links(store: Store, draft: Draft) -> None:
    for newer, older, relation in draft.links:
        store.record(events.LINKED, newer, {"older": older, "relation": relation})
