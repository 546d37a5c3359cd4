"""The sentence classifier that ships in the wheel: linear, over hashed features.

It has two experts. In a session at work few statements last; in plain talk about a
design most do. One regression cannot serve both, so a gate tells which a message is.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from math import inf, tanh
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memlora import kinds
from memlora.extraction.clauses import Joint
from memlora.extraction.features import Bag, Passage, joint_bags, sentence_bags
from memlora.extraction.rating import Rating

WEIGHTS = Path(__file__).with_name("weights") / "sentences.npz"
# The columns of a score matrix. The first three are for a session at work: whether a sentence
# lasts, whether it holds for the whole project, and whether it stands alone. The next two are for
# plain talk: whether it lasts, and whether it would if the user agreed.
LASTS, STANDING, ALONE, PLAIN, OFFER = range(5)
TYPES = slice(5, 5 + len(kinds.TYPES))
COLUMNS = TYPES.stop  # A speaker's table has one more, for the gate.

Scores = NDArray[np.float64]


class Thresholds(NamedTuple):
    """The log-odds from which a sentence is heard, in each case, or is a candidate."""

    at_work: float
    plain: float
    offer: float
    candidate: float
    brief: float = inf  # for a message of a line or two, said plainly in the midst of work


# Chosen on projects left out of training.
THRESHOLDS = {
    "user": Thresholds(at_work=-0.25, plain=0, offer=0, candidate=-3.7, brief=1.0),
    "assistant": Thresholds(at_work=0.5, plain=-0.5, offer=-0.8, candidate=-2.9),
}
PLAIN_TALK, BRIEF_CHARS = 0.7, 160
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
        return table[:, :COLUMNS], plainness

    def rate(self, passage: Passage, accepted: bool = False) -> list[Rating]:
        scores, plainness = self.scores(passage)
        return ratings(passage, scores, plainness, THRESHOLDS)


def worth(scores: Scores) -> Scores:
    """Return the odds of being worth a line of the block, in a session at work."""
    standing_alone = -np.logaddexp(0, -scores[:, ALONE])
    return (scores[:, LASTS] + scores[:, STANDING]) / 2 + standing_alone


def promise(scores: Scores) -> Scores:
    """Return the odds of being worth a look. The reader can supply what is missing."""
    return (scores[:, LASTS] + 2 * scores[:, STANDING]) / 3


def ratings(
    passage: Passage, scores: Scores, plainness: float, thresholds: Mapping[str, Thresholds]
) -> list[Rating]:
    limits, is_plain = thresholds[passage.role], plainness > PLAIN_TALK
    standing = keep = offer = worth(scores) - limits.at_work
    if is_plain:
        keep = np.maximum(standing, scores[:, PLAIN] - limits.plain)
        offer = np.maximum(standing, scores[:, OFFER] - limits.offer)
    elif passage.size <= BRIEF_CHARS:
        keep = np.maximum(standing, scores[:, PLAIN] - limits.brief)
    rows = np.stack([keep, offer, promise(scores) - limits.candidate, standing], axis=1).tolist()
    return [
        Rating(row[0], row[1], kinds.TYPES[kind], row[2], row[3] > 0, at_work=not is_plain)
        for row, kind in zip(rows, scores[:, TYPES].argmax(axis=1), strict=True)
    ]
