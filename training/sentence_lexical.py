"""Trains the lexical tier: logistic regressions over hashed features."""

from collections import Counter
from collections.abc import Iterator, Sequence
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
CUT_THRESHOLD = 0.3
# The inverse strength of each regression's regularisation.
WORKING_SLACK, PLAIN_SLACK, TYPE_SLACK, GATE_SLACK, JOINT_SLACK = 0.6, 3.0, 3.0, 1.0, 3.0
OFFER_SLACK = 3.0
# What an example counts for, beside one that is noise.
REAL_FACT_WEIGHT, OPTIONAL_WEIGHT = 2.0, 0.5
# What a sentence counts for with the expert of the other register.
WRITTEN_WEIGHTS = {"user": 0.4, "assistant": 0.2}
REAL_WEIGHTS = {"user": 0.2, "assistant": 0.05}
FRAMED_WEIGHT = 0.8
RARITY_POWER = 0.8

Regression = tuple[np.ndarray, float]  # weights and bias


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
    weights, bias = _fit(
        _matrix(list(map(joint_bags, found))), np.array(cuts), np.ones(len(cuts)), JOINT_SLACK
    )
    return _quantized(weights[:, None], np.array([bias - CUT_THRESHOLD]))


def _design(rows: Sequence[Example]) -> sparse.csr_array:
    """Each feature comes three times: for both speakers, for users, and for assistants."""
    shared = _matrix([bags for row in rows if row.at == 0 for bags in sentence_bags(row.passage)])
    masks = (np.array([row.passage.role == role for row in rows], float) for role in ROLES)
    return sparse.hstack([shared, *(sparse.diags_array(m) @ shared for m in masks)], format="csr")


def _role_tables(rows: Sequence[Example], design: sparse.csr_array) -> dict[str, Table]:
    written = np.array([not row.conversation.real for row in rows])
    working = np.where(written, [WRITTEN_WEIGHTS[row.passage.role] for row in rows], 1.0)
    plain = np.where(written, 1.0, [REAL_WEIGHTS[row.passage.role] for row in rows])
    # A framed sentence could be said in either register.
    framed = np.array([row.conversation.origin == "framed" for row in rows])
    working[framed] = plain[framed] = FRAMED_WEIGHT
    heads = [
        *_expert(rows, design, working, WORKING_SLACK),
        *_expert(rows, design, plain, PLAIN_SLACK),
        _fit(design, written, np.where(written, 2.0, 1.0) * ~framed, GATE_SLACK),
    ]
    shared, *own = np.stack([weights for weights, _ in heads], axis=1).reshape(3, BUCKETS, -1)
    biases = np.array([bias for _, bias in heads])
    return {role: _quantized(shared + each, biases) for role, each in zip(ROLES, own, strict=True)}


def _expert(
    rows: Sequence[Example], design: sparse.csr_array, counts: np.ndarray, slack: float
) -> Iterator[Regression]:
    """Yield a regression for each column of a score matrix."""
    labels = np.array([row.kind or "" for row in rows])
    facts, optional = np.isin(labels, kinds.TYPES), labels == EITHER
    real = np.array([row.conversation.real for row in rows])
    worth = np.select([optional, facts & real], [OPTIONAL_WEIGHT, REAL_FACT_WEIGHT], 1.0)
    yield _fit(design, facts | optional, counts * worth, slack)

    # Only a message that the user agreed to shows which sentence the agreement was about.
    answered = np.array([row.accepted for row in rows]) & ~optional
    offers = facts | (labels == PROPOSAL)
    yield _fit(design, offers, counts * answered, OFFER_SLACK)

    # Rules and dead ends are rare, and the costliest to mistake.
    groups = [(row.conversation.origin, row.passage.role, row.kind) for row in rows]
    sizes = Counter(groups)
    rarity = np.array([sizes[*group[:2], kinds.DECISION] / sizes[group] for group in groups])
    for kind in kinds.TYPES:
        yield _fit(design, labels == kind, counts * facts * rarity**RARITY_POWER, TYPE_SLACK)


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
