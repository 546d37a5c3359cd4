"""Time history search in a large store, beside one plain FTS5 query on the same index.

    python -m benchmarks.history_speed [--messages 200000]

Messages are made of words drawn by Zipf's law; a query has a common word and four rarer ones.
"""

import argparse
import json
import os
import random
import string
import tempfile
import time
from collections.abc import Callable
from itertools import accumulate
from statistics import median

from memlora.conversation import Message
from memlora.project import Project
from memlora.retrieval.history.search import Filters, History
from memlora.store import evidence
from memlora.store.database import Store

VOCABULARY = 30_000
SESSION_MESSAGES = 50
QUERY_RANKS = ((20, 100), (100, 500), (100, 500), (500, 5000), (500, 5000))
PLAIN = "SELECT rowid FROM message_terms WHERE message_terms MATCH ? ORDER BY rank LIMIT 10"


def fill(store: Store, messages: int, vocabulary: list[str], dice: random.Random) -> None:
    weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
    with store.transaction():
        for number in range(messages):
            text = " ".join(dice.choices(vocabulary, cum_weights=weights, k=dice.randint(5, 100)))
            session, at = str(number // SESSION_MESSAGES), 1_700_000_000_000 + number * 60_000
            message = Message(str(number), session, "user", text, at)
            evidence.add_message(store.db, message, "claude", [])


def cpu_ms(work: Callable[[str], object], query: str) -> float:
    began = time.process_time()
    work(query)
    return (time.process_time() - began) * 1000


def measure(store: Store, messages: int) -> dict[str, float]:
    dice = random.Random(0)
    letters = string.ascii_lowercase
    vocabulary = ["".join(dice.choices(letters, k=dice.randint(4, 9))) for _ in range(VOCABULARY)]
    fill(store, messages, vocabulary, dice)

    def search(query: str) -> object:
        return History(store.db, Filters()).search(query, 10)

    def plain(query: str) -> object:
        return store.db.execute(PLAIN, (" OR ".join(query.split()),)).fetchall()

    queries = [" ".join(vocabulary[dice.randrange(*r)] for r in QUERY_RANKS) for _ in range(30)]
    times = [(cpu_ms(search, query), cpu_ms(plain, query)) for query in queries]
    return {
        "messages": messages,
        "median_ms": round(median(ours for ours, _ in times), 1),
        "slowest_ms": round(max(ours for ours, _ in times), 1),
        "times_plain_fts5": round(median(ours / theirs for ours, theirs in times), 2),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=200_000, help="the size of the store")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MEMLORA_HOME"] = scratch
        with Store(Project(scratch, scratch, "benchmark")) as opened:
            print(json.dumps(measure(opened, parser.parse_args().messages)))
