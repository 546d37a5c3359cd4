"""Trains a small network on shortlists.

Each statement must pick from its shortlist one on its own topic, or none at all, and name the
relation of each pair. That is the choice that `verdicts.contest` makes in use.
"""

import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn

from memlora import kinds
from memlora.models.pair_network import RARITY_BUCKETS, RARITY_STEPS, Vocabulary, bucket
from memlora.models.shortlist import Shortlist
from memlora.supersession.reading import read
from memlora.text.words import is_cjk
from training.histories import RELATIONS, History, Said

STATEMENTS_PER_BATCH = 256
PAIR_LOSS_WEIGHT = 1.0
ORIGIN_WEIGHTS = {"real": 0.8, "dialogue": 1.0, "timeline": 0.7, "generated": 0.5}
MISTYPED = 0.25


@dataclass(frozen=True)
class Choice:
    """One statement against its shortlist."""

    features: np.ndarray
    possible: np.ndarray  # for each of RELATIONS, whether it would be right
    weight: float


def rarity_table(histories: list[History]) -> np.ndarray:
    """Rate terms by how few projects use them, in buckets, which keep no text."""
    uses = {
        (term, history.project, 0 if history.origin != "real" else at)
        for at, history in enumerate(histories)
        if history.origin != "generated"
        for said in history.statements
        for term in read(said.claim.text).terms
    }
    table = np.full(RARITY_BUCKETS, RARITY_STEPS, np.uint8)
    for term, count in Counter(term for term, *_ in uses).items():
        # Few projects are in Chinese or Japanese, so a word in several of them is a common one.
        share = math.log(max(count * (4 if is_cjk(term) else 1) / 6, 1)) / math.log(100)
        table[bucket(term)] = min(table[bucket(term)], round(RARITY_STEPS * max(1 - share, 0.1)))
    return table


def shortlists(history: History, vocabulary: Vocabulary) -> dict[int, Shortlist]:
    """Return the shortlist of each statement but the first, by its place."""
    chance = random.Random(f"{history.project} {len(history.statements)}")
    studied = [vocabulary.study(_as_extracted(said, chance).claim) for said in history.statements]
    return {at: Shortlist(studied[at], studied[:at]) for at in range(1, len(studied))}


def choice(history: History, newer: int, olders: Sequence[int], rows: Sequence) -> Choice:
    right = [history.possible_relations(older, newer) for older in olders]
    possible = np.array([[relation in each for relation in RELATIONS] for each in right])
    return Choice(np.array(rows, np.float32), possible, ORIGIN_WEIGHTS[history.origin])


def _as_extracted(said: Said, chance: random.Random) -> Said:
    """Mistake some types, as the extractor does, so that the model does not lean on them."""
    if said.claim.type == kinds.RETRACTION or chance.random() > MISTYPED:
        return said
    kind = chance.choices(kinds.TYPES, weights=(20, 3, 2, 0.5))[0]
    return replace(said, claim=replace(said.claim, type=kind))


def fit(
    choices: list[Choice], width: int, epochs: int, dropout: float = 0.25, seed: int = 0
) -> dict[str, np.ndarray]:
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    rows = np.concatenate([each.features for each in choices])
    mean, spread = rows.mean(axis=0), rows.std(axis=0) + 0.1
    first, last = nn.Linear(len(mean), width), nn.Linear(width, 2)
    nn.init.constant_(last.bias, -2)
    optimizer = torch.optim.AdamW([*first.parameters(), *last.parameters()], 1e-2, weight_decay=0.2)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, epochs)
    for _ in range(epochs):
        for places in torch.randperm(len(choices)).split(STATEMENTS_PER_BATCH):
            batch = [choices[place] for place in places.tolist()]
            features = (np.concatenate([each.features for each in batch]) - mean) / spread
            hidden = nn.functional.dropout(first(torch.from_numpy(features)).relu(), dropout)
            _loss(last(hidden), batch).backward()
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


def _loss(odds: Tensor, batch: list[Choice]) -> Tensor:
    possible = torch.from_numpy(np.concatenate([each.possible for each in batch]))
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
    return (loss * torch.tensor([each.weight for each in batch])).mean()
