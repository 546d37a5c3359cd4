"""Scores an extractor against labelled conversations, before restatements are merged."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

from memlora import kinds
from memlora.conversation import Message
from memlora.extraction.facts import HISTORY_MESSAGES, Extractor, Fact

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_FAMILIES = ("DECISION", "CONSTRAINT", "APPROACH")


@dataclass(frozen=True)
class Answers:
    """What a conversation holds: each fact's type and statements, and what may go either way."""

    facts: list[tuple[str, list[str]]]
    optional: list[str]

    def found_by(self, text: str) -> list[int]:
        return [
            number
            for number, (_, quotes) in enumerate(self.facts)
            if any(overlaps(text, quote) for quote in quotes)
        ]

    def allows(self, text: str) -> bool:
        return any(overlaps(text, quote) for quote in self.optional)


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)

    def add(self, facts: Sequence[Fact], answers: Answers) -> None:
        types: dict[int, str] = {}
        for fact in facts:
            found = answers.found_by(fact.text)
            types = dict.fromkeys(found, fact.type) | types
            self.counts["noise"] += not found and not answers.allows(fact.text)
        self.counts.update(stated=len(facts), labelled=len(answers.facts), found=len(types))
        for number, kind in types.items():
            family = answers.facts[number][0].partition("_")[0]
            self.counts.update({family: 1, f"right {family}": kind.startswith(family)})

    def figures(self) -> dict[str, float]:
        counts, found = self.counts, self.counts["found"]
        typed = [counts[f"right {family}"] / max(counts[family], 1) for family in _FAMILIES]
        figures = {
            "recall": found / counts["labelled"],
            "precision": found / max(found + counts["noise"], 1),
            "f1": 2 * found / (counts["labelled"] + found + counts["noise"]),
            "right_type": sum(typed) / len(typed),
            "statements_per_fact": counts["stated"] / counts["labelled"],
        }
        return {name: round(figure, 3) for name, figure in figures.items()}


def overlaps(text: str, quote: str) -> bool:
    """Tell whether the two share half of the shorter one's word pairs, and three at least."""
    ours, theirs = _word_pairs(text), _word_pairs(quote)
    shared = len(ours & theirs)
    return 2 * shared >= min(len(ours), len(theirs)) and shared >= min(3, len(theirs))


@cache
def _word_pairs(text: str) -> frozenset[tuple[str, ...]]:
    words = _WORD.findall(text.lower())
    return frozenset(pairwise(words)) or frozenset([tuple(words)])


def extracted(extractor: Extractor, messages: Sequence[Message]) -> Iterator[Fact]:
    """Yield a conversation's facts, giving each message the history that capture would."""
    asked: list[Message] = []
    for at, message in enumerate(messages):
        history = list(messages[max(0, at - HISTORY_MESSAGES) : at])
        if all(earlier.role == "assistant" for earlier in history):
            history = asked + history
        yield from (f for f in extractor.extract(message, history) if f.type != kinds.RETRACTION)
        asked = [message] if message.role == "user" else asked
