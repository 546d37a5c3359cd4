"""What people tell memlora outright."""

import contextlib
import re
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from memlora import clock, kinds
from memlora.actions import drafts, linking
from memlora.actions.drafts import Draft
from memlora.branches import current_branch
from memlora.errors import MemloraError
from memlora.models.toolkit import Toolkit
from memlora.store import events, reading, statements
from memlora.store.database import Store
from memlora.store.events import PART_OF
from memlora.store.personal import is_personal
from memlora.store.view_links import note_view
from memlora.text.redact import REDACTED, redact

# Before white space and secrets are taken out.
MAX_TYPED_CHARS = 10 * kinds.MAX_MEMORY_CHARS
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")

Held = tuple[Store, sqlite3.Row]  # a memory, after the store that it is in
Traits = Mapping[str, Any]  # fields of a draft, as `entries.checked_traits` returns them


def clean(text: str) -> str:
    """Return the text as it will be stored, or say why it cannot be a memory."""
    if "\0" in text:
        raise MemloraError("The text holds NUL bytes, as UTF-16 does. Give it as UTF-8.")
    if len(text) <= MAX_TYPED_CHARS:
        text = " ".join(
            redact(_COLOUR_CODE.sub("", text.encode(errors="replace").decode())).split()
        )
    if len(text) > kinds.MAX_MEMORY_CHARS:
        raise MemloraError(
            f"A memory holds at most {kinds.MAX_MEMORY_CHARS} characters, and "
            f"{text[:30]!r}... is longer. Split it into separate statements."
        )
    if not any(map(str.isalnum, text)):
        raise MemloraError("There is no text to remember. Give one statement.")
    if not any(map(str.isalnum, text.replace(REDACTED, ""))):
        raise MemloraError("All of that text is secret or private. Say it without the secret.")
    return text


def remember(
    store: Store,
    toolkit: Toolkit,
    text: str,
    kind: str | None = None,
    client: str = "cli",
    traits: Traits | None = None,
) -> str:
    """Store a statement now, and return the id of its memory."""
    draft = new_draft(store, clean(text), {"type": kind} | dict(traits or {}), client)
    linking.link(store.db, toolkit, [draft])
    return _state(store, draft)


def correct(
    store: Store,
    toolkit: Toolkit,
    reference: str,
    text: str | None,
    kind: str | None = None,
    client: str = "cli",
    traits: Traits | None = None,
) -> str:
    """Give a memory new words, a new type or new traits, which confirms it; return its id."""
    memory = reading.find_memory(store.db, reference)
    draft = correction(
        store, memory, text, ({"type": kind} if kind else {}) | dict(traits or {}), client
    )
    return _state(store, linked(store, toolkit, draft, memory))


def amend(
    stores: Sequence[Store], references: Sequence[str], traits: Traits, client: str = "cli"
) -> list[sqlite3.Row]:
    """Confirm memories as they are worded: all or none, and as one change."""
    by = {None: "confirm", True: "pin", False: "unpin"}[traits.get("standing")]
    found, batch, toolkit = held(stores, references), Batch(by=by), Toolkit()
    corrections = [
        (store, linked(store, toolkit, correction(store, memory, None, traits, client), memory))
        for store, memory in found
    ]
    with transactions(stores):
        for store, draft in corrections:
            batch.state(store, draft)
    return [reading.find_memory(store.db, memory["id"]) for store, memory in found]


def forget(stores: Sequence[Store], *references: str) -> list[sqlite3.Row]:
    """Retire memories: all or none, and as one change."""
    with transactions(stores):
        found, batch = held(stores, references), Batch()
        for store, memory in found:
            batch.forget(store, memory)
    return [memory for _, memory in found]


def held(stores: Sequence[Store], references: Iterable[str]) -> list[Held]:
    """Look each id up in the project's store, and then in the personal one."""

    def find(reference: str) -> Held:
        for store in stores[:-1]:
            with contextlib.suppress(reading.UnknownIdError):
                return store, reading.find_memory(store.db, reference)
        return stores[-1], reading.find_memory(stores[-1].db, reference)

    return list({pair[1]["id"]: pair for pair in map(find, references)}.values())


@contextlib.contextmanager
def transactions(stores: Sequence[Store]) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for store in stores:
            stack.enter_context(store.transaction())
        yield


class Batch:
    """Events that one `undo` takes back together. The first stands for them all."""

    def __init__(self, **about: str) -> None:
        self._data = about

    def state(self, store: Store, draft: Draft) -> None:
        self._follow(drafts.record(store, draft, **self._data))
        note_view(store.db, store.project, draft.id)

    def forget(self, store: Store, memory: sqlite3.Row) -> None:
        at = after(store, memory["id"])
        for anchor in anchors(store, memory):
            self._follow(store.record(events.FORGOT, anchor, self._data, at=at))

    def replace(self, store: Store, memory: sqlite3.Row, by: Draft) -> None:
        data = self._data | {"other": memory["wording"]}
        self._follow(store.record(events.CHOSE, by.id, data, at=by.said_at + 1))

    def _follow(self, event: events.Event) -> None:
        self._data = {PART_OF: self._data.get(PART_OF, event.id)}


def new_draft(store: Store, text: str, traits: Traits, client: str, not_before: int = 0) -> Draft:
    if not (kind := traits.get("type")):
        from memlora.models.extractor import guess_type

        kind = guess_type(text)
    # Lines that are remembered within one millisecond must still keep their order.
    at = max(clock.now(), statements.latest_given_at(store.db) + 1, not_before)
    draft = Draft(events.statement_id(uuid.uuid4().hex, ""), kind, text, kinds.EXPLICIT, at, client)
    draft = replace(draft, **{**traits, "type": kind})
    if is_personal(store.project):
        draft.scope = kinds.PERSONAL
    if draft.scope != kinds.BRANCH:
        draft.branch = ""
    elif not draft.branch:
        draft.branch = current_branch(store.project.root)
        if not draft.branch:
            raise MemloraError("The scope is a branch, but none is checked out here.")
    return draft


def correction(
    store: Store, memory: sqlite3.Row, text: str | None, traits: Traits, client: str
) -> Draft:
    """Return a draft that keeps whatever it is not given."""
    if text is None and memory["text"] == kinds.ERASED:
        raise MemloraError(f"{memory['id'][:6]} was purged, so it has no words. Give it new ones.")
    (row,) = statements.among(store.db, [memory["wording"]])
    old, text = Draft.from_row(row), memory["text"] if text is None else clean(text)
    is_rule_file = bool(old.file) and old.trust == kinds.CONFIRMED
    if is_rule_file and text != old.text:
        raise MemloraError(f"That rule is line {old.line} of {old.file}. Change its words there.")
    kept = ["type", "paths", "topics", "checks"]
    kept += ["scope", "branch"] if old.trust != kinds.CANDIDATE else []
    kept += ["standing"] if old.trust == kinds.CONFIRMED else []
    kept += ["file", "line", "loaded_by"] if is_rule_file else []
    traits = {name: getattr(old, name) for name in kept} | dict(traits)
    draft = new_draft(store, text, traits, client, not_before=after(store, memory["id"]))
    draft.corrects = old.id
    draft.links = [(draft.id, other, kinds.RESTATES) for other in anchors(store, memory)]
    if text != old.text:
        # Counts only where a teammate's correction is not obeyed: the pair then goes to review.
        draft.links[0] = (draft.id, old.id, kinds.CONFLICTS)
    return draft


def linked(store: Store, toolkit: Toolkit, draft: Draft, memory: sqlite3.Row) -> Draft:
    """Only words that the judge has not seen yet can bear on another memory."""
    if draft.text != memory["text"] or memory["trust"] == kinds.CANDIDATE:
        given, draft.links = draft.links, []
        linking.link(store.db, toolkit, [draft])
        draft.links = [link for link in draft.links if link[1] != draft.corrects] + given
    return draft


def anchors(store: Store, memory: sqlite3.Row) -> list[str]:
    """Return its wording, and statements that hold it together if that one's session is
    forgotten.
    """
    others = statements.one_of_each_session(store.db, memory["id"])
    return list(dict.fromkeys([memory["wording"], memory["voice"], *others]))


def choose(store: Store, kept: str, dropped: str) -> None:
    """Settle a conflict: one memory replaces the other."""
    _settle(store, events.CHOSE, kept, dropped)


def keep_both(store: Store, one: str, other: str) -> None:
    """Settle a conflict: both are true. It also brings back one that the other replaced."""
    _settle(store, events.KEPT_BOTH, one, other)


def uphold(store: Store, reference: str) -> None:
    """Settle a dispute: the memory stays, though a teammate forgot it or an agent flagged it."""
    with store.transaction():
        memory = reading.find_memory(store.db, reference)
        store.record(events.KEPT_BOTH, memory["wording"], at=after(store, memory["id"]))


def after(store: Store, *memories: str) -> int:
    """Return now, or later if a clock that ran ahead has touched one of these memories."""
    touched = [reading.find_memory(store.db, memory)["touched"] // 1000 for memory in memories]
    return max([clock.now(), *(at + 1 for at in touched)])


def _settle(store: Store, kind: str, one: str, other: str) -> None:
    with store.transaction():
        first, second = (reading.find_memory(store.db, memory) for memory in (one, other))
        if first["id"] == second["id"]:
            raise MemloraError(f"{one} and {other} are one memory. Name two.")
        if first["status"] != kinds.CURRENT and first["replaced_by"] != second["id"]:
            raise MemloraError(f"{one} is {first['status']}. Name a current memory to keep.")
        at = after(store, first["id"], second["id"])
        store.record(kind, first["wording"], {"other": second["wording"]}, at=at)


def _state(store: Store, draft: Draft) -> str:
    with store.transaction():
        Batch().state(store, draft)
    return str(reading.find_memory(store.db, draft.id)["id"])
