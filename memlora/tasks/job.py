"""What a job's body is given."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from memlora.models.toolkit import Toolkit
from memlora.queue.leases import Lease
from memlora.store.database import Store


class GiveWay(Exception):  # noqa: N818
    """The job goes back to the queue, to carry on later from what it has stored."""


@dataclass(frozen=True)
class Job:
    """A body stores its work in `batch` transactions, the last of them with `last=True`.

    A body that returns without one is closed for it.
    """

    store: Store
    toolkit: Toolkit
    lease: Lease
    must_stop: Callable[[], bool]

    @property
    def argument(self) -> str:
        return self.lease.argument

    @contextlib.contextmanager
    def batch(self, last: bool = False) -> Iterator[None]:
        """Commit some work with the job's heartbeat. Keep it to about 50 ms: hooks wait for it."""
        with self.store.transaction():
            yield
            if last:
                self.lease.finish()
            else:
                self.lease.renew()
        if not last and (self.must_stop() or self.lease.outranked()):
            raise GiveWay

    def checkpoint(self) -> None:
        """Note progress that was stored elsewhere, and give way to a more urgent job."""
        with self.batch():
            pass
