"""What the commands do besides, in a project that has a memory. Elsewhere they load none of it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from memlora.cli.output import echo
from memlora.errors import MemloraError
from memlora.project import find_project
from memlora.workspaces.keyholder import perform
from memlora.workspaces.repository import Repository


@contextmanager
def _optional(what_fails: str) -> Iterator[None]:
    """A broken memory must not hold up a workspace, nor hide that an apply succeeded."""
    try:
        yield
    except (MemloraError, OSError, sqlite3.DatabaseError) as error:
        echo(f"Warning: {what_fails}: {error} (see `memlora doctor`)", err=True)


def view_files(repository: Repository, view: Path) -> dict[str, str]:
    if not (project := find_project(str(repository.root))):
        return {}
    from memlora.workspaces.memory import outfit

    return outfit.view_files(project, view)


def installed_files(repository: Repository) -> list[str]:
    if not find_project(str(repository.root)):
        return []
    from memlora.workspaces.memory import outfit

    return outfit.installed_files()


def warnings(
    repository: Repository, manifest: dict[str, Any], folder: Path
) -> list[dict[str, Any]] | None:
    """Return None if the project has a memory that cannot be read."""
    with _optional("the changeset was not checked against memory"):
        if not (project := find_project(str(repository.root))):
            return []
        from memlora.store.opening import reading
        from memlora.workspaces.memory.breaches import memory_warnings

        with reading(project) as db:
            return memory_warnings(db, repository, manifest["changes"], folder)
    return None


def record(repository: Repository, applied: dict[str, Any]) -> None:
    with _optional("the changeset is applied, but not noted in memory; apply it again to note it"):
        if not (project := find_project(str(repository.root))):
            return
        from memlora.store.opening import writing
        from memlora.workspaces.memory.record import record_applied

        view = perform(repository, "inspect-view", view_id=applied["viewId"])
        with writing(project) as store:
            record_applied(store, applied, view["contract"])
