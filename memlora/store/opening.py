"""Opening the project's store from a command, the page or the MCP server."""

import contextlib
import sqlite3
from collections.abc import Iterator
from typing import TYPE_CHECKING

from memlora.project import Project
from memlora.queue import jobs
from memlora.queue.launch import ensure_worker
from memlora.store.connection import NotReadyError, connect
from memlora.store.personal import is_personal, personal, with_personal
from memlora.store.reading import UnknownIdError, find_memory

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
    from memlora.store import backups
    from memlora.store.database import Store

    with Store(project) as store:
        yield store
        if is_personal(project):  # It has no worker.
            backups.top_up(store)
        elif jobs.any_open(store.db):
            ensure_worker(project)


@contextlib.contextmanager
def reading_all(project: Project) -> Iterator[list[sqlite3.Connection]]:
    """Open the project's store, and then the user's personal one if there is one."""
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(reading(each)) for each in with_personal(project)]


def holder_of(project: Project, reference: str) -> Project:
    """Return the project, or its personal twin if only that knows the id."""
    for each in with_personal(project):
        with reading(each) as db, contextlib.suppress(UnknownIdError):
            find_memory(db, reference)
            return each
    return project


@contextlib.contextmanager
def writing_all(project: Project, make_personal: bool = False) -> Iterator[list["Store"]]:
    places = [project, personal(project)] if make_personal else with_personal(project)
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(writing(each)) for each in places]
