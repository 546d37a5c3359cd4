"""The memories whose topics a prompt names."""

import sqlite3

from memlora.guard.phrases import keys_in, starts
from memlora.store import finding
from memlora.text.rarity import rarity
from memlora.text.words import terms

MAX_PROMPT_CHARS = 4_000
# A longer prompt names more by chance, so from this length on it takes more to count.
USUAL_CHARS = 300
ENOUGH = 0.6


def by_topic(db: sqlite3.Connection, prompt: str) -> list[tuple[float, sqlite3.Row]]:
    """Return each with how far it is past enough."""
    if not finding.has_topics(db):
        return []
    text = " ".join(prompt[:MAX_PROMPT_CHARS].lower().split())
    holders: dict[str, list[int]] = {}
    for seq, topic in finding.topics_with(db, keys_in(text)):
        holders.setdefault(topic, []).append(seq)
    scores: dict[int, float] = {}
    for topic in (topic for topic in holders if starts(topic, text)):
        # A rare word tells more, and so does one that few memories have.
        weight = (
            min(sum(0.3 + rarity(term) for term in terms(topic)) or 1, 2)
            / len(holders[topic]) ** 0.5
        )
        for seq in holders[topic]:
            scores[seq] = scores.get(seq, 0) + weight
    least = ENOUGH * max(len(text) / USUAL_CHARS, 1) ** 0.5
    best = sorted(scores, key=lambda seq: (-scores[seq], -seq))[:8]
    return [(scores[seq] - least, finding.by_seq(db, seq)) for seq in best if scores[seq] >= least]
