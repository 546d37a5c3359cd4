"""Which paths a view may name, and what a named path covers. Paths use `/` and are relative."""

import posixpath
import re
from collections.abc import Container, Iterable, Iterator

from memlora.errors import MemloraError

ROOT = "."
STATE_FOLDER = ".awbs"
LABEL = ".awbs-view.json"

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
# In any letter case, and with the trailing dots and spaces that Windows drops.
_RESERVED = re.compile(r"/(?:\.git|git~1|\.awbs-view\.json|(?<=\A/)\.awbs)[. ]*/")
_NAMES_SHOWN = 8


def normalise(typed: str) -> str:
    """Return the one spelling of a path that a person typed, or refuse it."""
    path = typed.replace("\\", "/")
    if is_absolute(path):
        raise MemloraError(f"{typed} is absolute. Give a path from the project's root.")
    if not path or ".." in path.split("/"):
        raise MemloraError(f"Cannot use '{typed}'. Give a path from the project's root, no `..`.")
    path = posixpath.normpath(path)
    if is_reserved(path):
        raise MemloraError(f"{typed} is reserved for git and the ledger. Name another path.")
    return path


def parse_flags(values: Iterable[str]) -> list[str]:
    """Return the distinct paths of flags that repeat or hold commas."""
    return list(dict.fromkeys(map(normalise, _pieces(values))))


def typed_as_folders(values: Iterable[str]) -> set[str]:
    """Return the paths of such flags that end in a slash."""
    return {normalise(piece) for piece in _pieces(values) if piece.endswith(("/", "\\"))}


def _pieces(values: Iterable[str]) -> Iterator[str]:
    return filter(None, (piece.strip() for value in values for piece in value.split(",")))


def is_absolute(path: str) -> bool:
    return _ABSOLUTE.match(path) is not None


def is_reserved(path: str) -> bool:
    return _RESERVED.search(f"/{path}/".lower()) is not None


def ancestors(path: str) -> Iterator[str]:
    """Yield the folders above a path, nearest first, without the root."""
    while path := path.rpartition("/")[0]:
        yield path


def covers(scopes: Container[str], path: str) -> bool:
    """Tell whether a path is one of the scopes or lies under one. `B` does not cover `B2`."""
    return ROOT in scopes or path in scopes or any(folder in scopes for folder in ancestors(path))


def listed(paths: Iterable[str]) -> str:
    """Name some paths within a one-line message."""
    names = sorted(paths)
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
