"""Fits a small network to groups of cases, of which a true group has at least one true case."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

HIDDEN = 16
STEPS = 250
RATE = 0.02
DECAY = 0.0008
DROPOUT = 0.3


class Group(NamedTuple):
    cases: list[dict[str, float]]
    is_true: bool
    weight: float


def fit(groups: list[Group], signs: dict[str, int], seed: int = 0) -> dict[str, list[float]]:
    """Return the weights that `memlora.retrieval.network` runs.

    More of an input can only raise the odds, or only lower them if `signs` has -1 for it; 0 leaves
    it free. So few cases could not teach that.
    """
    cases = [case | {"bias": 1.0} for group in groups for case in group.cases]
    names = sorted({name for case in cases for name in case})
    inputs = np.array([[case.get(name, 0) for name in names] for case in cases], np.float32)
    sizes = np.array([len(group.cases) for group in groups])
    starts = np.cumsum(sizes) - sizes
    truth = np.array([group.is_true for group in groups])
    weights = np.array([group.weight for group in groups])
    weights = weights / weights.sum()
    dice = np.random.default_rng(seed)
    # The first column is the direct path, and the last row holds the output weights.
    matrix = dice.normal(0, 0.2, (len(names) + 1, HIDDEN + 1)).astype(np.float32)
    # Half of the units add to the odds and half take away, so that both "or" and "and" can arise.
    sides = np.where(np.arange(HIDDEN + 1) % 2, -1, 1)
    allowed = np.outer([*((signs | {"bias": 0}).get(name, 1) for name in names), 1], sides)
    matrix = np.where(allowed, allowed * abs(matrix), matrix).astype(np.float32)
    mean, square = np.zeros_like(matrix), np.zeros_like(matrix)
    for step in range(1, STEPS + 1):
        sums = inputs @ matrix[:-1]
        gates = (
            (sums > 0) * (dice.random(sums.shape, np.float32) > DROPOUT) / np.float32(1 - DROPOUT)
        )
        gates[:, 0], matrix[-1, 0] = 1, 1
        scores = (sums * gates) @ matrix[-1]
        best = np.maximum.reduceat(scores, starts)
        errors = weights * (1 / (1 + np.exp(-best)) - truth)
        blame = (np.repeat(errors, sizes) * (scores == np.repeat(best, sizes))).astype(np.float32)
        slope = np.vstack(
            [inputs.T @ (blame[:, None] * gates * matrix[-1]), blame @ (sums * gates)]
        )
        slope += DECAY * matrix
        mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
        rate = RATE * (1 - step / STEPS)
        matrix -= rate * (mean / (1 - 0.9**step)) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
        matrix[allowed * matrix < 0] = 0
    rows = np.round(matrix.astype(float), 3).tolist()
    return dict(zip(names, rows, strict=False)) | {"output": rows[-1][1:]}


def save(network: dict[str, list[float]], path: str) -> None:
    lines = [f"{json.dumps(name)}: {json.dumps(row)}" for name, row in network.items()]
    Path(path).write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
