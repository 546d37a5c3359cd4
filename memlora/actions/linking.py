"""Asks the judge how a new statement bears on those like it. Runs outside any transaction."""

import json
import sqlite3
from collections.abc import Iterable, Sequence

from memlora import kinds
from memlora.actions.drafts import Draft
from memlora.models.toolkit import Toolkit
from memlora.store import events, statement_index
from memlora.store.statement_index import Side
from memlora.supersession.claims import Claim
from memlora.supersession.standing import moment

BY_TERMS = 10
# A paraphrase may share no word with what it changes, but is seldom far from it.
BY_TIME = 36
BY_TIME_OUTSIDE_SESSIONS = 8

Link = tuple[str, str, str]  # the newer statement's id, the older one's, and the relation
Claims = dict[str, Claim]  # by the id of the statement

_CLAIMS = """
    SELECT statements.id, statements.type, text, authority, said_at, position, session, source
    FROM json_each(?) AS wanted CROSS JOIN statements ON statements.id = wanted.value"""


def link(db: sqlite3.Connection, toolkit: Toolkit, drafts: Sequence[Draft]) -> None:
    """Fill in the links of one message's drafts: to stored statements, and among themselves."""
    unstored: Claims = {}
    affected: dict[str, None] = {}
    for draft in drafts:
        draft.links += _changed_verdicts(db, toolkit, draft, _last(unstored, BY_TIME))
        unstored[draft.id] = draft.claim
        if later := _candidates(db, draft, "after"):
            relations = toolkit.judge.relate(draft.claim, list(later.values()))
            pairs = zip(later, relations, strict=True)
            affected |= {other: None for other, relation in pairs if relation != kinds.UNRELATED}
    # What arrives late may fit a later statement better than what that was tied to.
    for other in filter(None, (stored_draft(db, statement) for statement in affected)):
        drafts[-1].links += _changed_verdicts(db, toolkit, other, unstored)


def relink(db: sqlite3.Connection, toolkit: Toolkit, draft: Draft) -> None:
    """Fill in what today's judge sees otherwise between a stored statement and earlier ones."""
    draft.links += _changed_verdicts(db, toolkit, draft, {})


def stored_draft(db: sqlite3.Connection, statement: str) -> Draft | None:
    row = db.execute("SELECT * FROM statements WHERE id = ?", (statement,)).fetchone()
    return row and Draft(**{name: row[name] for name in ("id", "text", *events.STATED_FIELDS)})


def _changed_verdicts(
    db: sqlite3.Connection, toolkit: Toolkit, newer: Draft, unstored: Claims
) -> list[Link]:
    """Judge a statement against all earlier ones that it may bear on, since they compete."""
    query = "SELECT older, relation FROM links WHERE newer = ?"
    stored: dict[str, str] = dict(db.execute(query, (newer.id,)).fetchall())
    claim = newer.claim
    found = _candidates(db, newer, "before", also=stored) | unstored
    olders = {
        statement: older
        for statement, older in found.items()
        if (older.at, statement) < (claim.at, newer.id) and statement != newer.id
    }
    relations = toolkit.judge.relate(claim, list(olders.values())) if olders else []
    return [
        (newer.id, older, relation)
        for older, relation in zip(olders, relations, strict=True)
        if relation != stored.get(older, kinds.UNRELATED)
        # The links that a correction came with are not the judge's to take back.
        and not (newer.corrects and older in stored)
    ]


def _candidates(
    db: sqlite3.Connection, draft: Draft, side: Side, also: Iterable[str] = ()
) -> Claims:
    by_time = BY_TIME if draft.session else BY_TIME_OUTSIDE_SESSIONS
    ids = statement_index.nearest_in_time(db, side, draft.said_at, by_time)
    if len(ids) == by_time:
        # "Forget Redis" is meant for every memory of it.
        limit = statement_index.NEAREST_PER_TERM if draft.type == kinds.RETRACTION else BY_TERMS
        ids += statement_index.sharing_terms(db, draft.text, side, draft.said_at, limit)
    wanted = sorted({*ids, *also} - {draft.id})
    rows = db.execute(_CLAIMS, (json.dumps(wanted),)) if wanted else ()
    return {
        statement: Claim(kind, text, authority, moment(said_at, position), session, source)
        for statement, kind, text, authority, said_at, position, session, source in rows
    }


def _last(claims: Claims, count: int) -> Claims:
    return dict(list(claims.items())[-count:])
