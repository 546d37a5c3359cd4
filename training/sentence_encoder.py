"""Fine-tunes the encoder as a sentence classifier, on what the lexical tier finds hard."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from memlora import kinds
from memlora.extraction.encoder_input import encoder_input, is_readable
from memlora.models.lexical import KEEP, OFFER, TYPES
from training.lora import Classifier
from training.sentence_data import EITHER, PROPOSAL, Example

RANK = 16
MAX_TOKENS = 64
EPOCHS = 3
# The first round leaves this fold out, so that thresholds can be chosen on it.
LEFT_OUT = 3
# How much of the rest the second round repeats, so as not to unlearn it.
REHEARSAL = 0.3
BATCH_SIZE = 24
TYPE_LOSS = 0.25
# Rules and dead ends are rare, and the costliest to mistake.
TYPE_WEIGHTS = (1.0, 3.0, 3.0, 3.0)
OPTIONAL_TARGET = 0.55


def untrained(models: Path) -> Classifier:
    return Classifier(models, TYPES.stop, rank=RANK, max_tokens=MAX_TOKENS)


def first_round(
    model: Classifier, rows: Sequence[Example], lexical: np.ndarray, random: np.random.Generator
) -> None:
    epochs = [
        [at for at in _draw(rows, lexical, random) if not _is_saved_for_later(rows[at])]
        for _ in range(EPOCHS)
    ]
    _fit(model, rows, epochs, rate=1e-3)


def second_round(
    model: Classifier, rows: Sequence[Example], lexical: np.ndarray, random: np.random.Generator
) -> None:
    epoch = [
        at
        for at in _draw(rows, lexical, random)
        if _is_saved_for_later(rows[at]) or random.random() < REHEARSAL
    ]
    _fit(model, rows, [epoch], rate=6e-4)


def _is_saved_for_later(row: Example) -> bool:
    return row.conversation.fold == LEFT_OUT or row.conversation.origin == "framed"


def _draw(rows: Sequence[Example], lexical: np.ndarray, random: np.random.Generator) -> list[int]:
    """Return one epoch: the facts, and noise in proportion to how much it looks like a fact."""
    chances = np.array([_chance(row, odds) for row, odds in zip(rows, lexical, strict=True)])
    return np.flatnonzero(random.random(len(rows)) < chances).tolist()


def _chance(row: Example, lexical: float) -> float:
    if not is_readable(row.passage.sentences[row.at].text):
        return 0.0
    if row.conversation.origin == "framed":
        return 0.5
    if not row.conversation.real:
        return 0.9 if row.kind in (PROPOSAL, kinds.DEAD_END) else 0.5
    if row.is_fact:
        return 1.0
    boost = 2.0 if row.passage.role == "user" or row.accepted else 1.0
    return 0.2 if row.kind == EITHER else boost * (0.02 + 0.75 / (1 + np.exp(-lexical - 0.7)))


def _fit(
    model: Classifier, rows: Sequence[Example], epochs: Sequence[Sequence[int]], rate: float
) -> None:
    keep = torch.tensor([OPTIONAL_TARGET if r.kind == EITHER else float(r.is_fact) for r in rows])
    offer = torch.tensor([float(row.is_fact or row.kind == PROPOSAL) for row in rows])
    answered = torch.tensor([float(row.accepted and row.kind != EITHER) for row in rows])
    types = torch.tensor([kinds.TYPES.index(row.kind) if row.is_fact else -1 for row in rows])
    weights = torch.tensor(TYPE_WEIGHTS)
    binary = functional.binary_cross_entropy_with_logits

    def loss(logits: torch.Tensor, at: torch.Tensor) -> torch.Tensor:
        typing = functional.cross_entropy(
            logits[:, TYPES], types[at], weights, ignore_index=-1, reduction="none"
        )
        return (
            binary(logits[:, KEEP], keep[at])
            + binary(logits[:, OFFER], offer[at], answered[at])
            + TYPE_LOSS * typing.mean()
        )

    inputs = [encoder_input(row.passage, row.at) for row in rows]
    model.fit(epochs, inputs, loss, rate=rate, batch_size=BATCH_SIZE)
