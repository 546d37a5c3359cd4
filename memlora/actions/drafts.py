"""A statement on its way into the store."""

import json
import sqlite3
import zlib
from dataclasses import dataclass, field
from typing import Any, Self

from memlora import kinds
from memlora.conversation import Message
from memlora.extraction import cues
from memlora.extraction.facts import Fact
from memlora.guard.checks import Check
from memlora.store import events
from memlora.store.database import Store
from memlora.supersession.change_cues import says_it_changed
from memlora.supersession.claims import Claim
from memlora.supersession.standing import moment

# So much of the same text beside a sentence, in several sessions, shows a program's hand.
SETTING_CHARS = 60

Link = tuple[str, str, str]  # the newer statement's id, the older one's, and the relation


@dataclass
class Draft:
    """`events.TRAITS` explains the fields from `standing` on."""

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
    standing: bool = True
    scope: str = kinds.PROJECT
    branch: str = ""
    paths: list[str] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    checks: list[Check] | None = None
    trust: str = ""
    plain: bool = True
    own: bool = True
    gathers: bool = False
    pointed: bool = False
    setting: str = ""
    file: str = ""
    line: int = 0
    loaded_by: str = ""
    # Linking fills these in before the transaction, and may promote what is `nearly` heard.
    links: list[Link] = field(default_factory=list, compare=False)
    nearly: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        self.trust = self.trust or kinds.usual_trust(self.authority)

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> Self:
        fields = {name: row[name] for name in ("id", "text", *events.STATED_FIELDS, *events.TRAITS)}
        fields |= {name: json.loads(row[name] or "null") for name in ("paths", "topics", "checks")}
        flags = [name for name, usual in events.TRAITS.items() if isinstance(usual, bool)]
        fields.update((name, bool(row[name])) for name in flags)
        return cls(**fields)

    @property
    def claim(self) -> Claim:
        at = moment(self.said_at, self.position)
        return Claim(self.type, self.text, self.authority, at, self.session, self.source)

    @property
    def kind_of_event(self) -> str:
        if self.trust == kinds.CANDIDATE and not self.file:
            return events.NOTICED
        if self.file:
            return events.FILED
        return events.SCOPED if self.paths or self.scope != kinds.PROJECT else events.STATED


def draft_of(fact: Fact, position: int, said: Message, source: Message, client: str) -> Draft:
    """`said` is the message that made it a fact; `source`, maybe earlier, holds its words."""
    start = max(source.text.find(fact.quote), 0)
    end, is_users = start + len(fact.quote), fact.authority in (kinds.USER, kinds.EXPLICIT)
    branch = said.branch if cues.is_for_the_branch(fact.text) else ""
    is_local = said.folder and is_users and cues.is_for_the_folder(fact.text)
    is_heard = fact.trust == kinds.HEARD
    is_plain = (
        is_users
        and (is_heard or fact.nearly)
        and (fact.type == kinds.RETRACTION or says_it_changed(fact.text))
    )
    return Draft(
        id=events.statement_id(fact.source, fact.quote),
        type=fact.type,
        text=fact.text,
        authority=fact.authority,
        said_at=said.at,
        client=client,
        position=position,
        score=round(float(fact.score), 3),
        session=said.session,
        source=fact.source,
        quote_start=start,
        quote_end=end,
        standing=fact.standing,
        scope=kinds.BRANCH if branch else kinds.PROJECT,
        branch=branch,
        paths=[f"{said.folder}/**"] if is_local else [],
        trust="" if is_heard else fact.trust,
        plain=is_plain,
        own=fact.own,
        setting=_setting(source.text, start, end) if is_users else "",
        nearly=fact.nearly and is_plain,
    )


def _setting(text: str, start: int, end: int) -> str:
    sides = text[max(start - SETTING_CHARS, 0) : start], text[end : end + SETTING_CHARS]
    return " ".join(
        f"{zlib.crc32(side.encode()):08x}" for side in sides if len(side) == SETTING_CHARS
    )


def record(store: Store, draft: Draft, **extra: Any) -> events.Event:
    """Append a draft's events, inside a transaction."""
    usual = events.TRAITS | {"trust": kinds.usual_trust(draft.authority)}
    data = {name: getattr(draft, name) for name in events.STATED_FIELDS}
    data |= {name: own for name, each in usual.items() if (own := getattr(draft, name)) != each}
    stated = store.record(draft.kind_of_event, draft.id, data | extra, draft.text)
    record_links(store, draft)
    return stated


def record_links(store: Store, draft: Draft) -> None:
    for newer, older, relation in draft.links:
        store.record(events.LINKED, newer, {"older": older, "relation": relation})
