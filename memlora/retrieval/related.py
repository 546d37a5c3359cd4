"""`related`: the files that a change touches, and what was decided about them."""

import posixpath
import sqlite3
from collections.abc import Iterator
from typing import Any

from memlora.project import Project
from memlora.retrieval.answers import Answers
from memlora.retrieval.frame import source
from memlora.retrieval.memories import Neighbours, recall
from memlora.store.reading import as_json, find_memory
from memlora.symbols.index import consult
from memlora.symbols.skeleton import best_files, indexed_file
from memlora.symbols.targets import Target, read_target
from memlora.symbols.ties import files_edited_with, tied_memories

TARGET_FILES = 3
NEAR_BEST = 0.6  # A file that matches a query much worse than the best is no target.
TOPIC_MEMORIES = 3

_NEIGHBOURS = """
    SELECT CASE WHEN imported THEN ? ELSE ? END, path FROM edges JOIN files ON id = {far}
    WHERE {near} = ? ORDER BY imported DESC, weight DESC, rank DESC, path"""
_DIRECTIONS = {
    ("imported_by", "used_by"): _NEIGHBOURS.format(near="target", far="source"),
    ("imports", "uses"): _NEIGHBOURS.format(near="source", far="target"),
}


def related(
    project: Project,
    db: sqlite3.Connection,
    typed: str,
    limit: int = 10,
    folder: str | None = None,
    neighbours: Neighbours | None = None,
) -> dict[str, Any]:
    """`db` is the store. With `neighbours`, memories are found by meaning as well as by words."""
    target = read_target(project.root, typed, folder)
    topical = [hit.memory for hit in recall(db, _topic(target), TOPIC_MEMORIES, neighbours)]
    discussed = files_edited_with(db, project, [m["id"] for m in topical if target.query])
    relations = consult(project, lambda index: _relations(index, target, discussed))
    files = _first_of_each(relations, limit)
    targets = [path for path, relation in files.items() if relation == "target"]
    around = [path for path in files if path not in targets]
    ties: dict[str, tuple[str, str | None]] = {}
    for memory, tie, path in [
        *_ties(db, project, targets or [typed]),
        *((memory["id"], "topic", None) for memory in topical),
        *_ties(db, project, around),
    ]:
        if ties.get(memory, ("topic",))[0] == "topic":
            ties[memory] = (tie, path)
    return {
        "files": [{"path": path, "relation": relation} for path, relation in files.items()],
        "more_files": len(relations) - len(files),
        "memories": _memories(db, ties, limit),
    }


def _topic(target: Target) -> str:
    name = posixpath.basename(target.file or target.folder.rstrip("/"))
    return target.query or posixpath.splitext(name)[0]


def _relations(index: sqlite3.Connection, target: Target, discussed: list[str]) -> dict[str, str]:
    """Map paths to how each bears on the target, the closest first."""
    if target.file:
        targets = [indexed_file(index, target.file)[0]]
        relations = {target.file: "target"}
    else:
        scores = best_files(index, target, TARGET_FILES)
        least = NEAR_BEST * max(scores.values(), default=0) if target.query else 0
        targets = [file for file, score in scores.items() if score >= least]
        named = "SELECT path FROM files WHERE id = ?"
        relations = {index.execute(named, (file,)).fetchone()[0]: "target" for file in targets}
    for path in discussed:
        if indexed_file(index, path)[0]:
            relations.setdefault(path, "discussed")
    for names, query in _DIRECTIONS.items():
        for file in targets:
            for relation, path in index.execute(query, (*names, file)):
                relations.setdefault(path, relation)
    return relations


def _first_of_each(relations: dict[str, str], limit: int) -> dict[str, str]:
    grouped: dict[str, list[str]] = {}
    for path, relation in relations.items():
        grouped.setdefault(relation, []).append(path)
    return {path: relation for relation, paths in grouped.items() for path in paths[:limit]}


def _ties(
    db: sqlite3.Connection, project: Project, paths: list[str]
) -> Iterator[tuple[str, str, str | None]]:
    for path in paths:
        for memory, tie in tied_memories(db, project, path).items():
            yield memory, tie, path


def _memories(
    db: sqlite3.Connection, ties: dict[str, tuple[str, str | None]], limit: int
) -> list[dict[str, object]]:
    answers = Answers(db, [find_memory(db, memory) for memory in list(ties)[:limit]])
    listed = []
    for memory in answers.memories[:limit]:
        tie, path = ties.get(memory["id"], ("topic", None))
        rival = answers.disputes.get(memory["id"])
        details = {"source": source(memory), "tie": tie, "path": path, "conflicts_with": rival}
        listed.append(as_json(memory) | details)
    return listed
