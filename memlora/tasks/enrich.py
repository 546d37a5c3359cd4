"""The job that follows every change of the memories, for what hooks cannot afford to compute."""

import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memlora.analysis.context import earlier_wordings, surrounding_talk
from memlora.analysis.related import describe
from memlora.locations import models_dir
from memlora.models.encoder import Encoder
from memlora.retrieval.vectors import is_readable
from memlora.retrieval.word_vectors import WordVectors, packed, unit
from memlora.tasks.job import Job

BATCH = 64
NEAREST_WORDS = 30
# "Back to 7 days" means little alone, so a vector leans towards earlier wordings.
EARLIER_SHARE = 0.5
# Values of `memory_weights.enriched`. Installing the heads later raises every memory to the last.
WITH_EVIDENCE, WITH_ENCODER = 1, 2


class Additions(NamedTuple):
    related: set[str]
    context: set[str]
    vector: bytes | None


def enrich(job: Job) -> None:
    enrich_all(job.store.db, job.toolkit.encoder, job.batch)


def enrich_all(
    db: sqlite3.Connection,
    encoder: Encoder | None,
    batch: Callable[[], AbstractContextManager[None]],
) -> None:
    level = WITH_ENCODER if encoder else WITH_EVIDENCE
    if encoder:
        _word_vectors().publish()
    while waiting := _waiting(db, level):
        additions = [_additions(db, memory, encoder) for memory in waiting]
        with batch():
            for memory, added in zip(waiting, additions, strict=True):
                now = db.execute("SELECT * FROM memories WHERE seq = ?", (memory["seq"],))
                if now.fetchone() == memory:  # A command may have changed it meanwhile.
                    _store(db, memory["seq"], added, level)


@cache
def _word_vectors() -> WordVectors:
    return WordVectors(Path(models_dir()))


def _waiting(db: sqlite3.Connection, level: int) -> list[sqlite3.Row]:
    query = """SELECT memories.* FROM memory_weights CROSS JOIN memories USING (seq)
        WHERE enriched < ? LIMIT ?"""
    return db.execute(query, (level, BATCH)).fetchall()


def _additions(db: sqlite3.Connection, memory: sqlite3.Row, encoder: Encoder | None) -> Additions:
    own, synonyms, _ = describe(memory["text"])
    earlier, talk = earlier_wordings(db, memory), surrounding_talk(db, memory)
    related, context = {*synonyms, *earlier}.difference(own), set(talk).difference(own)
    if not encoder or not is_readable(memory["text"]):
        return Additions(related, context - related, None)
    words = _word_vectors()
    vector = encoder.embed([memory["text"]])[0]
    vector = unit(vector + EARLIER_SHARE * words.gist(sorted(set(earlier).difference(own))))
    context.update(words.nearest(vector, NEAREST_WORDS))
    return Additions(related, context.difference(own, related), packed(vector))


def _store(db: sqlite3.Connection, seq: int, added: Additions, level: int) -> None:
    db.execute(
        "UPDATE memory_terms SET related = ?, context = ? WHERE rowid = ?",
        (" ".join(sorted(added.related)), " ".join(sorted(added.context)), seq),
    )
    if added.vector:
        db.execute("INSERT OR REPLACE INTO memory_vectors VALUES (?, ?)", (seq, added.vector))
    db.execute("UPDATE memory_weights SET enriched = ? WHERE seq = ?", (level, seq))
