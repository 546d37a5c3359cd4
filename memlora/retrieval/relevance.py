"""Which memories a prompt calls for. One sign of relevance may be chance, so it takes two."""

import sqlite3
from math import log

from memlora.retrieval.meaning import closeness
from memlora.retrieval.prompts import OFF_TOPIC, QUESTION, REQUEST, form_of, is_topical
from memlora.retrieval.search import Query, count_current, frequencies, ranked
from memlora.words import is_cjk

MAX_RECALLED = 4
CANDIDATES, PROHIBITIONS = 24, 6
# The rarest terms are searched, until they would find this many memories.
MAX_POSTINGS = 500

# What a shared term is worth, by the column of the index that holds it.
WORTH = {"context": 0.45, "related": 0.7, "own": 1.0}
NAME_BONUS = 0.25
# A cosine above the first is a sign; each step of it above the second adds to the score.
CLOSE, UNRELATED, MEANING_WEIGHT = 0.2, 0.1, 2.0
LEAST_SCORE = {QUESTION: 0.3, REQUEST: 0.5, OFF_TOPIC: 1.2}
# A memory that scores under this share of the best one is left out.
NEAR_BEST = 0.45
SMALL_STORE = 40


class Prompt:
    def __init__(self, text: str) -> None:
        query = Query(text)
        self.form = form_of(text)
        self.terms = [term for term in query.terms if is_topical(term)]
        self.pairs = query.pairs
        # Bigrams overlap, so that a Chinese or Japanese word yields two or so.
        self.length = sum(0.5 if is_cjk(term) else 1 for term in self.terms)


class Match:
    """What one memory shares with the prompt."""

    def __init__(
        self, memory: sqlite3.Row, prompt: Prompt, rarity: dict[str, float], cosine: float
    ) -> None:
        self.memory = memory
        shared: dict[str, float] = {}
        for column, worth in WORTH.items():
            held = set(memory[column].split())
            held.update(term for pair in held & prompt.pairs.keys() for term in prompt.pairs[pair])
            shared |= dict.fromkeys(held & rarity.keys(), worth)
        named = not {*rarity, *prompt.pairs}.isdisjoint(memory["names"].split())
        overlap = sum(worth * rarity[term] for term, worth in shared.items()) + NAME_BONUS * named
        self.score = overlap / max(prompt.length, 1) ** 0.5 + MEANING_WEIGHT * (cosine - UNRELATED)
        asks_about_it = prompt.form == QUESTION or 2 * len(shared) >= prompt.length
        self.signs = len(shared) + named + (cosine >= CLOSE) + asks_about_it


def relevant(db: sqlite3.Connection, text: str) -> list[sqlite3.Row]:
    prompt = Prompt(text)
    counts = frequencies(db, [*prompt.terms, *prompt.pairs]) if prompt.terms else {}
    if not counts:
        return []
    total = count_current(db)
    rarity = {term: _rarity(counts.get(term, (0, 0))[0], total) for term in prompt.terms}
    found = _candidates(db, counts)
    cosines = closeness(db, prompt.terms, list(found))
    matches = [
        Match(row, prompt, rarity, cosines.get(seq, UNRELATED)) for seq, row in found.items()
    ]
    # The more memories there are, the better the best of them fits by chance.
    least = LEAST_SCORE[prompt.form] + 0.1 * log(max(total / SMALL_STORE, 1))
    passed = [match for match in matches if match.signs >= 2 and match.score >= least]
    passed.sort(key=lambda match: -match.score)
    return [m.memory for m in passed[:MAX_RECALLED] if m.score >= NEAR_BEST * passed[0].score]


def _candidates(
    db: sqlite3.Connection, counts: dict[str, tuple[int, int]]
) -> dict[int, sqlite3.Row]:
    searched, postings = [], 0
    for term in sorted(counts, key=lambda term: counts[term][1]):
        postings += counts[term][1]
        if searched and postings > MAX_POSTINGS:
            break
        searched.append(term)
    found = ranked(db, searched, CANDIDATES)
    if len(found) == CANDIDATES:
        found += ranked(db, searched, PROHIBITIONS, prohibitions=True)
    return {memory["seq"]: memory for memory in found}


def _rarity(holding: int, total: int) -> float:
    """An inverse document frequency, 1 at most, that stays sane in a store of three memories."""
    size = total + SMALL_STORE
    return log(1 + size / max(holding, 1)) / log(1 + size)
