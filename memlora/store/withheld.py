"""Hashes of what must stay out of the store: messages off the record, and private words.

They are files beside the marks of ignored sessions, so they outlast `reset` and a damaged store.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from memlora import ignored
from memlora.locations import make_private_folder
from memlora.project import Project


class WithheldMessages:
    """The ids of messages in sessions that are off the record. A fork has the same ids."""

    def __init__(self, project: Project) -> None:
        self._folder = Path(project.path(ignored.FOLDER, "messages"))
        # Spread over 256 files, so that a capture of one turn reads only a few.
        self._buckets: dict[str, dict[str, set[str]]] = {}

    def sessions_with(self, message: str) -> set[str]:
        key = _key(message)
        return self._bucket(key[:2]).get(key, set())

    def add(self, session: str, messages: Iterable[str]) -> None:
        added = defaultdict(list)
        for key in map(_key, messages):
            sessions = self._bucket(key[:2]).setdefault(key, set())
            if session not in sessions:
                sessions.add(session)
                added[key[:2]].append(f"{key}:{ignored.file_name(session)}")
        for name, entries in added.items():
            _append(self._folder / name, entries)

    def _bucket(self, name: str) -> dict[str, set[str]]:
        if name not in self._buckets:
            bucket = self._buckets.setdefault(name, {})
            for key, _, session in (each.partition(":") for each in _entries(self._folder / name)):
                try:
                    bucket.setdefault(key, set()).add(bytes.fromhex(session).decode())
                except ValueError:  # A kill tore the line.
                    continue
        return self._buckets[name]


class PrivateWords:
    """The fingerprints of each session's `<private>` passages."""

    def __init__(self, project: Project) -> None:
        self._folder = Path(project.path(ignored.FOLDER, "private"))
        self._loaded: dict[str, set[str]] = {}

    def of(self, session: str) -> set[str]:
        if session not in self._loaded:
            self._loaded[session] = set(_entries(self._path(session)))
        return self._loaded[session]

    def add(self, session: str, fingerprints: set[str]) -> None:
        if fingerprints and (new := fingerprints - self.of(session)):
            _append(self._path(session), sorted(new))
            self.of(session).update(new)

    def _path(self, session: str) -> Path:
        return self._folder / _key(session)


def _key(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:20]


def _entries(path: Path) -> list[str]:
    try:
        return path.read_bytes().decode(errors="replace").split()
    except FileNotFoundError:
        return []


def _append(path: Path, entries: list[str]) -> None:
    make_private_folder(str(path.parent))
    with path.open("ab") as file:
        # The newline comes first, to end a line that a kill or a full disk tore.
        file.write("".join(f"\n{entry}" for entry in entries).encode())
