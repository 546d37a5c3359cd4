"""The hard constraints and dead ends that a changeset seems to break."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from memlora.guard import changes as guard
from memlora.guard.breaches import broken_rules
from memlora.store.reading import as_json
from memlora.workspaces.changesets import PAYLOAD
from memlora.workspaces.git import trees
from memlora.workspaces.repository import Repository
from memlora.workspaces.rules.changes import Change
from memlora.workspaces.rules.files import SUBMODULE, version
from memlora.workspaces.storage import Json, escaped

_ACTIONS = {"add": guard.CREATE, "modify": guard.EDIT, "delete": guard.DELETE}


def memory_warnings(
    db: sqlite3.Connection, repository: Repository, changes: list[Change], folder: Path
) -> list[Json]:
    """Judge each file as the guard judges an edit: only what the change adds counts."""
    warnings: list[Json] = []
    for change, before in zip(changes, _contents_before(repository, changes), strict=True):
        path = change["path"]
        after = (folder / PAYLOAD / path).read_bytes() if change["sha256"] else b""
        edit = guard.Change(
            _ACTIONS[change["kind"]],
            escaped(str(repository.root / path)),
            _text(before),
            _text(after),
        )
        for finding in broken_rules(db, str(repository.root), [edit]):
            warnings.append({**as_json(finding.memory), "path": path, "certain": finding.certain})
    return warnings


def _contents_before(repository: Repository, changes: list[Change]) -> Iterator[bytes]:
    states = [version(change["before"]) for change in changes]
    oids = [state.oid if state and state.mode != SUBMODULE else None for state in states]
    contents = trees.read_blobs(repository.git, filter(None, oids))
    return (next(contents) if oid else b"" for oid in oids)


def _text(content: bytes) -> str:
    """Of a binary file, only the path can break a rule."""
    return "" if b"\0" in content else content.decode("utf-8-sig", "replace")
