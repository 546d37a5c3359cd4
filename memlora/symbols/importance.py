"""PageRank over the graph, and the code map that follows from it."""

import json
import sqlite3
import statistics
from collections.abc import Iterator, Sequence

import igraph

from memlora.symbols.paths import is_test

RECENT_FILES = 20
RECENT_SHARE = 0.3  # of all restarts of the random walk
TEST_WEIGHT = 0.2
# A clone or a switch of branch writes many files within moments, and edits none.
CHECKOUT_SECONDS = 60
MAP_FILES = 300
MAP_NAMES = 4


def page_rank(
    db: sqlite3.Connection, restarts: dict[int, float], damping: float, directed: bool
) -> dict[int, float]:
    """Return a score for each file in `restarts`, which must be all the indexed ones."""
    position = {file: at for at, file in enumerate(restarts)}
    edges = db.execute("SELECT source, target, weight FROM edges").fetchall()
    pairs = [(position[source], position[target]) for source, target, _ in edges]
    scores = igraph.Graph(len(position), pairs, directed=directed).personalized_pagerank(
        damping=damping, reset=list(restarts.values()), weights=[edge[2] for edge in edges] or None
    )
    return dict(zip(restarts, scores, strict=True))


def rank_files(db: sqlite3.Connection) -> None:
    """Store each file's rank, scaled so that the mean is 1."""
    files = db.execute(
        """SELECT id, path, modified, id IN (SELECT file FROM outlines) FROM files
        WHERE skipped IS NULL ORDER BY path"""
    ).fetchall()
    if not files:
        return
    restarts = {
        file: 1.0 if is_source and not is_test(path) else TEST_WEIGHT
        for file, path, _, is_source in files
    }
    boost = RECENT_SHARE / (1 - RECENT_SHARE) * sum(restarts.values())
    for file, share in _recent([(row[0], row[2]) for row in files if row[3]]).items():
        restarts[file] += restarts[file] * boost * share
    scores = page_rank(db, restarts, damping=0.7, directed=True)
    # Rounded, so that the solver's noise cannot reorder equals.
    ranks = [(round(score * len(files), 5), file) for file, score in scores.items()]
    db.executemany("UPDATE files SET rank = ? WHERE id = ?", ranks)


def _recent(files: Sequence[tuple[int, int]]) -> dict[int, float]:
    """Share 1 among the latest edits. No clock is read, so an idle checkout keeps its map."""
    if not files:
        return {}
    usual = statistics.median_low(modified for _, modified in files)
    edited = [(file, modified) for file, modified in files if modified > usual + CHECKOUT_SECONDS]
    latest = sorted(edited, key=lambda edit: -edit[1])[:RECENT_FILES]
    weights = {file: 1 / (place + 3) for place, (file, _) in enumerate(latest)}
    total = sum(weights.values())
    return {file: weight / total for file, weight in weights.items()}


def map_lines(db: sqlite3.Connection) -> Iterator[str]:
    """Yield a line for each of the weightiest files, with its most used names."""
    rows = db.execute(
        """SELECT path, defines, names FROM files JOIN outlines ON outlines.file = id
        JOIN used_names ON used_names.file = id WHERE defines != '[]'
        ORDER BY rank DESC, path LIMIT ?""",
        (MAP_FILES,),
    )
    for path, defines, used in rows:
        line = f"{path}: {', '.join(_headline(json.loads(defines), json.loads(used)))}"
        if line.isprintable() and "<" not in line:  # A file's name must not pass for markup.
            yield line


def _headline(names: list[str], uses: dict[str, int]) -> list[str]:
    shown = [name for name in names if name[0] != "_" and "<" not in name] or names[:1]
    return sorted(shown, key=lambda name: (-uses.get(name, 0), name.isupper()))[:MAP_NAMES]
