"""`skeleton`: the files and symbols that matter for a query, or the outline of one file."""

import json
import sqlite3
from typing import Any

from memlora.errors import MemloraError
from memlora.project import Project
from memlora.symbols.index import consult
from memlora.symbols.parsing.languages import language_of
from memlora.symbols.search import bm25, rank_for_query
from memlora.symbols.symbol import Symbol
from memlora.symbols.targets import Target, read_target
from memlora.symbols.vocabulary import term_hashes

SYMBOLS_PER_FILE = 8
Entry = dict[str, Any]


def skeleton(
    project: Project, query: str = "", limit: int = 10, folder: str | None = None
) -> list[Entry]:
    """Return files, best first. A relative path is tried in `folder`, then in the root."""
    target = read_target(project.root, query, folder)
    return consult(project, lambda db: _entries(db, target, limit))


def skipped_files(project: Project) -> list[Entry]:
    query = "SELECT path, skipped FROM files WHERE skipped IS NOT NULL ORDER BY skipped, path"
    rows = consult(project, lambda db: db.execute(query).fetchall())
    return [{"path": path, "reason": reason} for path, reason in rows]


def best_files(db: sqlite3.Connection, target: Target, limit: int) -> dict[int, float]:
    """Map the ids of the files that a query or a folder means to their scores, best first."""
    if target.query:
        return dict(list(rank_for_query(db, target.query).items())[:limit])
    rows = db.execute(
        """SELECT id, rank FROM files LEFT JOIN outlines ON file = id
        WHERE skipped IS NULL AND substr(path, 1, length(?1)) = ?1
        ORDER BY coalesce(symbols, '[]') = '[]', rank DESC, path""",
        (target.folder,),
    )
    return dict(rows.fetchall()[:limit])


def indexed_file(db: sqlite3.Connection, path: str) -> tuple[int, str | None]:
    """Return the file's id, or 0 if it has none, and why it was skipped if it was."""
    query = "SELECT id, skipped FROM files WHERE path = ?1 COLLATE NOCASE ORDER BY path != ?1"
    row = db.execute(query, (path,)).fetchone()
    return (row[0], row[1]) if row else (0, "ignored or vendored")


def _entries(db: sqlite3.Connection, target: Target, limit: int) -> list[Entry]:
    if target.file:
        file, skipped = indexed_file(db, target.file)
        if skipped:
            raise MemloraError(f"{target.file} is not indexed ({skipped}). Open the file itself.")
        return [_entry(db, file, 1.0, _symbols(db, file))]
    return [
        _entry(db, file, score, _telling_symbols(db, file, target.query))
        for file, score in best_files(db, target, limit).items()
    ]


def _symbols(db: sqlite3.Connection, file: int) -> list[Symbol]:
    row = db.execute("SELECT symbols FROM outlines WHERE file = ?", (file,)).fetchone()
    return [Symbol(*fields) for fields in json.loads(row[0])] if row else []


def _telling_symbols(db: sqlite3.Connection, file: int, query: str) -> list[Symbol]:
    """Pick those that match the query, then the most used, and return them in the file's order."""
    symbols = _symbols(db, file)
    if len(symbols) <= SYMBOLS_PER_FILE:
        return symbols
    used = db.execute("SELECT names FROM used_names WHERE file = ?", (file,)).fetchone()
    uses = json.loads(used[0])
    documents = [term_hashes(f"{s.parent} {s.name} {s.signature}") for s in symbols]
    matches = bm25(documents, list(map(len, documents)), term_hashes(query))

    def merit(at: int) -> tuple[object, ...]:
        name, kind, *_, parent = symbols[at]
        is_minor = kind in ("variable", "constant", "module")
        times_used = 0 if parent else uses.get(name, 0)
        match = matches[at] / 2 if is_minor else matches[at]
        return name != query, -match, -times_used, name[0] == "_", is_minor, bool(parent)

    return [symbols[at] for at in sorted(sorted(range(len(symbols)), key=merit)[:SYMBOLS_PER_FILE])]


def _entry(db: sqlite3.Connection, file: int, score: float, symbols: list[Symbol]) -> Entry:
    path, lines, total = db.execute(
        """SELECT path, lines, coalesce(json_array_length(symbols), 0)
        FROM files LEFT JOIN outlines ON file = id WHERE id = ?""",
        (file,),
    ).fetchone()
    language = language_of(path)
    return {
        "path": path,
        "language": language and language.name,
        "lines": lines,
        "score": round(score, 4),
        "symbols": [symbol._asdict() | {"parent": symbol.parent or None} for symbol in symbols],
        "more_symbols": total - len(symbols),
    }
