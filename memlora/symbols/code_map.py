"""The session block's code map, read from what the index job left. Hooks import this."""

import os

from memlora.project import Project
from memlora.symbols.paths import MAP_FILE, index_folder

HEADING = "Code map (central and recently edited files; `skeleton` searches and outlines all):"
# Paths and identifiers make more tokens than prose does.
BYTES_PER_TOKEN = 3.5


def code_map_section(project: Project) -> str:
    """Return the best files that fit `code_map_tokens`, or "" if there is no map yet."""
    room = project.settings.code_map_tokens * BYTES_PER_TOKEN - len(HEADING)
    shown = []
    for line in _ranked_lines(project):
        if os.path.exists(os.path.join(project.root, line.rpartition(": ")[0])):
            room -= len(f"\n- {line}".encode())
            if room < 0:
                break
            shown.append(f"- {line}")
    return "\n".join([HEADING, *sorted(shown)]) if shown else ""


def _ranked_lines(project: Project) -> list[str]:
    try:
        with open(os.path.join(index_folder(project), MAP_FILE), "rb") as file:
            return file.read().decode(errors="replace").splitlines()
    except OSError:
        return []
