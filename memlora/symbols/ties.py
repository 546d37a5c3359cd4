"""Which memories belong to which files.

Ties are worked out when asked for, so they follow both the memories and the code at once.
"""

import json
import os
import re
import sqlite3

from memlora.project import Project
from memlora.store import cursors
from memlora.store.ties import edited_with, mentioning, said_around_edits
from memlora.symbols.database import open_for_reading
from memlora.symbols.names import is_compound
from memlora.symbols.paths import index_folder, path_in_checkout

BY_PATH, BY_SYMBOL, BY_EDIT = "path", "symbol", "edit"
MAX_NAMES = 500


_PATHS = re.compile(r"[\w.@/\\-]+", re.A)
_IDENTIFIERS = re.compile(r"(`?)(\w+)(\(\))?", re.A)


def tied_memories(db: sqlite3.Connection, project: Project, path: str) -> dict[str, str]:
    """Map the ids of a file's current memories to how each is tied, the firmest first.

    The path is absolute or relative to the checkout; the file need not exist.
    """
    relative = path_in_checkout(project.root, path)
    if not relative:
        return {}
    names = set(_defined_in(project, relative)[:MAX_NAMES])
    return _ties(db, project, relative, names)


def files_edited_with(db: sqlite3.Connection, project: Project, memories: list[str]) -> list[str]:
    """Return the files that were edited as these memories were said, the latest first."""
    roots = _roots(db, project)
    inside = (
        (path_in_checkout(root, path) for root in roots) for path in edited_with(db, memories)
    )
    return [path for spellings in inside if (path := next(filter(None, spellings), None))]


def _paths_in(text: str) -> list[str]:
    """Return the words that could be paths."""
    words = (
        word.replace("\\", "/").rstrip(".").removeprefix("./") for word in _PATHS.findall(text)
    )
    return [word for word in words if "/" in word or "." in word or word.endswith("file")]


def _identifiers_in(text: str) -> set[str]:
    """Return the words that are written as code: compound, in backticks, or called."""
    found = _IDENTIFIERS.findall(text)
    return {word for tick, word, call in found if tick or call or is_compound(word)}


def _means(mention: str, path: str, root: str) -> bool:
    """Whether a mention is the file, the end of its path, or a folder that holds it."""
    mention = mention.removeprefix(root.replace(os.sep, "/") + "/")
    whole, part = f"/{path}/".lower(), f"/{mention.strip('/')}/".lower()
    return whole.endswith(part) or ("/" in mention and part in whole)


def _ties(db: sqlite3.Connection, project: Project, path: str, names: set[str]) -> dict[str, str]:
    ties = {}
    candidates = mentioning(db, [*path.split("/"), *names])
    for memory, text in candidates:
        if any(_means(mention, path, project.root) for mention in _paths_in(text)):
            ties[memory] = BY_PATH
    for memory, text in candidates:
        if not names.isdisjoint(_identifiers_in(text)):
            ties.setdefault(memory, BY_SYMBOL)
    spellings = [os.path.join(root, *path.split("/")) for root in _roots(db, project)]
    for memory in said_around_edits(db, [path, *spellings]):
        ties.setdefault(memory, BY_EDIT)
    return ties


def _defined_in(project: Project, path: str) -> list[str]:
    query = "SELECT symbols FROM outlines JOIN files ON file = id WHERE path = ?"
    try:
        index = open_for_reading(index_folder(project))
        try:
            row = index.execute(query, (path,)).fetchone()
        finally:
            index.close()
    except (OSError, sqlite3.DatabaseError):
        return []  # Paths and edits tie memories without an index.
    symbols = json.loads(row[0]) if row else []
    return [symbol[0] for symbol in symbols]


def _roots(db: sqlite3.Connection, project: Project) -> list[str]:
    """Return every checkout that an edit may have been made in, nested ones first."""
    roots = {project.root, project.main, *cursors.roots(db)}
    return sorted(roots, reverse=True)
