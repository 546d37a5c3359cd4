"""The checkout as the resolvers see it. Paths are relative, with forward slashes."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator


class Layout:
    def __init__(self, root: str, paths: Iterable[str]) -> None:
        self.paths = frozenset(paths)
        self._root = root
        self._by_name = defaultdict(list)
        for path in sorted(self.paths):
            self._by_name[path.rpartition("/")[2]].append(path)

    def named(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    def first(self, candidates: Iterable[str]) -> list[str]:
        """Return the first candidate that exists, alone in a list, or an empty list."""
        return next(([path] for path in candidates if path in self.paths), [])

    def read(self, path: str) -> str:
        """Return a manifest's text. Only indexed files are read, so none lies outside."""
        if path not in self.paths:
            return ""
        try:
            with open(os.path.join(self._root, path), "rb") as file:
                return file.read().decode("utf-8-sig", errors="replace")
        except OSError:
            return ""


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def folders_above(path: str) -> Iterator[str]:
    """Yield the folders that hold a path, from the nearest to the root, which is ""."""
    while path:
        path = folder_of(path)
        yield path


def join(*parts: str) -> str:
    joined = posixpath.normpath("/".join(filter(None, parts)))
    return "" if joined == "." else joined


def table(value: object, *keys: str) -> dict[str, object]:
    """Descend into a manifest, in which anything may be missing or of the wrong type."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
