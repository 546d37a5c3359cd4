"""Which memories belong to which files. Hooks import this.

Ties are worked out when asked for, so they follow both the memories and the code at once.
"""

import contextlib
import json
import os
import re
import sqlite3

from memlora import kinds
from memlora.project import Project
from memlora.symbols.database import open_for_reading
from memlora.symbols.names import is_compound
from memlora.symbols.paths import index_folder, path_in_checkout
from memlora.words import terms

BY_PATH, BY_SYMBOL, BY_EDIT = "path", "symbol", "edit"
# A turn that changed more files than this was about none of them in particular.
MAX_FILES_IN_A_TURN = 8
MAX_NAMES = 500
MIN_SHARED_TERMS = 2

_PATHS = re.compile(r"[\w.@/\\-]+", re.A)
_IDENTIFIERS = re.compile(r"(`?)(\w+)(\(\))?", re.A)
_CURRENT = f"memories.status = '{kinds.CURRENT}' AND memories.type != '{kinds.RETRACTION}'"
# What was said in the message that asked for an edit, or in the answer to it.
_EDITS_AND_MEMORIES = f"""edits
    JOIN statements ON statements.session = edits.session
    JOIN messages AS said ON said.id = statements.source
    JOIN memories ON memories.id = statements.memory
    WHERE edits.prompt = CASE said.role WHEN 'user' THEN said.id ELSE said.prompt END
    AND (SELECT count(*) FROM edits AS turn WHERE turn.prompt = edits.prompt)
        <= {MAX_FILES_IN_A_TURN}
    AND {_CURRENT}"""


def tied_memories(db: sqlite3.Connection, project: Project, path: str) -> dict[str, str]:
    """Map the ids of a file's current memories to how each is tied, the firmest first.

    The path is absolute or relative to the checkout; the file need not exist.
    """
    relative = path_in_checkout(project.root, path)
    if not relative or not relative.isprintable():
        return {}
    names = _defined_names(project, relative)
    ties = {}
    candidates = _mentioning(db, [*relative.split("/"), *names])
    for memory, text in candidates:
        if any(_means(mention, relative, project.root) for mention in paths_in(text)):
            ties[memory] = BY_PATH
    for memory, text in candidates:
        if not names.isdisjoint(identifiers_in(text)):
            ties.setdefault(memory, BY_SYMBOL)
    for memory in _said_around_edits(db, project, relative):
        ties.setdefault(memory, BY_EDIT)
    return ties


def tied_rules(db: sqlite3.Connection, project: Project, path: str, edit: str) -> list[sqlite3.Row]:
    """Return the file's rules and dead ends that an edit with this text comes close to.

    Either it mentions a symbol of the file that the memory names, or it shares words with a dead
    end that was met in this file.
    """
    ties = tied_memories(db, project, path)
    if not ties:
        return []
    rows = db.execute(
        "SELECT * FROM memories WHERE id IN (SELECT value FROM json_each(?)) AND type IN (?, ?)",
        (json.dumps(list(ties)), kinds.HARD, kinds.DEAD_END),
    ).fetchall()
    mentioned = {word for _, word, _ in _IDENTIFIERS.findall(edit)}
    words = set(terms(edit)).difference(terms(path))

    def is_close(memory: sqlite3.Row) -> bool:
        if ties[memory["id"]] == BY_SYMBOL:
            return not mentioned.isdisjoint(identifiers_in(memory["text"]))
        shared = words.intersection(terms(memory["text"]))
        return memory["type"] == kinds.DEAD_END and len(shared) >= MIN_SHARED_TERMS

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


def paths_in(text: str) -> list[str]:
    """Return the words that could be paths."""
    words = (
        word.replace("\\", "/").rstrip(".").removeprefix("./") for word in _PATHS.findall(text)
    )
    return [word for word in words if "/" in word or "." in word or word.endswith("file")]


def identifiers_in(text: str) -> set[str]:
    """Return the words that are written as code: compound, in backticks, or called."""
    found = _IDENTIFIERS.findall(text)
    return {word for tick, word, call in found if tick or call or is_compound(word)}


def _means(mention: str, path: str, root: str) -> bool:
    """Whether a mention is the file, the end of its path, or a folder that holds it."""
    mention = mention.removeprefix(root.replace(os.sep, "/") + "/")
    whole, part = f"/{path}/".lower(), f"/{mention.strip('/')}/".lower()
    return whole.endswith(part) or ("/" in mention and part in whole)


def _defined_names(project: Project, path: str) -> set[str]:
    query = "SELECT symbols FROM outlines JOIN files ON file = id WHERE path = ?"
    try:
        with contextlib.closing(open_for_reading(index_folder(project))) as index:
            row = index.execute(query, (path,)).fetchone()
    except (OSError, sqlite3.DatabaseError):
        return set()  # Paths and edits tie memories without an index.
    return {symbol[0] for symbol in json.loads(row[0])[:MAX_NAMES]} if row else set()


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
