"""Scores a judge by what users would see: the memories left in a real store after a history."""

import json
import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from unittest import mock

from memlora import kinds
from memlora.actions import drafts, linking
from memlora.actions.drafts import Draft
from memlora.models.toolkit import Toolkit
from memlora.project import Project
from memlora.store import reading
from memlora.store.database import Store
from memlora.supersession.claims import Judge
from training.histories import History, in_order
from training.tellings import script

_RATIOS = {
    "wrongly_retired": ("retired", "true"),
    "wrongly_merged": ("merged", "true"),
    "stale": ("stale", "replaced"),
    "unmerged": ("repeats", "restatements"),
    "for_review": ("conflicts", "statements"),
}


def report(tier: str, histories: list[History], judge: Judge) -> None:
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for history in _as_users_have_them(histories):
        counts = tally(history, judge)
        is_english = history.origin == "real" or script(history.statements[0].claim.text) == "latin"
        totals[history.origin if is_english else "chinese and japanese"].update(counts)
        totals["all"].update(counts)
    for name, counts in sorted(totals.items()):
        shares = {key: round(counts[a] / (counts[b] or 1), 3) for key, (a, b) in _RATIOS.items()}
        sizes = {"true_facts": counts["true"], "replaced_facts": counts["replaced"]}
        print(json.dumps({"tier": tier, "data": name} | shares | sizes), flush=True)


def _as_users_have_them(histories: list[History]) -> Iterator[History]:
    """All excerpts of a real project share one store, which gives more chances to err."""
    real = defaultdict(list)
    for history in histories:
        if history.origin == "real":
            real[history.project] += history.statements
        elif history.origin != "generated" and history.statements and not history.retold:
            yield history
    yield from (in_order("real", project, statements) for project, statements in real.items())


def tally(history: History, judge: Judge) -> Counter[str]:
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, MEMLORA_HOME=folder),
        Store(Project(folder, folder, "measured"), ":memory:") as store,
    ):
        _tell(store, history, judge)
        query = """SELECT statements.id, status, wording FROM statements
            JOIN memories ON memories.id = statements.memory"""
        rows = store.db.execute(query).fetchall()
        conflicts = len(reading.open_conflicts(store.db))
    shown_as = {int(row[0]): int(row[2]) for row in rows if row["status"] == kinds.CURRENT}
    return _count(history, shown_as) + Counter(conflicts=conflicts, statements=len(rows))


def _tell(store: Store, history: History, judge: Judge) -> None:
    toolkit = Toolkit()
    toolkit.judge = judge
    claims = (said.claim for said in history.statements)
    for turn, (_, together) in enumerate(groupby(claims, lambda claim: claim.source), 1):
        found = [
            Draft(
                f"{claim.at:06}", claim.type, claim.text, claim.authority, turn, "claude", position
            )
            for position, claim in enumerate(together)
        ]
        for draft in found:
            claim = history.statements[int(draft.id)].claim
            draft.session, draft.source = claim.session, claim.source
        linking.link(store.db, toolkit, found)
        with store.transaction():
            for draft in found:
                drafts.record(store, draft)


def _count(history: History, shown_as: dict[int, int]) -> Counter[str]:
    """`shown_as` maps each statement of a current memory to the one that words that memory."""
    last = {said.topic: said.value for said in history.statements}
    facts: dict[tuple[str, str], set[int]] = defaultdict(set)
    for place, said in enumerate(history.statements):
        if said.claim.type != kinds.RETRACTION and (said.sure or said.value):
            facts[said.topic, said.value].add(place)
    counts: Counter[str] = Counter()
    for (topic, value), places in facts.items():
        wordings = {shown_as[place] for place in places if place in shown_as}
        own = wordings & places
        if value != last[topic]:
            counts.update(replaced=1, stale=bool(own))
            continue
        by_others = bool(wordings) and not own and all(history.statements[w].sure for w in wordings)
        counts.update(true=1, retired=not wordings, merged=by_others)
        counts.update(restatements=len(places) - 1, repeats=max(0, len(own) - 1))
    return counts
