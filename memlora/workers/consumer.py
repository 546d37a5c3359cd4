"""Huey's consumer loop over one project's jobs, one job at a time."""

import contextlib
import logging
import os
import threading
import time
from typing import Any

from huey import Huey
from huey.consumer import Worker
from huey.signals import SIGNAL_INTERRUPTED

from memlora import diagnostics
from memlora.locks import is_locked
from memlora.models.toolkit import Toolkit
from memlora.queue import jobs, leases
from memlora.queue.launch import PAUSE_LOCK
from memlora.queue.storage import JobStorage, JsonSerializer
from memlora.store.database import Store
from memlora.tasks.job import GiveWay, Job
from memlora.workers.bodies import BODIES, run_body

POLL_SECONDS = 0.05


class _Escalate(logging.Handler):
    """Huey logs a failing queue and polls on for ever; a worker should say why and leave."""

    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.error: BaseException | None = None

    def emit(self, record: logging.LogRecord) -> None:
        self.error = record.exc_info[1] if record.exc_info else RuntimeError(record.getMessage())


class Consumer:
    """Make one only while holding the worker's lock."""

    def __init__(self, store: Store, stopping: threading.Event) -> None:
        self._store = store
        self._stopping = stopping
        self._toolkit = Toolkit()
        self._store_file = os.stat(store.project.store_path)
        registered: dict[str, str] = {}
        huey = Huey(
            results=False,
            serializer=JsonSerializer(),
            storage_class=JobStorage,
            db=store.db,
            registered=registered,
        )
        for name in BODIES:
            task = huey.task(name=name, context=True)(self._run).task_class
            registered[name] = f"{task.__module__}.{task.__name__}"
        # Huey swallows a Ctrl-C that lands in a job, which would then stay leased for ever.
        self._interrupted = threading.Event()
        huey.signal(SIGNAL_INTERRUPTED)(lambda *_: self._interrupted.set())
        self._worker = Worker(huey, stopping, POLL_SECONDS, POLL_SECONDS, backoff=1)

    def run_until_idle(self, idle_seconds: float) -> None:
        failures, logger = _Escalate(), logging.getLogger("huey")
        logger.addHandler(failures)
        try:
            leases.take_over(self._store.db)
            busy_at = time.monotonic()
            while not self.must_stop():
                if jobs.any_open(self._store.db):
                    self._worker.loop()
                    busy_at = time.monotonic()
                elif time.monotonic() - busy_at >= idle_seconds:
                    return
                else:
                    self._stopping.wait(POLL_SECONDS)
                if self._interrupted.is_set():
                    raise KeyboardInterrupt
                if failures.error:
                    raise failures.error
        finally:
            logger.removeHandler(failures)

    def must_stop(self) -> bool:
        project = self._store.project
        try:
            replaced = not os.path.samestat(self._store_file, os.stat(project.store_path))
            return self._stopping.is_set() or replaced or is_locked(project.path(PAUSE_LOCK))
        except FileNotFoundError:
            return True

    def _run(self, task: Any) -> None:
        lease: leases.Lease = task.receipt
        with contextlib.suppress(leases.LeaseLostError):
            try:
                run_body(Job(self._store, self._toolkit, lease, self.must_stop))
            except GiveWay:
                lease.give_back()
            except leases.LeaseLostError:
                raise
            except Exception as error:
                diagnostics.warn(self._store.project.folder, f"{lease.task} job", error)
                lease.fail(diagnostics.describe(error))
            else:
                if lease.is_held():
                    lease.finish()
