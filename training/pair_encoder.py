"""Tunes one LoRA delta for two uses: a text's topic vector, and a cross-encoder over a pair.

The topic task sees every pair of a project for the price of reading each statement once, so it
teaches most of what marks a sibling. The cross-encoder then has only the close pairs to learn.
"""

import random
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from memlora.words import is_cjk, terms
from training.histories import RELATIONS, History, Said, possible_relations
from training.lora import Classifier

MAX_TOKENS = 72
PAIRS_PER_BATCH = 20
SHARPNESS = 14.0
SAME_TOPIC_COSINE = 0.5
# For each origin, passes of the topic task and of the cross-encoder; a fraction samples projects.
PASSES = {"dialogue": (3, 2), "timeline": (3, 2), "generated": (0.5, 0.25), "real": (0.7, 0.25)}

Step = Callable[[Classifier], Tensor]


def tune(histories: list[History], models: Path, delta: Path) -> None:
    chance = random.Random(0)
    steps: list[tuple[float, Step]] = []
    for history in histories:
        said = [
            s for s in history.statements if (s.sure or s.value) and not is_cjk(max(s.claim.text))
        ]
        if len({each.topic for each in said}) == len(said):
            continue
        topic_passes, pair_passes = (int(n + chance.random()) for n in PASSES[history.origin])
        # Topic steps lean early and pair steps late.
        for _ in range(topic_passes):
            steps.append((chance.random() ** 1.5, partial(_topic_loss, said)))
        for _ in range(pair_passes):
            steps += [(chance.random() ** 0.7, pair) for pair in _close_pairs(said, chance)]
    model = Classifier(models, len(RELATIONS), max_tokens=MAX_TOKENS)
    steps.sort(key=lambda entry: entry[0])
    model.descend(list(_batched(step for _, step in steps)), lambda step: step(model), rate=1.5e-3)
    model.export(delta)


def _batched(work: Iterator[Step | tuple[Said, Said]]) -> Iterator[Step]:
    pairs = []
    for item in work:
        if callable(item):
            yield item
            continue
        pairs.append(item)
        if len(pairs) == PAIRS_PER_BATCH:
            yield partial(_pair_loss, pairs)
            pairs = []


def _close_pairs(said: list[Said], chance: random.Random) -> Iterator[tuple[Said, Said]]:
    """Pair each statement with one on its topic, and with the sibling that reads most like it."""
    for place, new in enumerate(said):
        wording = set(terms(new.claim.text))
        related = [old for old in said[:place] if old.topic == new.topic]
        siblings = [old for old in said[:place] if old.topic != new.topic and old.sure]
        if related:
            yield chance.choice(related), new
        if siblings and chance.random() < (0.8 if related else 0.4):
            likeness = [len(wording & set(terms(old.claim.text))) for old in siblings]
            noisy = [shared + 1.5 * chance.random() for shared in likeness]
            yield siblings[noisy.index(max(noisy))], new


def _topic_loss(said: list[Said], model: Classifier) -> Tensor:
    """Each statement should pick those of its topic from the project, or none if it is alone."""
    vectors = functional.normalize(model.pooled([model.tokenize(s.claim.text) for s in said])[:, 0])
    alone = torch.eye(len(said), dtype=torch.bool)
    scores = (SHARPNESS * (vectors @ vectors.T - SAME_TOPIC_COSINE)).masked_fill(alone, 0)
    same = torch.tensor([[a.topic == b.topic for b in said] for a in said])
    missed = (-scores).masked_fill(~same, -1e4).logsumexp(dim=1)
    confused = scores.masked_fill(same & ~alone, -1e4).logsumexp(dim=1)
    return (missed + confused).mean() / 2


def _pair_loss(pairs: list[tuple[Said, Said]], model: Classifier) -> Tensor:
    logits = model([model.tokenize((old.claim.text, new.claim.text)) for old, new in pairs])
    right = torch.tensor([[r in possible_relations(*pair) for r in RELATIONS] for pair in pairs])
    return -logits.log_softmax(dim=1).masked_fill(~right, -1e4).logsumexp(dim=1).mean()
