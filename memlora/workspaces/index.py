"""A search index of the trusted tree's paths and summaries. All of it derives from the ledger."""

import json
import os
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from memlora.git import Git
from memlora.text.words import stem, words
from memlora.workspaces.git import trees
from memlora.workspaces.keyholder import perform
from memlora.workspaces.repository import Repository
from memlora.workspaces.rules.files import SUBMODULE, Edits, Files
from memlora.workspaces.rules.paths import ancestors, is_reserved
from memlora.workspaces.storage import Json, escaped, sha256
from memlora.workspaces.summaries import read_summaries

_SCHEMA = """
CREATE TABLE built_from (fingerprint TEXT);
CREATE TABLE files (path TEXT, status TEXT, text TEXT, entry TEXT);
CREATE VIRTUAL TABLE files_fts USING fts5(terms, tokenize = "unicode61 tokenchars '+#'");
"""
# Words rank first. A plain substring also matches, so that `%`, `.c` or half a word works.
_QUERY = """
WITH ranked AS MATERIALIZED (SELECT rowid, rank FROM files_fts WHERE files_fts MATCH :words)
SELECT entry FROM files LEFT JOIN ranked ON ranked.rowid = files.rowid
WHERE :status IN ('all', status) AND (rank IS NOT NULL OR instr(text, :text))
ORDER BY rank NULLS LAST, path
"""


class Seen(NamedTuple):
    """The last trusted state of a path."""

    is_present: bool
    changed_at: str
    # The last commit that held it.
    commit: str
    # None for a folder or a submodule.
    blob: str | None


def index_file(repository: Repository) -> Path:
    return repository.state / "index" / "files.sqlite"


def rebuild(repository: Repository) -> Json:
    summaries, history = read_summaries(repository), perform(repository, "history")
    entries = _entries(repository.git, history, summaries)
    with tempfile.TemporaryDirectory(dir=repository.generated("index")) as scratch:
        draft = Path(scratch, "files.sqlite")
        with closing(sqlite3.connect(draft)) as db, db:
            db.executescript(_SCHEMA)
            db.execute(
                "INSERT INTO built_from VALUES (?)", [_fingerprint(history[-1][0], summaries)]
            )
            for entry in entries:
                _insert(db, entry)
        os.replace(draft, index_file(repository))
    active = sum(entry["status"] == "active" for entry in entries)
    return {"active": active, "removed": len(entries) - active, "path": str(index_file(repository))}


def query(repository: Repository, term: str, status: str) -> list[Json]:
    """Search the index, first rebuilding it if the trusted tree or a summary has changed."""
    commit = perform(repository, "head")["currentTrustedCommit"]
    if _built_from(repository) != _fingerprint(commit, read_summaries(repository)):
        rebuild(repository)
    match = " ".join(f'"{phrase}"' for phrase in map(_terms, term.split()) if phrase) or '""'
    values = {"words": match, "text": escaped(term).strip().casefold(), "status": status}
    with closing(sqlite3.connect(index_file(repository))) as db:
        return [json.loads(entry) for (entry,) in db.execute(_QUERY, values)]


def _fingerprint(commit: str, summaries: dict[str, Json]) -> str:
    return sha256(json.dumps([_SCHEMA, commit, summaries]).encode())


def _built_from(repository: Repository) -> str | None:
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(index_file(repository))) as db:
        return str(db.execute("SELECT max(fingerprint) FROM built_from").fetchone()[0])
    return None


def _terms(text: str) -> str:
    return " ".join(map(stem, words(text)))


def _insert(db: sqlite3.Connection, entry: Json) -> None:
    summary = "" if entry["summarySource"] == "fallback" else entry["summary"]
    text = escaped(f"{entry['path']}\n{summary}")
    row = (escaped(entry["path"]), entry["status"], text.casefold(), json.dumps(entry))
    rowid = db.execute("INSERT INTO files VALUES (?, ?, ?, ?)", row).lastrowid
    db.execute("INSERT INTO files_fts (rowid, terms) VALUES (?, ?)", (rowid, _terms(text)))


def _entries(git: Git, history: list[tuple[str, str]], summaries: dict[str, Json]) -> list[Json]:
    seen = _with_folders(_files_ever_trusted(git, history))
    blobs = list({last.blob for last in seen.values() if last.blob})
    contents = zip(blobs, trees.read_blobs(git, blobs), strict=True)
    measured = {blob: (sha256(content), len(content)) for blob, content in contents}
    entries = []
    for path, last in sorted(seen.items()):
        digest, size = measured[last.blob] if last.blob else (None, None)
        entry = {
            "path": path,
            "kind": "file" if last.blob else "directory",
            "sha256": digest,
            "size": size,
            "mtime": last.changed_at,
            "commit": last.commit,
            "status": "active" if last.is_present else "removed",
        }
        entries.append(entry | _summary_of(entry, summaries.get(path)))
    return entries


def _files_ever_trusted(git: Git, history: list[tuple[str, str]]) -> dict[str, Seen]:
    commits = [commit for commit, _ in history]
    steps: list[Files | Edits] = [
        trees.list_tree(git, commits[0]),
        *trees.compare_each(git, commits),
    ]
    seen: dict[str, Seen] = {}
    for step, (_, since) in enumerate(history):
        for path, version in steps[step].items():
            if version:
                blob = None if version.mode == SUBMODULE else version.oid
                seen[path] = Seen(True, since, commits[-1], blob)
            else:
                seen[path] = Seen(False, since, commits[step - 1], seen[path].blob)
    return {path: last for path, last in seen.items() if not is_reserved(path)}


def _with_folders(files: dict[str, Seen]) -> dict[str, Seen]:
    """A folder is as its newest file. Where states compete for a path, a present one wins."""
    seen: dict[str, Seen] = {}
    for path, last in sorted(
        files.items(), key=lambda item: (item[1].is_present, item[1].changed_at)
    ):
        seen[path] = last
        seen.update(dict.fromkeys(ancestors(path), last._replace(blob=None)))
    return seen


def _summary_of(entry: Json, written: Json | None) -> Json:
    if not written:
        size = "" if entry["size"] is None else f", {entry['size']:,} bytes"
        return {"summary": f"{entry['kind']}{size}", "summarySource": "fallback"}
    source = "external" if written["sha256"] == entry["sha256"] else "path-level"
    return {"summary": written["summary"], "summarySource": source}
