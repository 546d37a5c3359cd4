"""The job that follows every change of the memories, for what hooks cannot afford to compute."""

import sqlite3

from memlora.retrieval import vectors
from memlora.retrieval.analysis.context import earlier_wordings, surrounding_talk
from memlora.retrieval.analysis.related import describe
from memlora.tasks.job import Job

BATCH = 64
# Values of `memory_weights.enriched`. Installing the heads later raises every memory to the last.
WITH_EVIDENCE, WITH_ENCODER = 1, 2


def enrich(job: Job) -> None:
    db, encoder = job.store.db, job.toolkit.encoder
    goal = WITH_ENCODER if encoder else WITH_EVIDENCE
    while waiting := _waiting(db, goal):
        readable = [row for row in waiting if encoder and vectors.is_readable(row["text"])]
        embedded = encoder.embed([row["text"] for row in readable]) if encoder and readable else []
        vector_of = {row["seq"]: vector for row, vector in zip(readable, embedded, strict=True)}
        with job.batch():
            for memory in waiting:
                if _is_unchanged(db, memory):
                    _store_terms(db, memory)
                    if memory["seq"] in vector_of:
                        db.execute(
                            "INSERT OR REPLACE INTO memory_vectors VALUES (?, ?)",
                            (memory["seq"], vectors.packed(vector_of[memory["seq"]])),
                        )
                    db.execute(
                        "UPDATE memory_weights SET enriched = ? WHERE seq = ?",
                        (goal, memory["seq"]),
                    )


def _waiting(db: sqlite3.Connection, goal: int) -> list[sqlite3.Row]:
    query = """SELECT memories.* FROM memory_weights CROSS JOIN memories USING (seq)
        WHERE enriched < ? LIMIT ?"""
    return db.execute(query, (goal, BATCH)).fetchall()


def _is_unchanged(db: sqlite3.Connection, memory: sqlite3.Row) -> bool:
    return bool(
        db.execute("SELECT * FROM memories WHERE seq = ?", (memory["seq"],)).fetchone() == memory
    )


def _store_terms(db: sqlite3.Connection, memory: sqlite3.Row) -> None:
    own, related, _ = describe(memory["text"])
    near = {*related, *earlier_wordings(db, memory)}.difference(own)
    context = set(surrounding_talk(db, memory)).difference(own, near)
    db.execute(
        "UPDATE memory_terms SET related = ?, context = ? WHERE rowid = ?",
        (" ".join(sorted(near)), " ".join(sorted(context)), memory["seq"]),
    )
