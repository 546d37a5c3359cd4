"""Dense neighbours among the vectors that the worker stored. Never imported by a hook."""

import sqlite3

import numpy as np

from memlora.models.encoder import DIMENSIONS, Encoder
from memlora.retrieval.memories import Neighbours
from memlora.store import finding
from memlora.text.rarity import is_readable

# Unrelated sentences score about 0.1 with this encoder.
MIN_SIMILARITY = 0.3


def neighbours_by(encoder: Encoder) -> Neighbours:
    def neighbours(db: sqlite3.Connection, text: str, limit: int) -> list[sqlite3.Row]:
        from usearch.compiled import MetricKind
        from usearch.index import search

        rows = finding.vectors(db)
        if not rows or not is_readable(text):
            return []
        vectors = np.frombuffer(b"".join(vector for _, vector in rows), np.int8)
        matrix = vectors.reshape(-1, DIMENSIONS).astype(np.float32)
        query = encoder.embed([text])[0]
        matches = search(
            matrix, query, min(limit, len(rows)), MetricKind.Cos, exact=True, threads=1
        )
        close = [
            rows[int(at)][0]
            for at, distance in zip(matches.keys, matches.distances, strict=True)
            if 1 - distance >= MIN_SIMILARITY
        ]
        return [finding.by_seq(db, seq) for seq in close]

    return neighbours
