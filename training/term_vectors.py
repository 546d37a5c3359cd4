"""Starts term vectors from the encoder's reading of each word, and tunes them on topics."""

import json
import math
import random
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from memlora.models.heads import TOKENIZER
from memlora.models.term_vectors import SPARE_ROWS, bag, spare_row
from memlora.supersession.reading import LIGHT, read
from memlora.text.lexicon import JOBS, concepts
from memlora.text.words import is_cjk, words
from training.histories import History, Said
from training.lora import Classifier

WIDTH = 96
COMMONEST_TOKENS = 16_000
EPOCHS = 2
HISTORIES_PER_BATCH = 12
SHARPNESS = 10.0
SAME_TOPIC_COSINE = 0.5


@dataclass(frozen=True)
class Start:
    terms: list[str]
    vectors: Tensor  # the spare rows, then one for each term


def starting_vectors(histories: list[History], models: Path) -> Start:
    """Cover the encoder's commonest words, the lexicon and the written data."""
    ranks = json.loads((models / TOKENIZER.name).read_bytes())["model"]["vocab"]
    texts = [said.claim.text for h in histories if h.origin != "real" for said in h.statements]
    common = [word for word in sorted(ranks, key=ranks.get)[:COMMONEST_TOKENS] if word.isalpha()]
    spellings: dict[str, str] = {}
    for word in (*common, *(word for text in texts for word in words(text)), *JOBS):
        if word.isascii() and word.isalpha() and len(word) > 1:
            spellings.setdefault("".join(concepts(word)), word)
    spellings.pop("", None)
    encoder = Classifier(models, classes=1, tuned_layers=0)
    tokens = list(map(encoder.tokenize, spellings.values()))
    with torch.no_grad():
        chunks = [encoder.pooled(tokens[at : at + 256])[:, 0] for at in range(0, len(tokens), 256)]
    encoded = functional.normalize(torch.cat(chunks))
    encoded = functional.normalize(encoded - encoded.mean(dim=0))
    unreadable = sorted({term for text in texts for term in bag(read(text))} - spellings.keys())
    noise = functional.normalize(torch.randn(SPARE_ROWS + len(unreadable), encoded.shape[1]))
    return Start([*unreadable, *spellings], torch.cat([noise, encoded]))


def topic_loss(vectors: Tensor, said: list[Said], sharpness: float = SHARPNESS) -> Tensor:
    """Each statement should pick those of its topic from the project, or none if it is alone."""
    alone = torch.eye(len(said), dtype=torch.bool)
    scores = (sharpness * (vectors @ vectors.T - SAME_TOPIC_COSINE)).masked_fill(alone, 0)
    topics = np.array([each.topic for each in said])
    same = torch.from_numpy(topics[:, None] == topics)
    missed = (-scores).masked_fill(~same, -1e4).logsumexp(dim=1)
    confused = scores.masked_fill(same & ~alone, -1e4).logsumexp(dim=1)
    return (missed + confused).mean() / 2


def with_known_topics(history: History) -> list[Said]:
    return [said for said in history.statements if said.sure or said.value]


def fit(start: Start, histories: list[History]) -> dict[str, np.ndarray]:
    torch.manual_seed(0)
    rows = {term: SPARE_ROWS + at for at, term in enumerate(start.terms)}
    groups = [said for history in histories if len(said := with_known_topics(history)) > 1]
    bags = {
        said.claim.text: [rows.get(t) or spare_row(t) for t in bag(read(said.claim.text))]
        for group in groups
        for said in group
    }
    traits = _traits(start.terms, histories)
    # Only terms that several projects use may shift: the others would be learnt by rote.
    free = (traits[:, :1] > 0).float()
    projection = nn.Parameter(torch.pca_lowrank(start.vectors[-8000:], WIDTH, niter=4)[2])
    shifts = nn.Parameter(torch.zeros(len(traits), WIDTH + 1))
    weighing = nn.Parameter(torch.tensor([-0.5, -1.0, -0.5, -0.5, 0.0, 0.0]))

    def vectors_of(used: Tensor) -> tuple[Tensor, Tensor]:
        shift = shifts[used] * free[used]
        directions = functional.normalize(start.vectors[used] @ projection) + shift[:, 1:]
        lengths = (traits[used] @ weighing + 4 * shift[:, 0]).exp()
        return functional.normalize(directions), lengths

    rates = ((projection, 3e-3), (shifts, 4e-3), (weighing, 2e-2))
    optimizer = torch.optim.AdamW([{"params": [part], "lr": rate} for part, rate in rates])
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, EPOCHS)
    for epoch in range(EPOCHS):
        random.Random(epoch).shuffle(groups)
        for at in range(0, len(groups), HISTORIES_PER_BATCH):
            batch = groups[at : at + HISTORIES_PER_BATCH]
            members = [bags[said.claim.text] for group in batch for said in group]
            used, places = torch.tensor(np.concatenate(members)).unique(return_inverse=True)
            directions, lengths = vectors_of(used)
            starts = torch.tensor(np.cumsum([0, *map(len, members[:-1])]))
            sums = functional.embedding_bag(places, directions * lengths[:, None], starts)
            topics = functional.normalize(sums).split(list(map(len, batch)))
            sum(map(topic_loss, topics, batch)).backward()
            optimizer.step()
            optimizer.zero_grad()
        schedule.step()
    directions, lengths = (part.detach() for part in vectors_of(torch.arange(len(traits))))
    scaled = 31 * directions / directions.abs().amax(dim=1, keepdim=True)
    return {
        "terms": np.frombuffer("\n".join(start.terms).encode(), np.uint8),
        "vectors": scaled.round().numpy().astype(np.int8),
        "lengths": lengths.numpy(),
    }


def _traits(terms: list[str], histories: list[History]) -> Tensor:
    """Return what a term's weight is predicted from, for terms that training seldom sees."""
    uses = {
        (term, history.project)
        for history in histories
        if history.origin != "generated"
        for said in history.statements
        for term in bag(read(said.claim.text))
    }
    projects = Counter(term for term, _ in uses)
    return torch.tensor(
        [[0.0] * 6] * SPARE_ROWS
        + [
            [
                math.log(max(projects[term] * (3 if is_cjk(term) else 1), 2) / 2) / 4,
                term in LIGHT,
                term.startswith("#"),
                is_cjk(term) and len(term) == 1,
                term in JOBS,
                len(term) < 3 and term.isascii(),
            ]
            for term in terms
        ]
    )
