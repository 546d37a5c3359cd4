"""A tree of files, as git records it."""

from typing import NamedTuple

from memlora.workspaces.rules.paths import ROOT, ancestors

PLAIN = "100644"
SYMLINK = "120000"
SUBMODULE = "160000"


class Version(NamedTuple):
    """One state of a file: its git mode and object id."""

    mode: str
    oid: str


Files = dict[str, Version]
# New states by path; None deletes the path.
Edits = dict[str, Version | None]


def version(pair: list[str] | None) -> Version | None:
    """Read a version back from JSON."""
    return Version(*pair) if pair else None


def folders_of(files: Files) -> set[str]:
    parents = {path.rpartition("/")[0] for path in files} - {""}
    return {ROOT, *parents, *(folder for parent in parents for folder in ancestors(parent))}


def edited(files: Files, edits: Edits) -> Files:
    return {path: state for path, state in (files | edits).items() if state}


def differing(before: Files, after: Files) -> list[str]:
    return sorted({path for path, _ in before.items() ^ after.items()})
