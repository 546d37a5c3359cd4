"""Brings the index's rows up to date with the working tree, parsing only what changed."""

import codecs
import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Callable

from memlora.symbols import skipping, vocabulary
from memlora.symbols.listing import list_files
from memlora.symbols.parsing.definitions import definitions
from memlora.symbols.parsing.imports import imports
from memlora.symbols.parsing.languages import MODULE, language_of
from memlora.symbols.parsing.trees import parse
from memlora.symbols.symbol import Symbol

BATCH_SECONDS = 0.25
# A file can change again within one tick of a coarse clock, and keep its size and time.
SETTLED_NS = 2_000_000_000


def scan(db: sqlite3.Connection, root: str, checkpoint: Callable[[], None]) -> int:
    """Return how many files were indexed anew. Work is committed before each checkpoint."""
    known = dict(db.execute("SELECT path, stamp FROM files"))
    present = _statuses(root)
    gone = known.keys() - map(_storable, present)
    stale = [path for path in present if known.get(_storable(path)) != _stamp(present[path])]
    stale.sort(reverse=True)
    indexed = 0
    while gone or stale:
        deadline = time.monotonic() + BATCH_SECONDS
        with db:
            db.execute("BEGIN IMMEDIATE")
            while gone:
                _remove(db, gone.pop())
            while stale:
                path = stale.pop()
                indexed += _update(db, root, path, present[path])
                if time.monotonic() >= deadline:
                    break
        checkpoint()
    return indexed


def _statuses(root: str) -> dict[str, os.stat_result]:
    statuses = {}
    for path in list_files(root):
        try:
            statuses[path] = os.lstat(f"{root}/{path}")
        except OSError:
            continue  # Deleted, but still in git's index.
    return statuses


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _storable(path: str) -> str:
    """SQLite refuses a name that is not valid UTF-8."""
    return path if path.isascii() else path.encode(errors="backslashreplace").decode()


def _remove(db: sqlite3.Connection, path: str) -> None:
    db.execute("DELETE FROM files WHERE path = ?", (path,))
    db.execute("UPDATE state SET ranked = 0")


def _update(db: sqlite3.Connection, root: str, path: str, status: os.stat_result) -> bool:
    """Return whether the file had to be indexed, as opposed to skipped or merely touched."""
    is_settled = abs(time.time_ns() - status.st_mtime_ns) > SETTLED_NS
    stamp = _stamp(status) if is_settled else ""
    content, skipped = _read(root, path, status)
    path = _storable(path)
    digest = skipped or hashlib.sha256(content).hexdigest()[:16]
    touch = "UPDATE files SET stamp = ? WHERE path = ? AND digest = ?"
    if db.execute(touch, (stamp, path, digest)).rowcount:
        return False
    _remove(db, path)
    lines = content.count(b"\n") + (content[-1:] not in b"\n")
    added = db.execute(
        "INSERT INTO files (path, stamp, modified, digest, skipped, lines) VALUES (?,?,?,?,?,?)",
        (path, stamp, int(status.st_mtime), digest, skipped, lines),
    )
    if not skipped:
        _add_content(db, added.lastrowid, path, content)
    return not skipped


def _read(root: str, path: str, status: os.stat_result) -> tuple[bytes, str | None]:
    """Return the content, and the reason to skip the file if there is one."""
    if reason := skipping.reason_from_status(path, status):
        return b"", reason
    try:
        with open(os.path.join(root, path), "rb") as file:
            content = file.read(skipping.MAX_FILE_BYTES).removeprefix(codecs.BOM_UTF8)
    except OSError:
        return b"", skipping.UNREADABLE
    return content, skipping.reason_from_content(content)


def _add_content(db: sqlite3.Connection, file: int | None, path: str, content: bytes) -> None:
    symbols: list[Symbol] = []
    if language := language_of(path):
        tree = parse(language, content)
        symbols = definitions(tree, content, language)
        defines = (s.name for s in symbols if not s.parent and s.kind not in (MODULE, "impl"))
        parts = (list(dict.fromkeys(defines)), imports(tree, content, language), symbols)
        db.execute("INSERT INTO outlines VALUES (?, ?, ?, ?)", (file, *map(json.dumps, parts)))
    names = " ".join(symbol.name for symbol in symbols).encode()
    for field, text in (("path", path.encode()), ("names", names), ("body", content)):
        packed = vocabulary.pack_terms(text)
        db.execute("INSERT INTO words VALUES (?, ?, ?, ?, ?)", (file, field, *packed))
    identifiers = vocabulary.pack_identifiers(content)
    db.execute("INSERT INTO identifiers VALUES (?, ?)", (file, identifiers))
