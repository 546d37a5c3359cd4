"""A view's contract: what it was given, and where it may write."""

from typing import Literal, TypedDict

from memlora.errors import MemloraError
from memlora.workspaces.rules.files import Files, folders_of
from memlora.workspaces.rules.paths import ancestors, covers, is_reserved

# Without these, git would convert and ignore files in a view otherwise than in the project.
_GIT_RULE_FILES = (".gitignore", ".gitattributes")


class Source(TypedDict):
    path: str
    kind: Literal["file", "directory", "missing"]
    mode: Literal["read", "write"]
    sha256: str | None


class Extension(TypedDict):
    workspacePath: str
    # Files put in the view for the agent's client. They are never part of a changeset.
    clientFiles: list[str]


class Contract(TypedDict):
    schemaVersion: int
    viewId: str
    baseCommit: str
    createdAt: str
    readPaths: list[str]
    writePaths: list[str]
    sources: list[Source]
    ext: Extension


def find_sources(trusted: Files, read: list[str], write: list[str]) -> list[Source]:
    """Say what each named path is in the trusted tree, refusing those that must be mistakes."""
    if not read and not write:
        raise MemloraError("A view needs paths. Give --read, --write or both.")
    folders = folders_of(trusted)
    sources: list[Source] = []
    for path in dict.fromkeys([*read, *write]):
        source = Source(path=path, kind="missing", mode="read", sha256=None)
        if path in write:
            source["mode"] = "write"
        if path in trusted or path in folders:
            source["kind"] = "file" if path in trusted else "directory"
        else:
            _check_new_path(source, trusted, folders)
        sources.append(source)
    return sources


def _check_new_path(source: Source, trusted: Files, folders: set[str]) -> None:
    path = source["path"]
    spellings = {known.lower(): known for known in (*trusted, *folders)}
    for part in (path, *ancestors(path)):
        if part in trusted:
            raise MemloraError(f"{path} lies under {part}, which is not a folder. Name {part}.")
        if part not in folders and part.lower() in spellings:
            raise MemloraError(f"{part} is spelled {spellings[part.lower()]} here. Use that.")
    if "*" in path:
        raise MemloraError(f"{path} is a pattern. Name a file or a folder instead.")
    if source["mode"] == "read":
        raise MemloraError(
            f"{path} is not in the trusted tree. Check the spelling, or commit it and run"
            " `awbs adopt`."
        )


def visible_files(trusted: Files, scopes: list[str]) -> Files:
    """Return the part of a tree that a view of these paths holds."""
    covered, git_rules = set(scopes), set(git_rules_above(scopes))
    return {
        path: state
        for path, state in trusted.items()
        if (covers(covered, path) or path in git_rules) and not is_reserved(path)
    }


def git_rules_above(scopes: list[str]) -> list[str]:
    above = {"", *(f"{folder}/" for scope in scopes for folder in ancestors(scope))}
    return sorted(prefix + name for prefix in above for name in _GIT_RULE_FILES)


def scopes_of(contract: Contract) -> list[str]:
    return [*contract["readPaths"], *contract["writePaths"]]
