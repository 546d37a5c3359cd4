"""Trains the lexical pair model.

Each statement must pick, from all that came before it in its project, one on its own topic or
none at all. That is the choice that `verdicts.contest` makes in use.
"""

import math
import random
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn

from memlora import kinds
from memlora.extraction.pair_features import pair_features
from memlora.extraction.reading import read
from memlora.models.pair_network import RARITY_BUCKETS, RARITY_STEPS, PairNetwork, bucket
from memlora.words import is_cjk
from training.histories import RELATIONS, History, Said, possible_relations

HIDDEN = 96
EPOCHS = 14
STATEMENTS_PER_BATCH = 128
PAIR_LOSS_WEIGHT = 0.3
ORIGIN_WEIGHTS = {"real": 0.5, "dialogue": 1.0, "timeline": 1.0, "generated": 0.4}
MISTYPED = 0.25


@dataclass(frozen=True)
class Choice:
    """One statement against each earlier one."""

    features: np.ndarray
    possible: np.ndarray  # for each of RELATIONS, whether it would be right
    weight: float


def rarity_table(histories: list[History]) -> np.ndarray:
    """Rate terms by how few projects use them, in buckets, which keep no text."""
    projects: Counter[str] = Counter()
    for history in histories:
        if history.origin != "generated":
            projects.update({t for said in history.statements for t in read(said.claim.text).terms})
    table = np.full(RARITY_BUCKETS, RARITY_STEPS, np.uint8)
    for term, count in projects.items():
        # Few projects are in Chinese or Japanese, so a word in several of them is a common one.
        share = math.log(max(count * (6 if is_cjk(term) else 1) / 6, 1)) / math.log(100)
        table[bucket(term)] = min(table[bucket(term)], round(RARITY_STEPS * max(1 - share, 0.1)))
    return table


def choices_in(history: History, profiler: PairNetwork) -> list[Choice]:
    chance = random.Random(f"{history.project} {len(history.statements)}")
    statements = [_as_extracted(said, chance) for said in history.statements]
    choices = []
    for place, new in enumerate(statements[1:], 1):
        ours = profiler.profile(new.claim.text)
        rows = [
            pair_features(old.claim, new.claim, profiler.profile(old.claim.text), ours)
            for old in statements[:place]
        ]
        right = [possible_relations(old, new) for old in statements[:place]]
        possible = [[relation in each for relation in RELATIONS] for each in right]
        weight = ORIGIN_WEIGHTS[history.origin]
        choices.append(Choice(np.array(rows, np.float32), np.array(possible), weight))
    return choices


def _as_extracted(said: Said, chance: random.Random) -> Said:
    """Mistake some types, as the extractor does, so that the model does not lean on them."""
    if said.claim.type == kinds.RETRACTION or chance.random() > MISTYPED:
        return said
    kind = chance.choices(kinds.TYPES, weights=(20, 3, 2, 0.5))[0]
    return replace(said, claim=replace(said.claim, type=kind))


def fit(choices: list[Choice], seed: int = 0) -> dict[str, np.ndarray]:
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    rows = np.concatenate([choice.features for choice in choices])
    mean, spread = rows.mean(axis=0), rows.std(axis=0) + 0.2
    first, last = nn.Linear(len(mean), HIDDEN), nn.Linear(HIDDEN, 2)
    nn.init.constant_(last.bias, -4)
    model = nn.Sequential(first, nn.ReLU(), nn.Dropout(0.25), last)
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-2, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, EPOCHS)
    for _ in range(EPOCHS):
        for places in torch.randperm(len(choices)).split(STATEMENTS_PER_BATCH):
            batch = [choices[place] for place in places.tolist()]
            features = (np.concatenate([choice.features for choice in batch]) - mean) / spread
            choice_loss(model(torch.from_numpy(features)), batch).backward()
            optimizer.step()
            optimizer.zero_grad()
        schedule.step()
    hidden = first.weight.detach().numpy().T / spread[:, None]
    return {
        "hidden": hidden,
        "hidden_bias": first.bias.detach().numpy() - mean @ hidden,
        "output": last.weight.detach().numpy().T,
        "output_bias": last.bias.detach().numpy(),
    }


def choice_loss(odds: Tensor, batch: list[Choice]) -> Tensor:
    possible = torch.from_numpy(np.concatenate([choice.possible for choice in batch]))
    owners = torch.from_numpy(np.repeat(range(len(batch)), [len(c.possible) for c in batch]))

    def per_statement(values: Tensor) -> Tensor:
        return torch.zeros(len(batch)).index_add(0, owners, values)

    unrelated, related = possible[:, :1], possible[:, 1:]
    # What the labels leave open takes no part in the choice.
    mass = odds.clamp(max=25).exp() * ~(unrelated & related)
    alone = per_statement((~unrelated[:, 0]).float()) == 0
    right = per_statement((mass * related).sum(dim=1)) + alone + 1e-12
    choosing = per_statement(mass.sum(dim=1)).log1p() - right.log()
    singly = nn.functional.pad(odds, (1, 0)).log_softmax(dim=1).masked_fill(~possible, -1e4)
    loss = choosing - PAIR_LOSS_WEIGHT * per_statement(singly.logsumexp(dim=1))
    return (loss * torch.tensor([choice.weight for choice in batch])).mean()
