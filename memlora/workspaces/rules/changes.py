"""What a changeset holds, and when it may enter the trusted state."""

import posixpath
from collections import Counter
from typing import Literal, NotRequired, TypedDict

from memlora.errors import MemloraError
from memlora.workspaces.rules.contracts import Contract, scopes_of
from memlora.workspaces.rules.files import SUBMODULE, Edits, Files, Version, folders_of, version
from memlora.workspaces.rules.paths import ancestors, covers, is_absolute, is_reserved, listed


class Change(TypedDict):
    path: str
    kind: Literal["add", "modify", "delete"]
    allowed: bool
    sha256: str | None
    # [git mode, object id], or None where the file is absent.
    before: list[str] | None
    after: list[str] | None
    reason: NotRequired[str]


class Manifest(TypedDict):
    schemaVersion: int
    changesetId: str
    viewId: str
    baseCommit: str
    createdAt: str
    projectRoot: str
    workspacePath: str
    status: Literal["valid", "invalid"]
    readPaths: list[str]
    writePaths: list[str]
    changes: list[Change]
    violations: list[Change]
    summary: dict[str, int]
    diffSha256: str


def judge(contract: Contract, path: str, before: Version | None, after: Version | None) -> Change:
    change = Change(
        path=path,
        kind="add" if not before else "modify" if after else "delete",
        allowed=True,
        sha256=None,
        before=list(before) if before else None,
        after=list(after) if after else None,
    )
    if is_reserved(path):
        forbid(change, "is reserved for git and the ledger")
    elif not covers(contract["writePaths"], path):
        forbid(change, "is outside the write paths")
    elif after and after.mode == SUBMODULE:
        forbid(change, "is a git repository of its own")
    return change


def forbid(change: Change, reason: str) -> None:
    change["allowed"] = False
    change["reason"] = reason


def link_stays_inside(contract: Contract, path: str, target: str, resolved: str) -> bool:
    """Judge a symlink both as it is spelled and by where it leads through other links."""
    spelled = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
    return not is_absolute(target) and all(
        end.split("/")[0] != ".." and not is_reserved(end) and covers(scopes_of(contract), end)
        for end in (spelled, resolved)
    )


def summarise(changes: list[Change]) -> dict[str, int]:
    kinds = Counter(change["kind"] for change in changes)
    return {
        "added": kinds["add"],
        "modified": kinds["modify"],
        "deleted": kinds["delete"],
        "violations": sum(not change["allowed"] for change in changes),
    }


def edits_of(changes: list[Change]) -> Edits:
    return {change["path"]: version(change["after"]) for change in changes}


def require_valid(manifest: Manifest) -> None:
    if manifest["violations"]:
        strays = listed(f"{each['path']} {each['reason']}" for each in manifest["violations"])
        raise MemloraError(
            f"Changeset {manifest['changesetId']} is invalid: {strays}."
            " Put that right in the view and collect again."
        )


def conflicts(changes: list[Change], trusted: Files) -> list[str]:
    """Return the changed paths that are no longer as the view saw them, or have no room."""
    edits = edits_of(changes)
    kept = {path: state for path, state in trusted.items() if path not in edits}
    folders = folders_of(kept)

    def is_blocked(path: str) -> bool:
        return path in folders or any(folder in kept for folder in ancestors(path))

    return [
        change["path"]
        for change in changes
        if trusted.get(change["path"]) != version(change["before"])
        or (change["after"] and is_blocked(change["path"]))
    ]
