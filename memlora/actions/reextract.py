"""Runs today's models over the stored evidence. What people said or did to memories stays."""

from memlora import kinds
from memlora.actions import drafts, extracting, linking
from memlora.actions.drafts import Draft
from memlora.models.toolkit import Toolkit
from memlora.store import events, evidence
from memlora.store.database import Store
from memlora.store.tombstones import BLANK

_UNTOUCHED_BY_PEOPLE = f"""
    SELECT statements.id, author FROM statements JOIN messages ON messages.id = source
    WHERE NOT instr(messages.text, '{BLANK}')
        AND NOT EXISTS (SELECT 1 FROM acts WHERE statements.id IN (target, other))
        AND NOT EXISTS (SELECT 1 FROM statements AS fix WHERE fix.corrects = statements.id)"""


def reextract(store: Store, toolkit: Toolkit) -> None:
    """Record only what differs, so that a rerun with the same models records nothing."""
    open_to_change = {
        row["id"]
        for row in store.db.execute(_UNTOUCHED_BY_PEOPLE)
        if row["author"] in store.people.mine
    }
    found: dict[str, Draft] = {}
    for (message,) in store.db.execute("SELECT id FROM messages ORDER BY seq").fetchall():
        for draft in _drafts_of(store, toolkit, message):
            known = found.get(draft.id)
            rank = kinds.AUTHORITY_RANK
            if not known or rank[draft.authority] > rank[known.authority]:
                found[draft.id] = draft
    with store.transaction():
        for statement in sorted(open_to_change - found.keys()):
            store.record(events.WITHDRAWN, statement)
    for draft in found.values():
        stored = linking.stored_draft(store.db, draft.id)
        if stored is None or draft.id in open_to_change:
            _restate(store, toolkit, draft, changed=draft != stored)


def _drafts_of(store: Store, toolkit: Toolkit, message: str) -> list[Draft]:
    row = evidence.find(store.db, message)
    if row is None or store.projector.in_force(row["session"], events.SESSION_FORGOTTEN):
        return []
    history = evidence.history_through(store.db, row["previous"])
    return extracting.drafts_in(toolkit, evidence.to_message(row), history, row["client"])


def _restate(store: Store, toolkit: Toolkit, draft: Draft, changed: bool) -> None:
    if changed:
        linking.link(store.db, toolkit, [draft])
    else:
        linking.relink(store.db, toolkit, draft)
    with store.transaction():
        if changed:
            drafts.record(store, draft)
        else:
            drafts.record_links(store, draft)
