"""One sync: fetch, merge, push. Each step is safe to repeat, so any of them may be cut short."""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from tenacity import retry, retry_if_exception_type, stop_after_attempt

from memlora.actions.purge import finish_purges
from memlora.errors import MemloraError
from memlora.locks import try_lock
from memlora.models.toolkit import Toolkit
from memlora.queue.pause import worker_paused
from memlora.store.database import Store
from memlora.store.events import Event
from memlora.store.people import NOBODY
from memlora.sync import incoming, outgoing
from memlora.sync.merging import merge
from memlora.sync.remote import LOGS, OvertakenError, Remote

SYNC_LOCK = "sync.lock"


@dataclass
class Outcome:
    received: list[Event] = field(default_factory=list)
    sent: list[Event] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Exchange:
    store: Store
    toolkit: Toolkit
    remote: Remote
    before_first_push: Callable[[], None] = lambda: None
    dry_run: bool = False
    # Told whether this device has yet to push there.
    sends_heard: Callable[[bool], bool] = lambda is_first_push: True

    def run(self) -> Outcome:
        if self.store.author.startswith(NOBODY):
            raise MemloraError("Sync needs to know who you are. Set git's `user.email` first.")
        outcome = Outcome()
        with self._alone():
            self._round(outcome)
        return outcome

    @retry(retry=retry_if_exception_type(OvertakenError), stop=stop_after_attempt(3), reraise=True)
    def _round(self, outcome: Outcome) -> None:
        store, tips = self.store, self.remote.fetch()
        found = incoming.read(store.db, self.remote, tips)
        outcome.received += found.new.values()
        outcome.warnings = found.warnings
        if not self.dry_run:
            self.remote.remember("remote", self.remote.name)
            self._take_in(found)
        is_first_push = store.device not in tips
        if store.device in found.unreadable and not self.dry_run:
            outcome.warnings.append(self._start_another_log())
        outcome.sent = outgoing.unsent(store, found.ids, heard_too=True)
        if not self.sends_heard(is_first_push and bool(outcome.sent)):
            outcome.sent = outgoing.unsent(store, found.ids, heard_too=False)
        if outcome.sent and is_first_push:
            self.before_first_push()
        if outcome.sent and not self.dry_run:
            self.remote.append(store.device, store.author, tips.get(store.device), outcome.sent)

    def _start_another_log(self) -> str:
        """Nobody could read what is added behind the damage."""
        damaged = self.store.device
        self.store.become_another_device()
        return (
            f"This device's log was damaged, so it has begun another. To remove the old one, "
            f"run `git push REMOTE :{LOGS}{damaged}` and sync again."
        )

    def _take_in(self, found: incoming.Incoming) -> None:
        if found.new:
            with worker_paused(self.store.project):
                merge(self.store, self.toolkit, found.new.values())
        # Also one that was interrupted here: repeats of its words must not leave.
        finish_purges(self.store.project)

    @contextlib.contextmanager
    def _alone(self) -> Iterator[None]:
        lock = try_lock(self.store.project.path(SYNC_LOCK))
        if lock is None:
            raise MemloraError("Another `memlora sync` is running in this project. Let it finish.")
        try:
            yield
        finally:
            os.close(lock)
