"""The sentence classifier that ships in the wheel: linear, over hashed features.

It is a mixture of two experts. In an agent's working reports few statements last; in plain talk
about a design most do. One regression cannot serve both, so a third tells which a message is.
"""

from collections.abc import Sequence
from itertools import chain
from math import tanh
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memlora import kinds
from memlora.extraction.clauses import Joint
from memlora.extraction.features import Bag, Passage, joint_bags, sentence_bags
from memlora.extraction.rating import Rating

WEIGHTS = Path(__file__).with_name("weights") / "sentences.npz"
# The columns of a score matrix. A speaker's table has them for each expert, then the gate.
KEEP, OFFER = 0, 1
TYPES = slice(2, 2 + len(kinds.TYPES))
COLUMNS = TYPES.stop

Scores = NDArray[np.float64]


class Shifts(NamedTuple):
    """What is added to each column, so that zero is the threshold: log-odds, for each expert."""

    working: tuple[float, ...]
    plain: tuple[float, ...]

    def of(self, passage: Passage, plainness: float) -> Scores:
        """Return a row for each sentence."""
        mixed = plainness * np.array(self.plain) + (1 - plainness) * np.array(self.working)
        shifts = np.tile(mixed, (len(passage.sentences), 1))
        if passage.role == "user":
            sizes = np.array([len(s.text.encode(errors="replace")) for s in passage.sentences])
            shifts[:, KEEP] += (1 - plainness) * np.interp(sizes, *_SIZE_ODDS)
        return shifts


# Chosen on projects left out of training.
SHIFTS = {
    "user": Shifts(working=(-0.6, 0, 0, 0, 0, 0), plain=(0.7, 0, 0, 0, 0, 0)),
    "assistant": Shifts(working=(-0.2, 0.8, 0, 0, 0, 0), plain=(1.1, 0.8, 0, 0, 0, 0)),
}
# At work, a user's shortest lines are mostly orders for the moment: bytes, and log-odds for them.
_SIZE_ODDS = ((20, 70), (-0.9, 0.3))
# The gate has seen few real reports outside English. In any language, a long message is one.
_PLAIN_SENTENCES, _REPORT_ODDS = 8, 0.4


class Table:
    """Weights for each hashed feature and output, in 8 bits."""

    def __init__(self, weights: NDArray[np.int8], scale: Scores, bias: Scores) -> None:
        self.weights, self.scale, self.bias = weights, scale, bias

    def scores(self, examples: Sequence[Sequence[Bag]]) -> Scores:
        """Return a row for each example. All have equally many bags, and none is empty."""
        features, weights = zip(*chain(*examples), strict=True)
        starts = np.cumsum([0, *map(len, features)])
        rows = self.weights.take(np.fromiter(chain(*features), np.intp, starts[-1]), axis=0)
        sums = np.add.reduceat(rows, starts[:-1], dtype=np.int32) * np.array(weights)[:, None]
        totals: Scores = sums.reshape(len(examples), -1, len(self.bias)).sum(axis=1)
        return totals * self.scale + self.bias


class LexicalClassifier:
    def __init__(self, tables: dict[str, Table]) -> None:
        self.tables = tables

    @classmethod
    def load(cls, path: Path = WEIGHTS) -> "LexicalClassifier":
        with np.load(path) as saved:
            return cls(
                {
                    name: Table(saved[name], saved[f"{name}.scale"], saved[f"{name}.bias"])
                    for name in ("user", "assistant", "joint")
                }
            )

    def is_cut(self, joint: Joint) -> bool:
        return bool(self.tables["joint"].scores([joint_bags(joint)])[0, 0] > 0)

    def scores(self, passage: Passage) -> tuple[Scores, float]:
        """Return each sentence's log-odds, and the chance that the message is plain talk."""
        table = self.tables[passage.role].scores(sentence_bags(passage))
        count, gate = len(table), table[:, -1].sum()
        if passage.role == "assistant":
            gate -= count * _REPORT_ODDS * max(0, count - _PLAIN_SENTENCES)
        plainness = (1 + tanh(gate / count / 2)) / 2
        working, plain = table[:, :COLUMNS], table[:, COLUMNS:-1]
        return working + plainness * (plain - working), plainness

    def rate(self, passage: Passage, accepted: bool = False) -> list[Rating]:
        scores, plainness = self.scores(passage)
        return ratings(scores + SHIFTS[passage.role].of(passage, plainness))


def ratings(scores: Scores) -> list[Rating]:
    types = scores[:, TYPES].argmax(axis=1).tolist()
    return [
        Rating(row[KEEP], row[OFFER], kinds.TYPES[kind])
        for row, kind in zip(scores.tolist(), types, strict=True)
    ]
