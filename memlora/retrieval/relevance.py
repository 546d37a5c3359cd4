"""Which memories a prompt calls for. One sign of relevance may be chance, so it takes two."""

import os
import sqlite3
from math import log

from memlora import kinds
from memlora.retrieval import prompts
from memlora.retrieval.meaning import closeness
from memlora.retrieval.network import Evidence, load, log_odds
from memlora.retrieval.search import Query
from memlora.retrieval.topics import by_topic
from memlora.store.finding import count_current, everything, frequencies, ranked
from memlora.text.rarity import rarity
from memlora.text.words import is_cjk

WEIGHTS_FILE = os.path.join(os.path.dirname(__file__), "..", "models", "weights", "relevance.json")
MAX_RECALLED = 2
# A memory must have these log odds, and come near the best.
SURE, NEAR_BEST = -0.25, 4.5
# What it adds to the log odds that a prompt names a memory's topics well enough, and for more.
TOPIC, MORE_TOPICS = 1.0, 2.0
# To break into a prompt that asks nothing, a memory needs this much more if it was only heard, or
# if it has topics to come by.
UNASKED = 3.0
CANDIDATES, PROHIBITIONS, CLOSEST = 16, 4, 6
# The rarest terms are searched, until they would find this many memories.
MAX_POSTINGS = 400
# Up to this size, a store is also searched for memories that share no word with the prompt.
SMALL_STORE = 150
# Past this size a store counts no further against a match, or none could ever be sure.
LARGE_STORE = 500
# A cosine from here on is a sign, and unrelated texts score about the second.
CLOSE, UNRELATED = 0.15, 0.05
_COLUMNS = ("context", "related", "own")


class Prompt:
    """`weights` says how much each of its terms tells, and `counts` how common each is here."""

    def __init__(self, db: sqlite3.Connection, text: str) -> None:
        query = Query(text)
        self.form, self.pairs = prompts.form_of(text), query.pairs
        self.terms = [term for term in query.terms if prompts.is_topical(term)]
        self.characters = prompts.characters("".join(query.terms))
        self.counts = frequencies(db, [*self.terms, *self.pairs]) if self.terms else {}
        self.total = count_current(db)
        self.weights = {term: self._weight(term) for term in self.terms}
        self.weight = sum(self.weights.values()) or 1
        self.asks_for_a_number = prompts.asks_for_a_number(text)
        unknown = [weight for term, weight in self.weights.items() if term not in self.counts]
        stated = [self.weights[term] for term in self.terms if self.counts.get(term, (0, 0))[0]]
        self.evidence = {
            self.form: 1.0,
            "ours": float(prompts.is_ours(text)),
            "length": log(1 + self.weight),
            "unknown share": sum(unknown) / self.weight,
            "unknown strongest": max(unknown, default=0),
            "stated share": sum(stated) / self.weight,
            "store size": log(1 + min(self.total, LARGE_STORE) / 20),
            "unspaced": float(bool(self.characters)),
        }

    def _weight(self, term: str) -> float:
        """A small store cannot tell a common word from a rare one, so English at large helps."""
        size, holding = self.total + 40, self.counts.get(term, (0, 0))[0]
        rare_here = log(1 + size / max(holding, 1)) / log(1 + size)
        if is_cjk(term):  # Bigrams overlap: a Chinese word yields two or so, and one in kana more.
            return rare_here * (0.6 if prompts.characters(term) else 0.3)
        return rare_here * (0.4 + 0.6 * rarity(term))


def relevant(
    stores: list[sqlite3.Connection], text: str
) -> list[tuple[sqlite3.Connection, sqlite3.Row]]:
    """Return the best first, each after its store."""
    scored = sorted(
        ((*each, db) for db in stores for each in _scored(db, text)), key=lambda s: -s[0]
    )
    least = max(SURE, scored[0][0] - NEAR_BEST) if scored else SURE
    return [(db, memory) for odds, memory, db in scored if odds >= least]


def _scored(db: sqlite3.Connection, text: str) -> list[tuple[float, sqlite3.Row]]:
    found = {}
    for row, signs in matches(db, text):
        is_reticent = row["trust"] != kinds.CONFIRMED or row["topics"] != "[]"
        is_unasked = is_reticent and prompts.QUESTION not in signs
        found[row["seq"]] = log_odds(load(WEIGHTS_FILE), signs) - UNASKED * is_unasked, row
    for surplus, row in by_topic(db, text):
        odds = max(found.get(row["seq"], (SURE,))[0], SURE)
        found[row["seq"]] = odds + TOPIC + MORE_TOPICS * surplus, row
    return list(found.values())


def matches(db: sqlite3.Connection, text: str) -> list[tuple[sqlite3.Row, Evidence]]:
    """Return the memories that show two signs, each with all that speaks for it."""
    prompt = Prompt(db, text)
    if not prompt.terms:
        return []
    found = _sharing_terms(db, prompt)
    others = {row["seq"]: row for row in everything(db)} if prompt.total <= SMALL_STORE else {}
    cosines = closeness(db, prompt.terms, list(found | others))
    likeness = {
        seq: len(prompt.characters.intersection(row["text"])) for seq, row in others.items()
    }
    for scores in (cosines, likeness):
        closest = sorted(filter(scores.get, scores), key=scores.__getitem__)[-CLOSEST:]
        found |= {seq: others[seq] for seq in closest if seq in others}
    best = max(cosines.values(), default=0)
    judged = ((row, _evidence(row, prompt, cosines.get(seq), best)) for seq, row in found.items())
    return [(memory, evidence) for memory, evidence in judged if evidence["signs"] >= 1]


def _sharing_terms(db: sqlite3.Connection, prompt: Prompt) -> dict[int, sqlite3.Row]:
    searched: list[str] = []
    postings = 0
    for term in sorted(prompt.counts, key=lambda term: prompt.counts[term][1]):
        postings += prompt.counts[term][1]
        if searched and postings > MAX_POSTINGS:
            break
        searched.append(term)
    found = ranked(db, searched, CANDIDATES)
    if len(found) == CANDIDATES:
        found += ranked(db, searched, PROHIBITIONS, prohibitions=True)
    return {memory["seq"]: memory for memory in found}


def _evidence(memory: sqlite3.Row, prompt: Prompt, cosine: float | None, best: float) -> Evidence:
    shared: dict[str, str] = {}  # a term of the prompt, and the best column that has it
    paired = False
    for column in _COLUMNS:
        held = set(memory[column].split())
        pairs = held & prompt.pairs.keys()
        paired = paired or bool(pairs)
        held.update(term for pair in pairs for term in prompt.pairs[pair])
        shared |= dict.fromkeys(held & prompt.weights.keys(), column)
    named = not {*prompt.terms, *prompt.pairs}.isdisjoint(memory["names"].split())
    characters = len(prompt.characters.intersection(memory["text"]))
    share = sum(map(prompt.weights.__getitem__, shared)) / prompt.weight
    is_about_it = prompt.form == prompts.QUESTION or share >= 0.5
    signs = max(len(shared), min(characters, 1)) + named + ((cosine or 0) >= CLOSE) + is_about_it
    found = prompt.evidence | {
        "signs": min(signs, 4) / 2,
        "share": share,
        "named": float(named),
        "paired": float(paired),
        "characters": characters / (len(prompt.characters) + 1),
        "number": float(prompt.asks_for_a_number and any(map(str.isdigit, memory["text"]))),
        "prohibition": float(memory["type"] in (kinds.HARD, kinds.DEAD_END)),
    }
    for column in _COLUMNS:
        weights = [prompt.weights[term] for term, held in shared.items() if held == column]
        found[f"{column} strongest"] = max(weights, default=0)
        found[f"{column} weight"] = min(sum(weights), 3)
    if cosine is None:
        return found | {"no meaning": 1.0}
    return found | {"meaning": 5 * (cosine - UNRELATED), "behind in meaning": 5 * (best - cosine)}
