"""Trains the lexical tier: logistic regressions over hashed features."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from memlora import kinds
from memlora.extraction.features import BUCKETS, Bag, joint_bags, sentence_bags
from memlora.models.lexical import COLUMNS, TYPES, LexicalClassifier, Table
from training.sentence_data import Conversation, Example, labelled_joints, targets

ROLES = ("user", "assistant")
CUT_THRESHOLD = 0.3
# The inverse strength of each regression's regularisation.
SLACKS = (1.0, 1.0, 1.0, 3.0, 3.0, *[3.0] * len(kinds.TYPES))
GATE_SLACK, JOINT_SLACK = 1.0, 3.0
RARITY_POWER = 0.8

Regression = tuple[np.ndarray, float]  # weights and bias


class Trainer:
    """Works the features out once, for a classifier of all projects and one without each fold."""

    def __init__(self, joint: Table, rows: Sequence[Example]) -> None:
        self._joint, self._design = joint, _design(rows)
        self._folds = np.array([row.conversation.fold for row in rows])
        self._origins = np.array([row.origin for row in rows])
        self._labels, self._counts = targets(rows)
        self._counts[:, TYPES] *= _rarity(rows)[:, None]

    def fit(self, without: int | None = None) -> LexicalClassifier:
        used = self._folds != without
        heads = [
            _fit(self._design, self._labels[:, at], self._counts[:, at] * used, SLACKS[at])
            for at in range(COLUMNS)
        ]
        written, framed = self._origins == "written", self._origins == "framed"
        gate_counts = np.where(written, 2.0, 1.0) * ~framed * used
        heads.append(_fit(self._design, written, gate_counts, GATE_SLACK))
        shared, *own = np.stack([weights for weights, _ in heads], axis=1).reshape(3, BUCKETS, -1)
        biases = np.array([bias for _, bias in heads])
        tables = {
            role: _quantized(shared + each, biases) for role, each in zip(ROLES, own, strict=True)
        }
        return LexicalClassifier(tables | {"joint": self._joint})


def save(classifier: LexicalClassifier, path: Path) -> None:
    arrays = {}
    for name, table in classifier.tables.items():
        arrays |= {name: table.weights, f"{name}.scale": table.scale, f"{name}.bias": table.bias}
    np.savez_compressed(path, **arrays)


def joint_table(conversations: Sequence[Conversation]) -> Table:
    found, cuts = zip(*labelled_joints(conversations), strict=True)
    weights, bias = _fit(
        _matrix(list(map(joint_bags, found))), np.array(cuts), np.ones(len(cuts)), JOINT_SLACK
    )
    return _quantized(weights[:, None], np.array([bias - CUT_THRESHOLD]))


def _design(rows: Sequence[Example]) -> sparse.csr_array:
    """Each feature comes three times: for both speakers, for users, and for assistants."""
    shared = _matrix([bags for row in rows if row.at == 0 for bags in sentence_bags(row.passage)])
    masks = (np.array([row.passage.role == role for row in rows], float) for role in ROLES)
    return sparse.hstack([shared, *(sparse.diags_array(m) @ shared for m in masks)], format="csr")


def _rarity(rows: Sequence[Example]) -> np.ndarray:
    """Rules and dead ends are rare, and the costliest to mistake."""
    groups = [(row.origin, row.passage.role, row.mark and row.mark.kind) for row in rows]
    sizes = Counter(groups)
    rarity = np.array([sizes[*group[:2], kinds.DECISION] / sizes[group] for group in groups])
    return rarity**RARITY_POWER


def _matrix(rows: Sequence[Sequence[Bag]]) -> sparse.csr_array:
    bags = [bag for row in rows for bag in row]
    columns = np.fromiter((feature for bag in bags for feature in bag.features), np.int32)
    values = np.repeat([bag.weight for bag in bags], [len(bag.features) for bag in bags])
    starts = np.cumsum(
        [0, *(sum(len(bag.features) for bag in row) for row in rows)], dtype=np.int32
    )
    matrix = sparse.csr_array((values, columns, starts), shape=(len(rows), BUCKETS))
    matrix.sum_duplicates()
    return matrix


def _fit(
    design: sparse.csr_array, labels: np.ndarray, counts: np.ndarray, slack: float
) -> Regression:
    design = design[counts > 0]
    # A feature seen once can only memorise its sentence.
    kept = np.bincount(design.indices, minlength=design.shape[1]) > 1
    model = LogisticRegression(C=slack, solver="liblinear", dual=True, tol=0.05, random_state=0)
    model.fit(design[:, kept], labels[counts > 0], sample_weight=counts[counts > 0])
    weights = np.zeros(design.shape[1])
    weights[kept] = model.coef_[0]
    return weights, model.intercept_[0]


def _quantized(weights: np.ndarray, bias: np.ndarray) -> Table:
    scale = np.abs(weights).max(axis=0) / np.iinfo(np.int8).max
    return Table(np.round(weights / scale).astype(np.int8), scale, bias)
