"""Fits a head on the multilingual encoder. What it learns from English carries over."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from memlora.extraction.encoder_input import encoder_input
from memlora.models import blend
from memlora.models.lexical import COLUMNS, LexicalClassifier
from memlora.models.multilingual import HEAD, MultilingualEncoder, MultilingualRater
from memlora.text.rarity import is_foreign
from training.lives import Life
from training.sentence_data import Example, targets
from training.sentence_lexical import ROLES
from training.validation import validate

ENGLISH_SHARE = 0.35
SLACK = 0.03


def train(
    models: Path,
    rows: Sequence[Example],
    drawn: np.ndarray,
    without: Mapping[int, LexicalClassifier],
    lives: Sequence[Life],
) -> None:
    shares = np.array([1 if is_foreign(row.text) else ENGLISH_SHARE for row in rows])
    picked = np.flatnonzero(np.random.default_rng(0).random(len(rows)) < drawn * shares)
    chosen, encoder = [rows[at] for at in picked], MultilingualEncoder(models)
    vectors = encoder.embed([encoder_input(row.passage, row.at)[0] for row in chosen])
    _fit(chosen, vectors, None, HEAD)

    foreign = [life for life in lives if _is_foreign(life)]
    blends = {}
    for fold in {life.fold for life in foreign}:
        with tempfile.TemporaryDirectory() as scratch:
            _fit(chosen, vectors, fold, head := Path(scratch, "head.npz"))
            opinion = blend.multilingual(MultilingualRater(encoder, head))
        blends[fold] = blend.BlendedClassifier(without[fold], opinion)
    print(f"{len(foreign)} lives in other languages, lexical:", validate(without, foreign))
    print("With the multilingual encoder:", validate(blends, foreign), flush=True)


def _is_foreign(life: Life) -> bool:
    return 2 * sum(is_foreign(fact["gist"]) for fact in life.facts) > len(life.facts)


def _fit(rows: Sequence[Example], vectors: np.ndarray, without: int | None, path: Path) -> None:
    """The speakers share their weights, and each has a bias of its own."""
    labels, counts = targets(rows)
    counts *= np.array([row.conversation.fold != without for row in rows])[:, None]
    speakers = np.array([[3 * (row.passage.role == role) for role in ROLES] for row in rows])
    inputs = np.hstack([vectors, speakers])
    fitted = [
        LogisticRegression(C=SLACK, max_iter=500).fit(inputs, labels[:, at], counts[:, at])
        for at in range(COLUMNS)
    ]
    weights = np.array([model.coef_[0] for model in fitted], np.float32).T
    bias = np.array([model.intercept_[0] for model in fitted], np.float32)
    biases = {f"{role}.bias": bias + 3 * own for role, own in zip(ROLES, weights[-2:], strict=True)}
    np.savez_compressed(path, shared=weights[:-2], **biases)
