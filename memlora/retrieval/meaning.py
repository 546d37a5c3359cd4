"""A prompt's closeness in meaning to a memory, with no encoder: its words' vectors, added up."""

import os
import sqlite3
from operator import mul

from memlora.locations import memlora_home
from memlora.store.finding import vectors

# Unit vectors are stored as signed bytes, times this.
SCALE = 400
MAX_WORDS = 24


def words_path() -> str:
    return os.path.join(memlora_home(), "words-1.db")


def closeness(db: sqlite3.Connection, terms: list[str], memories: list[int]) -> dict[int, float]:
    """Return the cosine for each memory's `seq`; nothing where the encoder has not run."""
    stored = vectors(db, memories)
    known = _word_vectors(terms[:MAX_WORDS]) if stored else []
    if not known:
        return {}
    prompt = list(map(sum, zip(*known, strict=True)))
    length = SCALE * (sum(map(mul, prompt, prompt)) or 1) ** 0.5
    return {seq: sum(map(mul, prompt, _signed(vector))) / length for seq, vector in stored}


def _word_vectors(terms: list[str]) -> list[memoryview]:
    if not os.path.exists(words_path()):
        return []
    words = sqlite3.connect(words_path())
    try:
        query = f"SELECT vector FROM words WHERE term IN ({', '.join('?' * len(terms))})"
        return [_signed(vector) for (vector,) in words.execute(query, terms)]
    except sqlite3.DatabaseError:
        os.unlink(words_path())  # The worker writes it again after the next change.
        raise
    finally:
        words.close()


def _signed(vector: bytes) -> memoryview:
    return memoryview(vector).cast("b")
