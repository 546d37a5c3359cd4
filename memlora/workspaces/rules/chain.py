"""The ledger: commits whose messages are entries, each sealed to its tree and its parents.

A commit's id covers its parents, so a sound newest entry vouches for all before it. That lets a
reader stop as soon as it has seen what it needs.
"""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal, NamedTuple, NotRequired, TypedDict

from memlora.errors import MemloraError
from memlora.workspaces.rules import seals
from memlora.workspaces.rules.changes import Change, edits_of
from memlora.workspaces.rules.contracts import Contract
from memlora.workspaces.rules.files import Edits

TRUSTED_REF = "refs/awbs/trusted"
FORMAT = "awbs-seal-v1"


class Check(TypedDict):
    """A command, and the tree on which it passed."""

    command: str
    tree: str


class Event(TypedDict):
    kind: Literal["bootstrap", "adopt", "view", "update", "revoke", "apply"]
    viewId: NotRequired[str]
    contract: NotRequired[Contract]
    changesetId: NotRequired[str]
    changes: NotRequired[list[Change]]
    # Of an apply: the paths that git merged, and the check that passed.
    merged: NotRequired[list[str]]
    check: NotRequired[Check]
    # Of an update: the paths that it left in conflict.
    conflicts: NotRequired[list[str]]
    # Of an adopt that followed rewritten history: the commits that are trusted no more.
    dropped: NotRequired[list[str]]


class Entry(Event):
    sequence: int
    entryId: str
    createdAt: str
    trustedCommit: str


class Commit(NamedTuple):
    oid: str
    tree: str
    parents: list[str]
    body: str


class Link(NamedTuple):
    """An opened entry, with the ledger commit that holds it and that commit's tree."""

    oid: str
    tree: str
    entry: Entry


class Mark(NamedTuple):
    """The newest entry that this machine has seen. The ledger must still contain it."""

    sequence: int
    oid: str


class View(NamedTuple):
    contract: Contract
    # The trusted state that it was made from, or last updated to.
    base_commit: str
    base_tree: str
    revoked_at: str | None = None
    applies: tuple[Entry, ...] = ()
    updates: tuple[Entry, ...] = ()

    @property
    def folder(self) -> Path:
        return Path(self.contract["ext"]["workspacePath"])

    @property
    def applies_since_base(self) -> list[Entry]:
        since = self.updates[-1]["sequence"] if self.updates else 0
        return [entry for entry in self.applies if entry["sequence"] > since]

    def applied_edits(self) -> Edits:
        return edits_of([each for entry in self.applies_since_base for each in entry["changes"]])

    def updated_by(self, link: Link) -> "View":
        return self._replace(
            base_commit=link.entry["trustedCommit"],
            base_tree=link.tree,
            updates=(*self.updates, link.entry),
        )

    def entry_for(self, changeset_id: str) -> Entry | None:
        """Return the entry that applied this changeset, if one did."""
        return next((entry for entry in self.applies if entry["changesetId"] == changeset_id), None)

    def require_active(self) -> None:
        if self.revoked_at:
            raise MemloraError(
                f"View {self.contract['viewId']} was revoked. Make a new one with"
                " `awbs view create`."
            )


class BrokenChainError(MemloraError):
    """The ref does not hold the ledger that this key wrote."""

    def __init__(self, fault: str, mark: Mark | None) -> None:
        advice = (
            f"The last good entry is restored by `git update-ref {TRUSTED_REF} {mark.oid}`."
            if mark
            else "Restore the ref and the key that belong together."
        )
        super().__init__(f"The ledger does not verify: {fault}. {advice}")


def message_for(key: bytes, entry: Entry, tree: str, parents: list[str]) -> str:
    sealed = seals.seal(
        seals.derive(key, FORMAT), json.dumps(entry).encode(), " ".join([tree, *parents])
    )
    return f"Ledger entry {entry['sequence']}: {entry['kind']}\n\n{FORMAT} {sealed}\n"


def follow(
    commits: Iterable[Commit], key: bytes, mark: Mark | None, is_enough: Callable[[Entry], bool]
) -> list[Link]:
    """Open entries from the newest back, past the mark and until one `is_enough`.

    Returns them oldest first; an empty list means that there is no ledger yet.
    """
    entry_key = seals.derive(key, FORMAT)
    links: list[Link] = []
    found, past_mark = False, mark is None
    for commit in commits:
        entry = _open(commit, entry_key, mark)
        links.append(Link(commit.oid, commit.tree, entry))
        if mark and not past_mark and entry["sequence"] <= mark.sequence:
            if commit.oid != mark.oid:
                raise BrokenChainError(f"{TRUSTED_REF} was rolled back or moved", mark)
            past_mark = True
        found = found or is_enough(entry)
        if entry["sequence"] == 1 or (found and past_mark):
            return links[::-1]
    if links or mark:
        raise BrokenChainError(f"{TRUSTED_REF} is missing, or its history is cut short", mark)
    return []


def _open(commit: Commit, entry_key: bytes, mark: Mark | None) -> Entry:
    form, _, sealed = commit.body.strip().partition(" ")
    if form != FORMAT and form.startswith("awbs-seal-v"):
        raise MemloraError("A newer version of memlora wrote this ledger. Upgrade memlora.")
    content = seals.unseal(entry_key, sealed, " ".join([commit.tree, *commit.parents]))
    if content is None:
        fault = f"commit {commit.oid[:12]} at {TRUSTED_REF} was not sealed with this project's key"
        raise BrokenChainError(fault, mark)
    entry: Entry = json.loads(content)
    return entry


def views_in(links: Iterable[Link]) -> dict[str, View]:
    """Return the views that were created within these links, as they stand at the end."""
    views: dict[str, View] = {}
    for link in links:
        entry = link.entry
        view_id = entry.get("viewId", "")
        if entry["kind"] == "view":
            views[view_id] = View(entry["contract"], entry["trustedCommit"], link.tree)
        elif not (view := views.get(view_id)):
            continue
        elif entry["kind"] == "revoke":
            views[view_id] = view._replace(revoked_at=entry["createdAt"])
        elif entry["kind"] == "apply":
            views[view_id] = view._replace(applies=(*view.applies, entry))
        elif entry["kind"] == "update":
            views[view_id] = view.updated_by(link)
    return views
