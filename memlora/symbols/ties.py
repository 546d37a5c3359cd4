"""Which memories belong to which files. Hooks import this.

Ties are worked out when asked for, so they follow both the memories and the code at once.
"""

import itertools
import json
import os
import re
import sqlite3

from memlora import kinds
from memlora.project import Project
from memlora.symbols.database import open_for_reading
from memlora.symbols.names import is_compound
from memlora.symbols.paths import index_folder, path_in_checkout
from memlora.text.words import terms

BY_PATH, BY_SYMBOL, BY_EDIT = "path", "symbol", "edit"
# A turn that changed more files than this was about none of them in particular.
MAX_FILES_IN_A_TURN = 8
MAX_NAMES = 500
MIN_SHARED_TERMS = 2
MAX_ADDED_CHARACTERS = 20_000

_Definition = tuple[str, int, int]  # a name, and its first and last lines

_PATHS = re.compile(r"[\w.@/\\-]+", re.A)
_IDENTIFIERS = re.compile(r"(`?)(\w+)(\(\))?", re.A)
_CURRENT = f"memories.status = '{kinds.CURRENT}' AND memories.type != '{kinds.RETRACTION}'"
# What was said in the message that asked for an edit, or in the answer to it.
# CROSS JOIN makes SQLite start from the few edits; left to itself, it scans all statements.
_EDITS_AND_MEMORIES = f"""edits
    CROSS JOIN statements ON statements.session = edits.session
    CROSS JOIN messages AS said ON said.id = statements.source
    CROSS JOIN memories ON memories.id = statements.memory
    WHERE edits.prompt = CASE said.role WHEN 'user' THEN said.id ELSE said.prompt END
    AND (SELECT count(*) FROM edits AS turn WHERE turn.prompt = edits.prompt)
        <= {MAX_FILES_IN_A_TURN}
    AND {_CURRENT}"""


def tied_memories(db: sqlite3.Connection, project: Project, path: str) -> dict[str, str]:
    """Map the ids of a file's current memories to how each is tied, the firmest first.

    The path is absolute or relative to the checkout; the file need not exist.
    """
    relative = path_in_checkout(project.root, path)
    if not relative:
        return {}
    names = {name for name, _, _ in _definitions(project, relative)[:MAX_NAMES]}
    return _ties(db, project, relative, names)


def tied_to_edit(
    db: sqlite3.Connection, project: Project, path: str, before: str, after: str
) -> list[sqlite3.Row]:
    """Return the memories that an edit of a file comes close to.

    Either it touches a definition that the memory names, or it adds the words of a dead end that
    was met in this file.
    """
    relative = path_in_checkout(project.root, path)
    if not relative:
        return []
    old_lines, new_lines = before.split("\n"), after.split("\n")
    touched = _touched(_definitions(project, relative), old_lines, new_lines)
    ties = _ties(db, project, relative, set(touched[:MAX_NAMES]))
    query = "SELECT * FROM memories WHERE id IN (SELECT value FROM json_each(?))"
    rows = db.execute(query, (json.dumps(list(ties)),))

    def is_close(memory: sqlite3.Row) -> bool:
        if not _identifiers_in(memory["text"]).isdisjoint(touched):
            return True
        if memory["type"] != kinds.DEAD_END:
            return False
        added = terms("\n".join(sorted(set(new_lines) - set(old_lines)))[:MAX_ADDED_CHARACTERS])
        return len(set(added).intersection(terms(memory["text"]))) >= MIN_SHARED_TERMS

    return list(filter(is_close, rows))


def files_edited_with(db: sqlite3.Connection, project: Project, memories: list[str]) -> list[str]:
    """Return the files that were edited as these memories were said, the latest first."""
    rows = db.execute(
        f"""SELECT edits.path FROM {_EDITS_AND_MEMORIES}
        AND statements.memory IN (SELECT value FROM json_each(?)) ORDER BY edits.at DESC""",
        (json.dumps(memories),),
    )
    roots = _roots(db, project)
    inside = ((path_in_checkout(root, row[0]) for root in roots) for row in rows)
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
    candidates = _mentioning(db, [*path.split("/"), *names])
    for memory, text in candidates:
        if any(_means(mention, path, project.root) for mention in _paths_in(text)):
            ties[memory] = BY_PATH
    for memory, text in candidates:
        if not names.isdisjoint(_identifiers_in(text)):
            ties.setdefault(memory, BY_SYMBOL)
    for memory in _said_around_edits(db, project, path):
        ties.setdefault(memory, BY_EDIT)
    return ties


def _definitions(project: Project, path: str) -> list[_Definition]:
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
    return [(name, first, last) for name, _, _, first, last, _ in symbols]


def _touched(definitions: list[_Definition], old: list[str], new: list[str]) -> list[str]:
    """Return the defined names that a removed line holds, or that enclose the first change."""
    same = itertools.takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False))
    changed = len(list(same)) + 1
    removed = {word for _, word, _ in _IDENTIFIERS.findall("\n".join(set(old) - set(new)))}
    return [
        name
        for name, first, last in definitions
        # The index may be a turn behind, so its lines count only if the name is still there.
        if name in removed
        or (first <= changed <= last and name in " ".join(old[first - 1 : first + 2]))
    ]


def _mentioning(db: sqlite3.Connection, names: list[str]) -> list[sqlite3.Row]:
    """Let the search index narrow the memories to those with the words of one of the names."""
    phrases = {f'"{phrase}"' for name in names if (phrase := " ".join(terms(name)))}
    if not phrases:
        return []
    return db.execute(
        f"""SELECT id, text FROM memories WHERE {_CURRENT}
        AND seq IN (SELECT rowid FROM memory_terms WHERE memory_terms MATCH ?)
        ORDER BY said_at DESC, id""",
        (" OR ".join(phrases),),
    ).fetchall()


def _said_around_edits(db: sqlite3.Connection, project: Project, path: str) -> list[str]:
    spellings = [os.path.join(root, *path.split("/")) for root in _roots(db, project)]
    rows = db.execute(
        f"""SELECT DISTINCT memories.id FROM {_EDITS_AND_MEMORIES}
        AND edits.path IN (SELECT value FROM json_each(?))
        ORDER BY memories.said_at DESC, memories.id""",
        (json.dumps([path, *spellings]),),
    )
    return [row[0] for row in rows]


def _roots(db: sqlite3.Connection, project: Project) -> list[str]:
    """Return every checkout that an edit may have been made in, nested ones first."""
    roots = {project.root, project.main, *(row[0] for row in db.execute("SELECT path FROM roots"))}
    return sorted(roots, reverse=True)
