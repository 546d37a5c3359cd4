"""Opening the project's store from a command, the page or the MCP server."""

import contextlib
import sqlite3
from collections.abc import Iterator
from typing import TYPE_CHECKING

from memlora.project import Project
from memlora.queue import jobs
from memlora.queue.launch import ensure_worker
from memlora.store.connection import NotReadyError, connect

if TYPE_CHECKING:
    from memlora.store.database import Store


def reading(project: Project) -> contextlib.closing[sqlite3.Connection]:
    """Open the store without importing the write path, unless it must be created or upgraded."""
    try:
        return contextlib.closing(connect(project.store_path))
    except NotReadyError:
        with writing(project):
            return contextlib.closing(connect(project.store_path))


@contextlib.contextmanager
def writing(project: Project) -> Iterator["Store"]:
    """Open the store, and afterwards see that a worker takes the jobs that the changes queued."""
    from memlora.store.database import Store

    with Store(project) as store:
        yield store
        if jobs.any_open(store.db):
            ensure_worker(project)
