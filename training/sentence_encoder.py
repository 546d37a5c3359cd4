"""Fine-tunes the encoder as a sentence classifier, on what the lexical tier finds hard."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from memlora.extraction.encoder_input import encoder_input
from memlora.models.lexical import COLUMNS, TYPES
from memlora.text.rarity import is_readable
from training.lora import Classifier
from training.sentence_data import Example, targets

RANK = 16
MAX_TOKENS = 64
EPOCHS = 2
# The first round leaves this fold out, so that thresholds can be chosen on it.
LEFT_OUT = 0
# How much of the rest the second round repeats, so as not to unlearn it.
REHEARSAL = 0.25
BATCH_SIZE = 24
NOISE_FOR_EACH_FACT = 2.5
WRITTEN_SHARE = 0.4
TYPE_LOSS = 0.15


def untrained(models: Path) -> Classifier:
    return Classifier(models, COLUMNS, rank=RANK, max_tokens=MAX_TOKENS)


def chances(rows: Sequence[Example], lexical: np.ndarray) -> np.ndarray:
    """Return how likely each is to be drawn: noise, by how much it looks like a fact."""
    real = np.array([row.origin == "real" for row in rows])
    facts = np.array([row.is_fact for row in rows])
    known = np.array([row.is_known for row in rows])
    hardness = np.exp(0.8 * lexical) * (real & known & ~facts)
    noise = hardness * NOISE_FOR_EACH_FACT * (real & facts).sum() / hardness.sum()
    return np.where(real, np.where(facts, 1, noise.clip(max=1)), WRITTEN_SHARE) * known


def first_round(
    model: Classifier, rows: Sequence[Example], drawn: np.ndarray, random: np.random.Generator
) -> None:
    _fit(model, rows, [drawn * ~_left_out(rows)] * EPOCHS, random, rate=1.2e-3)


def second_round(
    model: Classifier, rows: Sequence[Example], drawn: np.ndarray, random: np.random.Generator
) -> None:
    _fit(model, rows, [drawn * np.where(_left_out(rows), 1, REHEARSAL)], random, rate=6e-4)


def _left_out(rows: Sequence[Example]) -> np.ndarray:
    return np.array([row.conversation.fold == LEFT_OUT and row.origin == "real" for row in rows])


def _fit(
    model: Classifier,
    rows: Sequence[Example],
    passes: Sequence[np.ndarray],
    random: np.random.Generator,
    rate: float,
) -> None:
    labels, counts = map(torch.tensor, targets(rows))
    counts[:, TYPES] *= TYPE_LOSS
    readable = np.array([is_readable(row.text) for row in rows])
    epochs = [
        np.flatnonzero(random.random(len(rows)) < each * readable).tolist() for each in passes
    ]

    def loss(logits: torch.Tensor, at: torch.Tensor) -> torch.Tensor:
        return functional.binary_cross_entropy_with_logits(logits, labels[at], counts[at]) * COLUMNS

    inputs = {at: encoder_input(rows[at].passage, rows[at].at) for epoch in epochs for at in epoch}
    model.fit(epochs, inputs, loss, rate=rate, batch_size=BATCH_SIZE)
