"""The session block's code map, read from what the index job left. Hooks import this."""

import os
from collections.abc import Iterator

from memlora.project import Project
from memlora.symbols.paths import MAP_FILE, index_folder

HEADING = "Code map (central and recently edited files; `skeleton` searches and outlines all):"
# Paths and identifiers make more tokens than prose does.
BYTES_PER_TOKEN = 3.5
MAX_READ_BYTES = 1_000_000


def code_map_section(project: Project) -> str:
    """Return the best files that fit `code_map_tokens`, or "" if there is no map yet."""
    room = project.settings.code_map_tokens * BYTES_PER_TOKEN - len(HEADING)
    shown = []
    for line in _true_lines(project):
        room -= len(f"\n- {line}".encode())
        if room < 0:
            break
        shown.append(f"- {line}")
    return "\n".join([HEADING, *sorted(shown)]) if shown else ""


def _true_lines(project: Project) -> Iterator[str]:
    """A new worktree or view has no map yet, and borrows the lines of files that are the same."""
    own = _read(index_folder(project), MAP_FILE)
    ranked = _read(index_folder(project, project.main), MAP_FILE) if own is None else own
    for line in (ranked or b"").decode(errors="replace").splitlines():
        path = line.rpartition(": ")[0]
        if os.path.isfile(os.path.join(project.root, path)) and (
            own is not None or _read(project.root, path) == _read(project.main, path)
        ):
            yield line


def _read(folder: str, name: str) -> bytes | None:
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return file.read(MAX_READ_BYTES)
    except OSError:
        return None
