"""Tunes one LoRA delta for two uses: a text's topic vector, and a cross-encoder over a pair.

The topic task sees every pair of a project for the price of reading each statement once, so it
teaches most of what marks a sibling. The cross-encoder learns from the pairs that lie closest.
"""

import random
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from memlora.models.encoder import DIMENSIONS
from memlora.models.pair_encoder import MAX_TOKENS, trimmed
from memlora.text.rarity import is_readable
from training.histories import RELATIONS, History
from training.lora import Classifier
from training.term_vectors import topic_loss

RANK = 16
SHARPNESS = 14.0
CROSSED_PER_STATEMENT = 0.4
MAX_STATEMENTS = 28
# How often a history of each origin is read in one pass.
SHARES = {"dialogue": 1.0, "timeline": 1.0, "generated": 0.4, "real": 0.4}


class PairHead(nn.Module):
    """From two unit vectors to the log-odds of restating and replacing."""

    # Each part of a unit vector is small, and would take too many steps to matter.
    GAINS = (2.0, 2.0, 30.0, 2.0)

    def __init__(self) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(len(self.GAINS), DIMENSIONS, 2))
        self.bias = nn.Parameter(torch.zeros(2))

    def effective(self) -> tuple[Tensor, Tensor]:
        """It starts as a threshold on the cosine."""
        start = torch.tensor([0.0, 0.0, 10.0, 0.0])[:, None, None]
        weights = start + self.weights * torch.tensor(self.GAINS)[:, None, None]
        return weights.flatten(0, 1), 3 * self.bias - 6.5

    def forward(self, old: Tensor, new: Tensor) -> Tensor:
        weights, bias = self.effective()
        return torch.cat([old, new, old * new, (old - new).abs()], dim=1) @ weights + bias


class PairModel(Classifier):
    def __init__(self, models: Path) -> None:
        super().__init__(models, classes=1, rank=RANK, max_tokens=MAX_TOKENS)
        self.apart, self.crossed = PairHead(), PairHead()

    def tune(self, histories: list[History], passes: float, rate: float) -> None:
        chance = random.Random(len(histories))
        steps = [
            (history, places)
            for history in histories
            for _ in range(int(passes * SHARES[history.origin] + chance.random()))
            if (places := _sample(history, chance))
        ]
        chance.shuffle(steps)
        self.descend(steps, partial(self._loss, chance), rate)

    def _loss(self, chance: random.Random, step: tuple[History, list[int]]) -> Tensor:
        history, places = step
        said = [history.statements[place] for place in places]
        texts = [trimmed(each.claim.text) for each in said]
        vectors = functional.normalize(self.pooled(list(map(self.tokenize, texts)))[:, 0])
        newer, older = torch.tril_indices(len(said), len(said), -1)
        pairs = list(zip(older.tolist(), newer.tolist(), strict=True))
        possible = [history.possible_relations(places[old], places[new]) for old, new in pairs]
        right = torch.tensor([[name in each for name in RELATIONS] for each in possible])
        apart = _misses(self.apart(vectors[older], vectors[newer]), right).sum() / len(said)

        cosines = (vectors[older] * vectors[newer]).sum(dim=1).detach()
        noise = torch.tensor([chance.gauss(0, 0.12) for _ in pairs])
        count = max(1, round(CROSSED_PER_STATEMENT * len(said)))
        closest = (cosines.clamp(max=0.65) + noise).topk(count).indices
        inputs = [(texts[older[at]], texts[newer[at]]) for at in closest]
        halves = functional.normalize(self.pooled(list(map(self.tokenize, inputs))), dim=2)
        crossed = _misses(self.crossed(*halves.unbind(dim=1)), right[closest]).mean()
        return topic_loss(vectors, said, SHARPNESS) + 0.4 * apart + 0.7 * crossed

    def save(self, path: Path) -> None:
        self.export(path)
        arrays = {name: array for name, array in np.load(path).items() if "." in name}
        for name in ("apart", "crossed"):
            weights, bias = (part.detach().numpy() for part in getattr(self, name).effective())
            arrays |= {name: weights, f"{name}_bias": bias}
        np.savez_compressed(path, max_tokens=MAX_TOKENS, **arrays)


def _sample(history: History, chance: random.Random) -> list[int]:
    """Return the places of whole topics, or nothing if no two statements share one."""
    topics: dict[str, list[int]] = {}
    for place, said in enumerate(history.statements):
        if (said.sure or said.value) and is_readable(said.claim.text):
            topics.setdefault(said.topic, []).append(place)
    places: list[int] = []
    limit = MAX_STATEMENTS // 2 if history.origin == "real" else MAX_STATEMENTS
    for group in chance.sample(list(topics.values()), len(topics)):
        places += group[-5:] if len(places) < limit else []
    shared = len({history.statements[place].topic for place in places}) < len(places)
    return sorted(places) if shared and len(places) > 3 else []


def _misses(odds: Tensor, right: Tensor) -> Tensor:
    chances = functional.pad(odds, (1, 0)).log_softmax(dim=1)
    return -chances.masked_fill(~right, -1e4).logsumexp(dim=1)
