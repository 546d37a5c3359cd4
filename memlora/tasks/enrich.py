"""The job that follows every change of the memories, for what hooks cannot afford to compute."""

import sqlite3
from functools import cache
from pathlib import Path

from memlora.analysis.context import earlier_wordings, surrounding_talk
from memlora.analysis.related import describe
from memlora.locations import models_dir
from memlora.models.encoder import Encoder
from memlora.retrieval.vectors import is_readable
from memlora.retrieval.word_vectors import WordVectors, packed
from memlora.tasks.job import Job

BATCH = 64
NEAREST_WORDS = 30
# Values of `memory_weights.enriched`. Installing the heads later raises every memory to the last.
WITH_EVIDENCE, WITH_ENCODER = 1, 2


def enrich(job: Job) -> None:
    db, encoder = job.store.db, job.toolkit.encoder
    level = WITH_ENCODER if encoder else WITH_EVIDENCE
    if encoder:
        _word_vectors().publish()
    while waiting := _waiting(db, level):
        meanings = [_meaning(memory["text"], encoder) for memory in waiting]
        with job.batch():
            for memory, (vector, nearest) in zip(waiting, meanings, strict=True):
                now = db.execute("SELECT * FROM memories WHERE seq = ?", (memory["seq"],))
                if now.fetchone() == memory:  # A command may have changed it meanwhile.
                    _store(db, memory, vector, nearest, level)


@cache
def _word_vectors() -> WordVectors:
    return WordVectors(Path(models_dir()))


def _waiting(db: sqlite3.Connection, level: int) -> list[sqlite3.Row]:
    query = """SELECT memories.* FROM memory_weights CROSS JOIN memories USING (seq)
        WHERE enriched < ? LIMIT ?"""
    return db.execute(query, (level, BATCH)).fetchall()


def _meaning(text: str, encoder: Encoder | None) -> tuple[bytes | None, list[str]]:
    if not encoder or not is_readable(text):
        return None, []
    vector = encoder.embed([text])[0]
    return packed(vector), _word_vectors().nearest(vector, NEAREST_WORDS)


def _store(
    db: sqlite3.Connection,
    memory: sqlite3.Row,
    vector: bytes | None,
    nearest: list[str],
    level: int,
) -> None:
    own, synonyms, _ = describe(memory["text"])
    related = {*synonyms, *earlier_wordings(db, memory)}.difference(own)
    context = {*nearest, *surrounding_talk(db, memory)}.difference(own, related)
    db.execute(
        "UPDATE memory_terms SET related = ?, context = ? WHERE rowid = ?",
        (" ".join(sorted(related)), " ".join(sorted(context)), memory["seq"]),
    )
    if vector:
        db.execute("INSERT OR REPLACE INTO memory_vectors VALUES (?, ?)", (memory["seq"], vector))
    db.execute("UPDATE memory_weights SET enriched = ? WHERE seq = ?", (level, memory["seq"]))
