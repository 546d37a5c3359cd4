"""The worker as a process: one for each project, by a lock, and gone when idle."""

import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator

from memlora import diagnostics
from memlora.locations import make_private_folder
from memlora.locks import is_locked, try_lock
from memlora.project import Project
from memlora.queue import jobs
from memlora.queue.launch import PAUSE_LOCK, WORKER_LOCK
from memlora.store.connection import get_meta
from memlora.store.database import Store
from memlora.workers.consumer import POLL_SECONDS, Consumer

NICENESS = 10
BELOW_NORMAL_PRIORITY_CLASS = 0x4000


def serve(project: Project, inherited_lock: int | None = None) -> None:
    """Run jobs until none has come for a while. Returns at once if a worker is running."""
    _lower_priority()
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    make_private_folder(project.folder)
    lock = try_lock(project.path(WORKER_LOCK)) if inherited_lock is None else inherited_lock
    if lock is None:
        return
    with _logged(project), Store(project) as store:
        if not get_meta(store.db, "swept_at"):  # A store that a hook found missing.
            jobs.enqueue(store.db, jobs.SWEEP)
        _work(store, lock, stopping, project.settings.worker_idle_seconds)


def drain(project: Project) -> None:
    """Return once no job is open, doing the work unless another worker does."""
    _lower_priority()
    while True:
        with _logged(project), Store(project) as store:
            # Reopened after a pause, since `replay` or `reset` may have replaced the file.
            while not is_locked(project.path(PAUSE_LOCK)):
                if not jobs.any_open(store.db):
                    return
                if (lock := try_lock(project.path(WORKER_LOCK))) is not None:
                    _work(store, lock, threading.Event(), idle_seconds=0)
                    break
                time.sleep(POLL_SECONDS)
        while is_locked(project.path(PAUSE_LOCK)):
            time.sleep(POLL_SECONDS)


def _work(store: Store, lock: int | None, stopping: threading.Event, idle_seconds: int) -> None:
    consumer = Consumer(store, stopping)
    while lock is not None:
        try:
            consumer.run_until_idle(idle_seconds)
        finally:
            os.close(lock)
        # A hook that enqueued just now found the lock taken, and started no worker.
        stranded = not consumer.must_stop() and jobs.any_open(store.db)
        lock = try_lock(store.project.path(WORKER_LOCK)) if stranded else None


@contextlib.contextmanager
def _logged(project: Project) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        diagnostics.warn(project.folder, "worker", error)
        raise


def _lower_priority() -> None:
    if sys.platform == "win32":
        import ctypes

        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(NICENESS)
