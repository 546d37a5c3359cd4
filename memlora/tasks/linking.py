"""Asks the judge how a new statement bears on those like it. Runs outside any transaction."""

import sqlite3
from collections.abc import Iterable, Sequence

from memlora import kinds
from memlora.store import events, statement_index
from memlora.store.statement_index import Side
from memlora.tasks.drafts import Draft
from memlora.tasks.toolkit import Toolkit

BY_TERMS = 10
# A paraphrase in conversation may share no word with what it changes, but is seldom far from it.
BY_TIME = 24
UNSTORED = 12

Link = tuple[str, str, str]  # the newer statement's id, the older one's, and the relation


def link(db: sqlite3.Connection, toolkit: Toolkit, drafts: Sequence[Draft]) -> None:
    """Fill in the links of one message's drafts: to stored statements, and among themselves."""
    for position, draft in enumerate(drafts):
        unstored = drafts[max(0, position - UNSTORED) : position]
        others = [*_candidates(db, draft, "before"), *_candidates(db, draft, "after"), *unstored]
        earlier = [other for other in others if _time_order(other) < _time_order(draft)]
        later = [other for other in others if _time_order(other) > _time_order(draft)]
        draft.links += _changed_verdicts(db, toolkit, draft, earlier)
        relations = toolkit.judge.relate(draft.claim, [other.claim for other in later])
        for other, relation in zip(later, relations, strict=True):
            if relation != kinds.UNRELATED:
                # It arrives late, and may fit a later statement better than what that was tied to.
                draft.links += _changed_verdicts(db, toolkit, other, [draft])


def relink(db: sqlite3.Connection, toolkit: Toolkit, draft: Draft) -> None:
    """Fill in what today's judge sees otherwise between a stored statement and earlier ones."""
    others = _candidates(db, draft, "before")
    earlier = [other for other in others if _time_order(other) < _time_order(draft)]
    draft.links += _changed_verdicts(db, toolkit, draft, earlier)


def stored_draft(db: sqlite3.Connection, statement: str) -> Draft | None:
    row = db.execute("SELECT * FROM statements WHERE id = ?", (statement,)).fetchone()
    return row and Draft(**{name: row[name] for name in ("id", "text", *events.STATED_FIELDS)})


def _changed_verdicts(
    db: sqlite3.Connection, toolkit: Toolkit, newer: Draft, found: Iterable[Draft]
) -> list[Link]:
    """Judge a statement against these and all that it is linked to, since they compete."""
    query = "SELECT older, relation FROM links WHERE newer = ?"
    stored: dict[str, str] = dict(db.execute(query, (newer.id,)).fetchall())
    olders = {older.id: older for older in (*_stored(db, stored), *found)}
    relations = toolkit.judge.relate(newer.claim, [older.claim for older in olders.values()])
    return [
        (newer.id, older, relation)
        for older, relation in zip(olders, relations, strict=True)
        if relation != stored.get(older, kinds.UNRELATED)
        # The links that a correction came with are not the judge's to take back.
        and not (newer.corrects and older in stored)
    ]


def _candidates(db: sqlite3.Connection, draft: Draft, side: Side) -> list[Draft]:
    nearest = statement_index.nearest_in_time(db, side, draft.said_at, BY_TIME)
    if not nearest:
        return []
    # "Forget Redis" is meant for every memory of it.
    limit = statement_index.NEAREST_PER_TERM if draft.type == kinds.RETRACTION else BY_TERMS
    alike = statement_index.sharing_terms(db, draft.text, side, draft.said_at, limit)
    return _stored(db, dict.fromkeys(alike + nearest if draft.session else alike))


def _stored(db: sqlite3.Connection, ids: Iterable[str]) -> list[Draft]:
    return list(filter(None, (stored_draft(db, statement) for statement in ids)))


def _time_order(draft: Draft) -> tuple[int, int, str]:
    return draft.said_at, draft.position, draft.id
