"""Dense neighbours among the vectors that the worker stored. Never imported by a hook."""

import sqlite3

import numpy as np

from memlora.models.encoder import DIMENSIONS, Encoder
from memlora.retrieval.memories import Neighbours

# Unrelated sentences score about 0.1 with this encoder.
MIN_SIMILARITY = 0.3


def is_readable(text: str) -> bool:
    """The encoder reads most Chinese and Japanese as one unknown token, which all looks alike."""
    return 3 * len(text.encode("ascii", "ignore")) > 2 * len(text)


def neighbours_by(encoder: Encoder) -> Neighbours:
    def neighbours(db: sqlite3.Connection, text: str, limit: int) -> list[sqlite3.Row]:
        from usearch.compiled import MetricKind
        from usearch.index import search

        rows = db.execute("SELECT seq, vector FROM memory_vectors").fetchall()
        if not rows or not is_readable(text):
            return []
        vectors = np.frombuffer(b"".join(row["vector"] for row in rows), np.int8)
        matrix = vectors.reshape(-1, DIMENSIONS).astype(np.float32)
        query = encoder.embed([text])[0]
        matches = search(
            matrix, query, min(limit, len(rows)), MetricKind.Cos, exact=True, threads=1
        )
        close = [
            rows[int(at)]["seq"]
            for at, distance in zip(matches.keys, matches.distances, strict=True)
            if 1 - distance >= MIN_SIMILARITY
        ]
        found = (db.execute("SELECT * FROM memories WHERE seq = ?", (seq,)) for seq in close)
        return [memory for cursor in found for memory in cursor]

    return neighbours
