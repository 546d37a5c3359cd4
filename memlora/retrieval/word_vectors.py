"""A vector for each English word, in the space of the encoder's sentences.

Encoding every word would take a minute, so a fitted matrix maps the encoder's input vectors there.
"""

import contextlib
import json
import os
import sqlite3
import tempfile
from pathlib import Path

import numpy as np

from memlora.models.encoder import Floats, word_vectors
from memlora.models.heads import GRAPH, TOKENIZER
from memlora.retrieval.meaning import SCALE, words_path
from memlora.text.words import STOP_WORDS, stem

MAP_FILE = Path(__file__).parents[1] / "models" / "weights" / "word_map.npy"


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


def packed(vector: Floats) -> bytes:
    return np.clip(np.rint(vector * SCALE), -127, 127).astype(np.int8).tobytes()


def input_vectors(models: Path) -> tuple[list[str], Floats]:
    """Return the commonest word for each stem, and its centred input vector."""
    ranks = json.loads((models / TOKENIZER.name).read_bytes())["model"]["vocab"]
    by_stem: dict[str, str] = {}
    for word in sorted(ranks, key=ranks.get):
        if word.isascii() and word.isalpha() and len(word) > 1 and word not in STOP_WORDS:
            by_stem.setdefault(stem(word), word)
    chosen = list(by_stem.values())
    vectors = word_vectors(models / GRAPH.name)[[ranks[w] for w in chosen]]
    return chosen, unit(vectors - vectors.mean(axis=0))


class WordVectors:
    def __init__(self, models: Path) -> None:
        chosen, inputs = input_vectors(models)
        self._terms = [stem(word) for word in chosen]
        self._rows = {term: row for row, term in enumerate(self._terms)}
        self._vectors = unit(inputs @ np.load(MAP_FILE).astype(np.float32))

    def nearest(self, sentence: Floats, count: int) -> list[str]:
        closest = np.argpartition(self._vectors @ sentence, -count)[-count:]
        return [self._terms[at] for at in closest]

    def gist(self, terms: list[str]) -> Floats:
        """Return a unit vector for some terms, or zeros if none is known."""
        rows = [self._rows[term] for term in terms if term in self._rows]
        total: Floats = self._vectors[rows].sum(axis=0)
        return unit(total) if rows else total

    def publish(self) -> None:
        """Write the table that hooks read, unless it is there. All projects share it."""
        path = words_path()
        if os.path.exists(path):
            return
        with tempfile.TemporaryDirectory(dir=os.path.dirname(path)) as folder:
            draft = os.path.join(folder, "words.db")
            with contextlib.closing(sqlite3.connect(draft)) as db, db:
                db.execute("CREATE TABLE words (term TEXT PRIMARY KEY, vector BLOB)")
                rows = zip(self._terms, map(packed, self._vectors), strict=True)
                db.executemany("INSERT INTO words VALUES (?, ?)", rows)
            os.replace(draft, path)
