"""Runs today's models over the stored evidence. What people said or did to memories stays."""

import sqlite3
from dataclasses import replace

from memlora import kinds
from memlora.actions import drafts, extracting, linking
from memlora.actions.drafts import Draft
from memlora.models.toolkit import Toolkit
from memlora.store import events, evidence, statements
from memlora.store.database import Store
from memlora.store.tombstones import BLANK

# The rank in the inbox of what an earlier release kept, and today's models would not.
ONCE_KEPT_SCORE = 0.1


def reextract(store: Store, toolkit: Toolkit) -> None:
    """Record only what differs, so that a rerun with the same models records nothing."""
    for session in evidence.sessions_after(store.db, ""):
        found, stored = _found_in(store, toolkit, session), _open_to_change(store, session)
        with store.transaction():
            for statement in sorted(stored.keys() - found.keys()):
                store.record(events.WITHDRAWN, statement)
        for draft in found.values():
            if draft.id in stored or not statements.find(store.db, draft.id):
                _restate(store, toolkit, draft, stored.get(draft.id))


def rate_again(store: Store, toolkit: Toolkit, session: str) -> int:
    """As `reextract`, but no statement or link is lost. Return how many went to the inbox."""
    found, stored = _found_in(store, toolkit, session), _open_to_change(store, session)
    known = statements.of_session(store.db, session)
    rated = [_rated(store, old, found.get(old.id)) for old in stored.values()]
    with store.transaction():
        for draft in rated:
            if draft != stored[draft.id]:
                drafts.record(store, draft)
    for draft in found.values():
        if not statements.find(store.db, draft.id) and not any(
            _overlap(draft, row) for row in known
        ):
            linking.link(store.db, toolkit, [draft])
            # As the older of a pair, it would give its id to a memory that has one.
            draft.links = [link for link in draft.links if link[0] == draft.id]
            with store.transaction():
                drafts.record(store, draft)
    return sum(draft.trust == kinds.CANDIDATE != stored[draft.id].trust for draft in rated)


def _overlap(draft: Draft, said: sqlite3.Row) -> bool:
    meets = draft.quote_start < said["quote_end"] and said["quote_start"] < draft.quote_end
    return bool(meets and draft.source == said["source"])


def _rated(store: Store, old: Draft, new: Draft | None) -> Draft:
    # What a person typed to change something still has to say what holds now.
    changed_something = kinds.REPLACES in statements.links_from(store.db, old.id).values()
    is_a_change = changed_something and old.authority == kinds.USER and (new is None or new.own)
    if old.trust != kinds.HEARD or old.type == kinds.RETRACTION:
        return old
    if new is None:
        new = replace(old, trust=kinds.CANDIDATE, score=0, standing=False)
    trust = kinds.HEARD if is_a_change else new.trust
    score = max(new.score, ONCE_KEPT_SCORE)
    return replace(
        old, trust=trust, score=score, standing=new.standing, own=new.own, setting=new.setting
    )


def _open_to_change(store: Store, session: str) -> dict[str, Draft]:
    whole = {
        row["id"] for row in evidence.in_session(store.db, session) if BLANK not in row["text"]
    }
    return {
        row["id"]: Draft.from_row(row)
        for row in statements.untouched_in(store.db, session)
        if row["author"] in store.people.mine and row["source"] in whole
    }


def _found_in(store: Store, toolkit: Toolkit, session: str) -> dict[str, Draft]:
    found: dict[str, Draft] = {}
    if store.projector.in_force(session, events.SESSION_FORGOTTEN):
        return found
    for row in evidence.in_session(store.db, session):
        history = evidence.history_through(store.db, row["previous"])
        for new in extracting.drafts_in(toolkit, evidence.to_message(row), history, row["client"]):
            old = found.setdefault(new.id, new)
            if extracting.weight(new.trust, new.authority) > extracting.weight(
                old.trust, old.authority
            ):
                found[new.id] = new
    return found


def _restate(store: Store, toolkit: Toolkit, draft: Draft, stored: Draft | None) -> None:
    if stored and draft.nearly and replace(draft, trust=kinds.HEARD) == stored:
        draft = stored  # It was heard for what it changed.
    changed = draft != stored
    if changed:
        linking.link(store.db, toolkit, [draft])
    else:
        linking.relink(store.db, toolkit, draft)
    with store.transaction():
        if changed:
            drafts.record(store, draft)
        else:
            drafts.record_links(store, draft)
