"""The job that follows every change of the memories, for what hooks cannot afford to compute."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memlora.locations import models_dir
from memlora.models.encoder import Encoder
from memlora.models.heads import GRAPH
from memlora.retrieval.word_vectors import WordVectors, packed, unit
from memlora.store import enriching, evidence, finding, statements
from memlora.tasks.job import Job
from memlora.text.rarity import is_readable
from memlora.text.synonyms import describe
from memlora.text.words import terms

BATCH = 64
MODEL = GRAPH.sha256[:16]
CHARS_AROUND_QUOTE, CHARS_OF_NEIGHBOUR = 160, 240
NEAREST_WORDS = 30
# "Back to 7 days" means little alone, so a vector leans towards earlier wordings.
EARLIER_SHARE = 0.5
# Values of `memory_weights.enriched`. Installing the encoder later raises every memory to the last.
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
        enriching.drop_other_vectors(db, MODEL)
    while waiting := enriching.waiting(db, level, BATCH):
        additions = [_additions(db, memory, encoder) for memory in waiting]
        with batch():
            for memory, added in zip(waiting, additions, strict=True):
                # A command may have changed it meanwhile.
                if finding.by_seq(db, seq := memory["seq"]) == memory:
                    related, context = (" ".join(sorted(each)) for each in added[:2])
                    enriching.put_terms(db, seq, related, context, level)
                    if added.vector:
                        enriching.put_vector(db, seq, added.vector, MODEL)


@cache
def _word_vectors() -> WordVectors:
    return WordVectors(Path(models_dir()))


def _additions(db: sqlite3.Connection, memory: sqlite3.Row, encoder: Encoder | None) -> Additions:
    own, synonyms, _ = describe(memory["text"], json.loads(memory["topics"]))
    # People ask in the old words: "which queue?" after the queue became a table.
    earlier = terms(" ".join(enriching.earlier_wordings(db, memory["id"])))
    talk = _surrounding_talk(db, memory)
    related, context = {*synonyms, *earlier}.difference(own), set(talk).difference(own)
    if not encoder or not is_readable(memory["text"]):
        return Additions(related, context - related, None)
    words = _word_vectors()
    vector = encoder.embed([memory["text"]])[0]
    vector = unit(vector + EARLIER_SHARE * words.gist(sorted(set(earlier).difference(own))))
    context.update(words.nearest(vector, NEAREST_WORDS))
    return Additions(related, context.difference(own, related), packed(vector))


def _surrounding_talk(db: sqlite3.Connection, memory: sqlite3.Row) -> list[str]:
    """Return terms from around the quote, and from the message that it answered or its reply."""
    quote = statements.find(db, memory["voice"])
    said = quote and evidence.find(db, quote["source"])
    if not quote or not said:
        return []
    start = max(0, quote["quote_start"] - CHARS_AROUND_QUOTE)
    around = said["text"][start : quote["quote_end"] + CHARS_AROUND_QUOTE]
    other = (
        evidence.following(db, said)
        if said["role"] == "user"
        else evidence.find(db, said["previous"])
    )
    return terms(f"{around} {other['text'][:CHARS_OF_NEIGHBOUR] if other else ''}")
