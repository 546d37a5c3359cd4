"""Asks the judge how a new statement bears on those like it. Runs outside any transaction."""

import sqlite3
from collections.abc import Sequence

from memlora import kinds
from memlora.extraction.keys import decision_key
from memlora.store import events, statement_index
from memlora.tasks.drafts import Draft
from memlora.tasks.toolkit import Toolkit

BY_TERMS = 12
BY_KEY = 4
BY_SESSION = 4
UNSTORED = 12


def link(db: sqlite3.Connection, toolkit: Toolkit, drafts: Sequence[Draft]) -> None:
    """Fill in the links of one message's drafts: to stored statements, and among themselves."""
    for position, draft in enumerate(drafts):
        others = _candidates(db, draft) + list(drafts[max(0, position - UNSTORED) : position])
        relations = toolkit.judge.relate(draft.claim, [other.claim for other in others])
        for other, relation in zip(others, relations, strict=True):
            if relation != kinds.UNRELATED:
                older, newer = sorted((draft, other), key=_time_order)
                draft.links.append((newer.id, older.id, relation))


def stored_draft(db: sqlite3.Connection, statement: str) -> Draft | None:
    row = db.execute("SELECT * FROM statements WHERE id = ?", (statement,)).fetchone()
    return row and Draft(**{name: row[name] for name in ("id", "text", *events.STATED_FIELDS)})


def _candidates(db: sqlite3.Connection, draft: Draft) -> list[Draft]:
    ids = statement_index.sharing_terms(db, draft.text, BY_TERMS)
    for column, value, limit in (
        ("key", decision_key(draft.text), BY_KEY),
        ("session", draft.session, BY_SESSION),
    ):
        if value:
            query = f"SELECT id FROM statements WHERE {column} = ? ORDER BY seq DESC LIMIT ?"
            ids += [row["id"] for row in db.execute(query, (value, limit))]
    found = (stored_draft(db, statement) for statement in dict.fromkeys(ids))
    return [other for other in found if other and other.id != draft.id]


def _time_order(draft: Draft) -> tuple[int, int, str]:
    return draft.said_at, draft.position, draft.id
