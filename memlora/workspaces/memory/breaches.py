"""The memories whose checks a changeset sets off."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from memlora.guard import effects as guard
from memlora.guard.checks import REMIND
from memlora.guard.decision import decide
from memlora.retrieval.frame import Audience
from memlora.retrieval.rules import StoredRules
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
    warnings: dict[tuple[str, str], Json] = {}
    rules = StoredRules([db], Audience(str(repository.root)))
    for change, before in zip(changes, _contents_before(repository, changes), strict=True):
        path = change["path"]
        after = (folder / PAYLOAD / path).read_bytes() if change["sha256"] else b""
        edit = guard.Effect(
            _ACTIONS[change["kind"]],
            escaped(str(repository.root / path)),
            guard.text_of(before),
            guard.text_of(after),
        )
        for finding in decide(rules, str(repository.root), [edit]):
            warning = {**as_json(finding.memory), "path": path, "certain": finding.do != REMIND}
            warnings.setdefault((finding.memory["id"], path), warning)
    return list(warnings.values())


def _contents_before(repository: Repository, changes: list[Change]) -> Iterator[bytes]:
    states = [version(change["before"]) for change in changes]
    oids = [state.oid if state and state.mode != SUBMODULE else None for state in states]
    contents = trees.read_blobs(repository.git, filter(None, oids))
    return (next(contents) if oid else b"" for oid in oids)
