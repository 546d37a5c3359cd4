"""Reads whole project histories, with what a teammate would need from them."""

import gzip
import json
import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from memlora import kinds
from memlora.clients.prompts import typed_words
from memlora.conversation import Message

FOLDS = 4
TYPES = {"decision": kinds.DECISION, "hard": kinds.HARD, "soft": kinds.SOFT, "dead": kinds.DEAD_END}
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")

Json = dict[str, Any]


@dataclass(frozen=True)
class Turn:
    message: Message
    read: list[tuple[int, int]]  # what the labeller saw; the rest has no label
    spans: list[tuple[Json, Json]]  # each with its fact


@dataclass(frozen=True)
class Life:
    name: str
    fold: int  # all of a project's parts share one
    sessions: list[list[Turn]]
    facts: list[Json]
    probes: list[Json]

    def fact_of(self, text: str) -> Json | None:
        """Return the fact that a text states, by shared pairs of words."""
        for fact in self.facts:
            wordings = [fact["gist"], *(span["text"] for span in fact["spans"])]
            if any(overlaps(text, wording) for wording in wordings):
                return fact
        return None


def load_lives(data: Path) -> list[Life]:
    paths = sorted((data / "lives").glob("*.json.gz"))
    names = [path.name.removesuffix(".json.gz") for path in paths]
    projects = sorted({name.removesuffix("-2") for name in names})
    return [
        _life(name, projects.index(name.removesuffix("-2")) % FOLDS, path)
        for name, path in zip(names, paths, strict=True)
    ]


def _life(name: str, fold: int, path: Path) -> Life:
    stored = json.loads(gzip.decompress(path.read_bytes()))
    spans: dict[tuple[int, int], list[tuple[Json, Json]]] = {}
    for fact in stored["facts"]:
        for span in fact["spans"]:
            spans.setdefault((span["session"], span["turn"]), []).append((span, fact))
    sessions = []
    for number, session in enumerate(stored["sessions"]):
        turns = [
            _turn(f"{name}/{number}", at, turn, spans.get((number, at), []))
            for at, turn in enumerate(session["turns"])
        ]
        sessions.append([turn for turn in turns if turn.message.text])
    return Life(name, fold, sessions, stored["facts"], stored["probes"])


def _turn(session: str, at: int, turn: Json, spans: list[tuple[Json, Json]]) -> Turn:
    text, form = turn["text"], "prose"
    if turn["role"] == "user":  # As the reader would, but the labels' offsets must hold.
        typed, form = typed_words([text])
        text = text if typed else ""
    message = Message(f"{session}/{at}", session, turn["role"], text, at, form)
    return Turn(message, turn.get("read", []), spans)


@cache
def word_pairs(text: str) -> frozenset[tuple[str, ...]]:
    words = _WORD.findall(text.lower())
    return frozenset(pairwise(words)) or frozenset([tuple(words)])


def overlaps(text: str, quote: str) -> bool:
    ours, theirs = word_pairs(text), word_pairs(quote)
    return len(ours & theirs) >= max(min(len(ours), len(theirs)) / 2, min(3, len(theirs)))
