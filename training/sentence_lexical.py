"""Trains the lexical tier: logistic regressions over hashed features."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from memlora import kinds
from memlora.extraction.features import BUCKETS, Bag, joint_bags, sentence_bags
from memlora.models.lexical import LexicalClassifier, Table
from training.sentence_data import (
    EITHER,
    PROPOSAL,
    Conversation,
    Example,
    examples,
    labelled_joints,
)

ROLES = ("user", "assistant")
# Log-odds, chosen on projects left out of training.
KEEP_THRESHOLDS = {"user": -0.8, "assistant": -0.9}
OFFER_THRESHOLD = -0.8
CUT_THRESHOLD = 0.3
P = dict(C=2.0, Co=3.0, Ct=3.0, ww=1.0, ei=0.0, wp=0.0, tp=0.7)

# An example's target, and how much it counts.
Target = tuple[bool, float]


def train(conversations: Sequence[Conversation]) -> LexicalClassifier:
    classifier = LexicalClassifier({"joint": _joint_table(conversations)})
    rows = list(examples(conversations, classifier.is_cut))
    classifier.tables |= _role_tables(rows, _design(rows))
    return classifier


def save(classifier: LexicalClassifier, path: Path) -> None:
    arrays = {}
    for name, table in classifier.tables.items():
        arrays |= {name: table.weights, f"{name}.scale": table.scale, f"{name}.bias": table.bias}
    np.savez_compressed(path, **arrays)


def _joint_table(conversations: Sequence[Conversation]) -> Table:
    found, cuts = zip(*labelled_joints(conversations), strict=True)
    weights, bias = _fit(_matrix(list(map(joint_bags, found))), [(cut, 1.0) for cut in cuts], 3.0)
    return _quantized(weights[:, None], np.array([bias - CUT_THRESHOLD]))


def _design(rows: Sequence[Example]) -> sparse.csr_array:
    """Each feature comes three times: for both speakers, for users, and for assistants."""
    shared = _matrix([bags for row in rows if row.at == 0 for bags in sentence_bags(row.passage)])
    masks = (np.array([row.passage.role == role for row in rows], float) for role in ROLES)
    return sparse.hstack([shared, *(sparse.diags_array(m) @ shared for m in masks)], format="csr")


def _role_tables(rows: Sequence[Example], design: sparse.csr_array) -> dict[str, Table]:
    heads = [
        _fit(design, list(map(keep_target, rows)), P["C"]),
        _fit(design, list(map(_offer_target, rows)), P["Co"]),
        *(_fit(design, list(map(_type_target(rows, kind), rows)), P["Ct"]) for kind in kinds.TYPES),
    ]
    shared, *own = np.stack([weights for weights, _ in heads], axis=1).reshape(3, BUCKETS, -1)
    tables = {}
    for role, weights in zip(ROLES, own, strict=True):
        bias = np.array([bias for _, bias in heads])
        bias[:2] -= KEEP_THRESHOLDS[role], OFFER_THRESHOLD
        tables[role] = _quantized(shared + weights, bias)
    return tables


def keep_target(row: Example) -> Target:
    if row.kind == EITHER:
        return True, P["ei"]
    return row.is_fact, 1.0 if row.conversation.real else P["ww"]


def _offer_target(row: Example) -> Target:
    """Only a message that the user agreed to shows which sentence the agreement was about."""
    if row.conversation.real:
        return row.is_fact, (row.kind != EITHER) * (1.0 if row.accepted else P["wp"])
    return row.kind == PROPOSAL, 2.0 * (row.accepted and not row.is_fact)


def _type_target(rows: Sequence[Example], kind: str) -> Callable[[Example], Target]:
    counts = Counter((row.passage.role, row.kind) for row in rows)

    def target(row: Example) -> Target:
        # Rules and dead ends are rare, and the costliest to mistake.
        role = row.passage.role
        rarity = (counts[role, kinds.DECISION] / counts[role, row.kind]) ** P["tp"]
        return row.kind == kind, row.is_fact * rarity

    return target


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
    design: sparse.csr_array, targets: Sequence[Target], slack: float
) -> tuple[np.ndarray, float]:
    labels, counts = map(np.array, zip(*targets, strict=True))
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
