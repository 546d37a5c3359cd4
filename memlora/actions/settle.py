"""Applies a list of entries: all of it or none, and as one change."""

import contextlib
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from memlora import kinds
from memlora.actions import explicit, linking
from memlora.actions.drafts import Draft
from memlora.actions.entries import Entry, EntryError
from memlora.actions.explicit import Held
from memlora.errors import MemloraError
from memlora.models.toolkit import Toolkit
from memlora.project import Project
from memlora.store import reading, statement_index, statements
from memlora.store.database import Store
from memlora.store.opening import writing_all


@dataclass
class Outcome:
    kept: list[sqlite3.Row] = field(default_factory=list)
    dropped: list[sqlite3.Row] = field(default_factory=list)
    replaced: list[sqlite3.Row] = field(default_factory=list)


@dataclass
class _Step:
    store: Store
    draft: Draft | None = None
    dropped: list[Held] = field(default_factory=list)
    replaced: list[sqlite3.Row] = field(default_factory=list)


class _DryRunError(Exception):
    """Rolls the transactions back."""


def settle(
    project: Project,
    toolkit: Toolkit,
    entries: Sequence[Entry],
    dry_run: bool = False,
    client: str = "cli",
) -> Outcome:
    is_personal = any(entry.scope == kinds.PERSONAL for entry in entries)
    with writing_all(project, make_personal=is_personal) as stores:
        planner = _Planner(stores, toolkit, client)
        named = [planner.named(number, entry) for number, entry in enumerate(entries, 1)]
        steps = [planner.plan(at + 1, entry, *named[at]) for at, entry in enumerate(entries)]
        with contextlib.suppress(_DryRunError), explicit.transactions(stores):
            outcome = _apply(steps, stores)
            if dry_run:
                raise _DryRunError
    return outcome


def _apply(steps: Sequence[_Step], stores: Sequence[Store]) -> Outcome:
    outcome, batch = Outcome(), explicit.Batch(by="settle")
    for step in steps:
        if step.draft:
            batch.state(step.store, step.draft)
            for memory in step.replaced:
                batch.replace(step.store, memory, step.draft)
        for store, memory in step.dropped:
            batch.forget(store, memory)
            outcome.dropped.append(memory)
    for store in stores:
        store.settle()
    for step in steps:
        if step.draft:
            outcome.kept.append(memory := reading.find_memory(step.store.db, step.draft.id))
            outcome.replaced += reading.replaced_by(step.store.db, memory["id"], step.draft.said_at)
    return outcome


class _Planner:
    def __init__(self, stores: Sequence[Store], toolkit: Toolkit, client: str) -> None:
        self._stores, self._toolkit, self._client = stores, toolkit, client
        self._uses: dict[str, tuple[int, str]] = {}  # by memory: the entry and field that name it
        self._latest = 0

    def named(self, number: int, entry: Entry) -> tuple[list[Held], list[Held]]:
        """Return the memories that an entry rests on, and those that it ends."""
        if entry.drop is not None:
            return [], self._find(number, "drop", entry.drop)
        sources = self._find(number, "from", entry.sources)
        return sources, self._find(number, "replaces", entry.replaces)

    def plan(self, number: int, entry: Entry, sources: list[Held], replaced: list[Held]) -> _Step:
        if entry.drop is not None:
            return _Step(self._stores[0], dropped=replaced)
        with _naming(number, "text"):
            text = explicit.clean(entry.text or "")
        same = next((held for held in sources if held[1]["text"] == text), None)
        is_personal = (entry.scope or (same and same[1]["scope"])) == kinds.PERSONAL
        store = self._stores[-1 if is_personal else 0]
        # One sentence can hold two facts. Its memory goes with the first that names it.
        own = [m for its, m in sources if its is store and self._uses[m["id"]][0] == number]
        with _naming(number, "scope"):
            draft = self._draft(number, store, text, entry, own)
        ends = [memory for its, memory in replaced if its is store]
        draft.said_at = max(
            explicit.after(store, *(m["id"] for m in own + ends)), draft.said_at, self._latest
        )
        self._latest = draft.said_at + 2
        return _Step(
            store, draft, [held for held in sources + replaced if held[0] is not store], ends
        )

    def _draft(
        self, number: int, store: Store, text: str, entry: Entry, sources: list[sqlite3.Row]
    ) -> Draft:
        same = next((memory for memory in sources if memory["text"] == text), None)
        if len(sources) == 1 and same and same["trust"] != kinds.CANDIDATE:
            return explicit.correction(store, same, None, entry.given(), self._client)
        traits = ({"type": sources[0]["type"]} if sources else {}) | entry.given()
        draft = explicit.new_draft(store, text, traits, self._client)
        if not sources and (twin := _twin(store, draft)):
            return explicit.correction(store, twin, None, entry.given(), self._client)
        # Whoever wrote the list has seen what is confirmed, and has said what it replaces.
        linking.link(
            store.db, self._toolkit, [draft], among=lambda said: self._is_free(store, said)
        )
        draft.links = [link for link in draft.links if self._claim(number, store, link[1])]
        given = [anchor for memory in sources for anchor in explicit.anchors(store, memory)]
        draft.links = [link for link in draft.links if link[1] not in given]
        draft.links += [(draft.id, anchor, kinds.RESTATES) for anchor in given]
        draft.gathers = any(relation == kinds.RESTATES for _, _, relation in draft.links)
        return draft

    def _is_free(self, store: Store, statement: sqlite3.Row) -> bool:
        if statement["trust"] != kinds.HEARD:
            return False
        memory = reading.find_memory(store.db, statement["id"])
        is_heard = (memory["status"], memory["trust"]) == (kinds.CURRENT, kinds.HEARD)
        return is_heard and memory["id"] not in self._uses

    def _claim(self, number: int, store: Store, statement: str) -> bool:
        """Through a memory that both are tied to, one note of a list would end another."""
        memory = reading.find_memory(store.db, statement)["id"]
        return self._uses.setdefault(memory, (number, "from"))[0] == number

    def _find(self, number: int, name: str, references: Sequence[str]) -> list[Held]:
        found = {}
        for reference in references:
            with _naming(number, name):
                ((store, memory),) = explicit.held(self._stores, [reference])
                first, use = self._uses.setdefault(memory["id"], (number, name))
                if use != name:
                    raise MemloraError(f"{reference} is also in `{use}` of entry {first}")
            found[memory["id"]] = store, memory
        return list(found.values())


def _twin(store: Store, draft: Draft) -> sqlite3.Row | None:
    """Return the current memory with these very words, as after settling one list twice."""
    ids = statement_index.worded_alike(store.db, draft.text, "before", draft.said_at, 3)
    for said in statements.among(store.db, ids):
        if said["text"] == draft.text and Draft.from_row(said).paths == draft.paths:
            memory = reading.find_memory(store.db, said["id"])
            if (memory["status"], memory["text"], memory["branch"]) == (
                kinds.CURRENT,
                draft.text,
                draft.branch,
            ):
                return memory
    return None


@contextlib.contextmanager
def _naming(number: int, name: str) -> Iterator[None]:
    try:
        yield
    except MemloraError as error:
        raise EntryError(number, f"`{name}`: {error}") from error
