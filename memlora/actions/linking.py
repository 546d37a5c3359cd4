"""Works out how a new statement bears on those like it. Runs outside any transaction.

The pair judge sees only what is heard or confirmed. A candidate is tied to its mere repeats.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Sequence

from memlora import kinds
from memlora.actions.drafts import Draft, Link
from memlora.models.toolkit import Toolkit
from memlora.store import statement_index, statements
from memlora.store.statement_index import Side
from memlora.supersession.claims import Claim, is_repeat
from memlora.supersession.standing import moment

BY_TERMS = 10
# A paraphrase may share no word with what it changes, but is seldom far from it.
BY_TIME = 36
BY_TIME_OUTSIDE_SESSIONS = 8
BY_WORDING = 4

Claims = dict[str, Claim]  # by the id of the statement
Filter = Callable[[sqlite3.Row], bool]


def link(
    db: sqlite3.Connection, toolkit: Toolkit, drafts: Sequence[Draft], among: Filter = bool
) -> None:
    """Fill in the links of one message's drafts: to stored statements, and among themselves."""
    unstored: list[Draft] = []
    affected: dict[str, None] = {}
    for draft in drafts:
        if draft.trust != kinds.CANDIDATE or draft.nearly:
            _judge(db, toolkit, draft, _claims(unstored[-BY_TIME:], draft), among)
        draft.links += _repeats(db, draft)
        if draft.trust == kinds.CANDIDATE:
            continue
        if (
            not draft.file and among is bool
        ):  # What one list or file holds is meant to hold together.
            unstored.append(draft)
        if later := _rivals(db, draft, "after", among):
            relations = toolkit.judge.relate(draft.claim, list(later.values()))
            pairs = zip(later, relations, strict=True)
            affected |= {other: None for other, relation in pairs if relation != kinds.UNRELATED}
    # What arrives late may fit a later statement better than what that was tied to.
    for other in map(Draft.from_row, statements.among(db, affected) if affected else ()):
        drafts[-1].links += _changed_verdicts(db, toolkit, other, _claims(unstored, other), bool)


def relink(db: sqlite3.Connection, toolkit: Toolkit, draft: Draft) -> None:
    """Fill in what today's judge sees otherwise between a stored statement and earlier ones."""
    if draft.trust != kinds.CANDIDATE:
        draft.links += _changed_verdicts(db, toolkit, draft, {}, bool)


def _judge(
    db: sqlite3.Connection, toolkit: Toolkit, draft: Draft, unstored: Claims, among: Filter
) -> None:
    links = _changed_verdicts(db, toolkit, draft, unstored, among)
    if draft.trust == kinds.CANDIDATE:
        if kinds.REPLACES in (relation for _, _, relation in links):
            draft.trust = kinds.HEARD
        else:
            links = [link for link in links if link[2] == kinds.RESTATES]
    draft.links += links


def _repeats(db: sqlite3.Connection, draft: Draft) -> list[Link]:
    """Tie it to the nearest repeat on either side in time, where one of the two is a candidate."""
    links: list[Link] = []
    if draft.type == kinds.RETRACTION:
        return links
    linked = {older for _, older, _ in draft.links} | {draft.id}
    sides: tuple[Side, ...] = ("before", "after")
    for side in sides:
        ids = statement_index.worded_alike(db, draft.text, side, draft.said_at, BY_WORDING)
        rows = {row["id"]: row for row in statements.among(db, ids)} if ids else {}
        for other in (rows[each] for each in ids if each not in linked):
            is_unjudged = kinds.CANDIDATE in (draft.trust, other["trust"])
            is_apart = other["type"] == kinds.RETRACTION or not _hold_alike(draft, other)
            if is_unjudged and not is_apart and is_repeat(draft.text, other["text"]):
                pair = sorted([(draft.claim.at, draft.id), (_claim(other).at, other["id"])])
                links.append((pair[1][1], pair[0][1], kinds.RESTATES))
                break
    return links


def _changed_verdicts(
    db: sqlite3.Connection, toolkit: Toolkit, newer: Draft, unstored: Claims, among: Filter
) -> list[Link]:
    """Judge a statement against all earlier ones that it may bear on, since they compete."""
    stored, claim = statements.links_from(db, newer.id), newer.claim
    found = _rivals(db, newer, "before", among, also=stored) | unstored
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
        # The links that a person's word came with are not the judge's to take back.
        and not ((newer.corrects or newer.gathers) and older in stored)
    ]


def _rivals(
    db: sqlite3.Connection, draft: Draft, side: Side, among: Filter, also: Iterable[str] = ()
) -> Claims:
    by_time = BY_TIME if draft.session else BY_TIME_OUTSIDE_SESSIONS
    ids = statement_index.nearest_in_time(db, side, draft.said_at, by_time)
    if len(ids) == by_time:
        # "Forget Redis" is meant for every memory of it.
        limit = statement_index.NEAREST_PER_TERM if draft.type == kinds.RETRACTION else BY_TERMS
        ids += statement_index.sharing_terms(db, draft.text, side, draft.said_at, limit)
    wanted = {*ids, *also} - {draft.id}
    rows = sorted(statements.among(db, wanted), key=lambda row: row["id"]) if wanted else []
    return {
        row["id"]: _claim(row)
        for row in rows
        if row["trust"] != kinds.CANDIDATE and among(row) and _hold_alike(draft, row)
    }


def _hold_alike(draft: Draft, other: sqlite3.Row) -> bool:
    """What holds for one branch or folder neither repeats nor replaces what holds elsewhere."""
    is_alike = (draft.branch, json.dumps(draft.paths)) == (other["branch"], other["paths"])
    return is_alike or draft.type == kinds.RETRACTION


def _claims(drafts: Iterable[Draft], beside: Draft) -> Claims:
    alike = (each for each in drafts if (each.branch, each.paths) == (beside.branch, beside.paths))
    return {draft.id: draft.claim for draft in alike}


def _claim(row: sqlite3.Row) -> Claim:
    at = moment(row["said_at"], row["position"])
    return Claim(row["type"], row["text"], row["authority"], at, row["session"], row["source"])
