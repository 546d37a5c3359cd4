"""Reads and extends the chain at `refs/awbs/trusted`. Moving that ref is the only commit point."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from memlora.errors import MemloraError
from memlora.files import write_atomically
from memlora.workspaces import mirrors
from memlora.workspaces.git import commits
from memlora.workspaces.repository import Repository
from memlora.workspaces.rules import chain
from memlora.workspaces.rules.chain import TRUSTED_REF, Entry, Event, Link, Mark, View
from memlora.workspaces.storage import now


class Trusted(NamedTuple):
    """A data commit and its tree."""

    commit: str
    tree: str


class Ledger(NamedTuple):
    repository: Repository
    key: bytes

    def read(self, is_enough: Callable[[Entry], bool]) -> list[Link]:
        """Return the verified end of the chain, oldest first. Empty before the bootstrap."""
        # The mark follows the ref, so reading it first never mistakes a race for a rollback.
        mark = self._mark()
        with commits.first_parents(self.repository.git, TRUSTED_REF) as history:
            return chain.follow(history, self.key, mark, is_enough)

    def whole(self) -> list[Link]:
        return _require_started(self.read(lambda _: False))

    def head(self) -> Link:
        return _require_started(self.read(lambda _: True))[-1]

    def view(self, view_id: str) -> tuple[View, Link]:
        """Return a view and the head, reading back no further than the view's creation."""
        links = self.read(lambda entry: entry["kind"] == "view" and entry["viewId"] == view_id)
        view = chain.views_in(_require_started(links)).get(view_id)
        if not view:
            raise MemloraError(f"This project has no view {view_id}. See `awbs view list`.")
        return view, links[-1]

    @contextmanager
    def locked(self) -> Iterator[Link | None]:
        """Be the only writer, first finishing the bookkeeping of one that was killed.

        Yields the head, if the ledger has one.
        """
        with self.repository.locked():
            links = self.read(lambda _: True)
            if links and self._mark() != _mark_of(links[-1]):
                mirrors.repair(self.repository, self.whole())
                self._write_mark(links[-1])
            yield links[-1] if links else None

    def append(
        self, head: Link | None, event: Event, trusted: Trusted, keep: str | None = None
    ) -> Link:
        """Add an entry after `head`, which the caller read while holding the lock.

        `keep` is one more commit to hold on to, outside the trusted history.
        """
        git = self.repository.git
        entry: Entry = {
            "sequence": head.entry["sequence"] + 1 if head else 1,
            "entryId": str(uuid.uuid4()),
            "createdAt": now(),
            "trustedCommit": trusted.commit,
            **event,
        }
        parents = [head.oid, trusted.commit] if head else [trusted.commit]
        parents += [keep] if keep else []
        message = chain.message_for(self.key, entry, trusted.tree, parents)
        oid = commits.commit_as_ledger(git, trusted.tree, parents, message)
        commits.move_ref(git, self.repository.git_dir, TRUSTED_REF, oid, head.oid if head else None)
        link = Link(oid, trusted.tree, entry)
        # The entry stands. A stale mirror is for `authority verify` to report, not a failure here.
        with suppress(OSError):
            mirrors.extend(self.repository, link)
        with suppress(OSError):
            self._write_mark(link)
        return link

    def _mark(self) -> Mark | None:
        path = self.repository.private / "mark"
        try:
            sequence, oid = path.read_text(encoding="ascii").split()
            return Mark(int(sequence), oid)
        except FileNotFoundError:
            return None
        except ValueError as error:
            raise MemloraError(
                f"{path} is damaged. Delete it to accept the ledger as it stands."
            ) from error

    def _write_mark(self, link: Link) -> None:
        sequence, oid = _mark_of(link)
        write_atomically(self.repository.private / "mark", f"{sequence} {oid}\n".encode())


def trusted_at(link: Link) -> Trusted:
    return Trusted(link.entry["trustedCommit"], link.tree)


def position(link: Link) -> dict[str, str]:
    return {
        "currentTrustedCommit": link.entry["trustedCommit"],
        "headEntryId": link.entry["entryId"],
    }


def _mark_of(link: Link) -> Mark:
    return Mark(link.entry["sequence"], link.oid)


def _require_started(links: list[Link]) -> list[Link]:
    if not links:
        raise MemloraError("Nothing is trusted yet. Run `awbs ledger bootstrap`.")
    return links
