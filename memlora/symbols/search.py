"""Ranking files for a query: BM25 over paths, defined names and text, then the graph."""

import re
import sqlite3
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rank_bm25 import BM25Plus

from memlora.symbols.importance import page_rank
from memlora.symbols.names import is_compound
from memlora.symbols.paths import is_test
from memlora.symbols.vocabulary import name_hash, term_hashes

FIELD_WEIGHTS = {"body": 1.0, "names": 0.4, "path": 0.7}
IDENTIFIER_WEIGHT = 0.7
DEFINITION_WEIGHT = 0.7
TEST_WEIGHT = 0.7
PROSE_WEIGHT = 0.85  # for any file without symbols
GRAPH_WEIGHT = 0.15
SEED_FILES = 10
MAX_COUNT = 50  # BM25 has long levelled off by then

Scores = NDArray[np.float64]


def rank_for_query(db: sqlite3.Connection, query: str) -> dict[int, float]:
    """Map the ids of the files that match to their scores, best first."""
    rows = db.execute(
        """SELECT id, files.path, id IN (SELECT file FROM outlines WHERE symbols != '[]')
        FROM files WHERE skipped IS NULL ORDER BY id"""
    ).fetchall()
    if not rows:
        return {}
    files = [row[0] for row in rows]
    scores = _word_scores(db, query) + _identifier_scores(db, query, files)
    if not scores.any():
        return {}
    wants_tests = is_test(query)
    scores *= [
        (TEST_WEIGHT if is_test(path) and not wants_tests else 1) * (1 if code else PROSE_WEIGHT)
        for _, path, code in rows
    ]
    scores /= scores.max()
    scores += GRAPH_WEIGHT * _closeness(db, files, scores) * (scores > 0)
    scores = scores.round(6)
    order = sorted(np.flatnonzero(scores), key=lambda at: (-scores[at], rows[at][1]))
    return {files[at]: float(scores[at]) for at in order}


def bm25(matches: Sequence[Sequence[int]], lengths: Sequence[int], query: list[int]) -> Scores:
    """Score documents, given of each only its length and the query's terms that it holds."""
    if not any(matches):
        return np.zeros(len(matches))
    # BM25Plus with no floor is plain BM25 with an IDF that stays positive in a tiny corpus.
    ranker = BM25Plus(matches, k1=1.2, delta=0)
    ranker.doc_len = np.maximum(lengths, 1)
    ranker.avgdl = ranker.doc_len.mean()
    return np.asarray(ranker.get_scores(query))


def _word_scores(db: sqlite3.Connection, query: str) -> Scores:
    wanted = term_hashes(query)
    return np.asarray(
        sum(weight * _field_scores(db, field, wanted) for field, weight in FIELD_WEIGHTS.items())
    )


def _field_scores(db: sqlite3.Connection, field: str, wanted: list[int]) -> Scores:
    query = "SELECT terms, sizes, counts FROM words WHERE field = ? ORDER BY file"
    rows = db.execute(query, (field,)).fetchall()
    terms, sizes, word_counts = (
        np.frombuffer(b"".join(column), np.uint32) for column in zip(*rows, strict=True)
    )
    counts = np.repeat(word_counts, sizes // terms.itemsize)
    owners = np.repeat(np.arange(len(rows)), [len(row[0]) // terms.itemsize for row in rows])
    matches: list[list[int]] = [[] for _ in rows]
    for at in np.flatnonzero(np.isin(terms, wanted)):
        matches[owners[at]] += [int(terms[at])] * min(counts[at], MAX_COUNT)
    return bm25(matches, np.bincount(owners, counts, len(rows)).tolist(), wanted)


def _identifier_scores(db: sqlite3.Connection, query: str, files: list[int]) -> Scores:
    """Favour files that use one of the query's identifiers exactly, and those that define it."""
    words = re.findall(r"\w+", query)
    names = {word for word in words if is_compound(word) or not word.isalpha()}
    if len(words) == 1:
        names |= {words[0], words[0].capitalize()}
    if not names:
        return np.zeros(len(files))
    wanted = set(map(name_hash, names))
    packed = db.execute("SELECT hashes FROM identifiers ORDER BY file")
    used = [list(wanted.intersection(memoryview(blob).cast("I"))) for (blob,) in packed]
    defining = "SELECT 1 FROM outlines WHERE file = ? AND instr(symbols, ?)"
    defined = [
        [
            name_hash(name)
            for name in names
            if name_hash(name) in uses and db.execute(defining, (file, f'["{name}",')).fetchone()
        ]
        for file, uses in zip(files, used, strict=True)
    ]
    lengths = [1] * len(files)
    use_scores, definition_scores = (bm25(m, lengths, sorted(wanted)) for m in (used, defined))
    return IDENTIFIER_WEIGHT * use_scores + DEFINITION_WEIGHT * definition_scores


def _closeness(db: sqlite3.Connection, files: list[int], scores: Scores) -> Scores:
    """Return PageRank from the best matches, scaled to at most 1."""
    threshold = np.sort(scores)[-SEED_FILES:][0]
    restarts = np.where(scores >= threshold, scores**2, 0)
    ranks = page_rank(db, dict(zip(files, restarts, strict=True)), damping=0.5, directed=True)
    closeness = np.array(list(ranks.values()))
    return np.asarray(closeness / closeness.max())
