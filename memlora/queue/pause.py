"""Getting the store to oneself."""

import contextlib
import os
from collections.abc import Iterator

from tenacity import Retrying, retry_if_result, stop_after_delay, wait_fixed

from memlora.errors import MemloraError
from memlora.locations import make_private_folder
from memlora.locks import try_lock
from memlora.project import Project
from memlora.queue.launch import PAUSE_LOCK, WORKER_LOCK

PATIENCE_SECONDS = 120


@contextlib.contextmanager
def worker_paused(project: Project) -> Iterator[None]:
    """Ask the worker to leave after its current batch, and keep another from starting."""
    make_private_folder(project.folder)
    with _held(project.path(PAUSE_LOCK)), _held(project.path(WORKER_LOCK)):
        yield


@contextlib.contextmanager
def _held(path: str) -> Iterator[None]:
    patiently = Retrying(
        retry=retry_if_result(lambda lock: lock is None),
        wait=wait_fixed(0.02),
        stop=stop_after_delay(PATIENCE_SECONDS),
        retry_error_callback=lambda _: None,
    )
    lock = patiently(try_lock, path)
    if lock is None:
        raise MemloraError(f"Another memlora process holds {path}. Let it finish, or end it.")
    try:
        yield
    finally:
        os.close(lock)
