"""Builds the pair judge's weights, and reports on the projects that it leaves out.

The network's inputs must be as unsure in training as in use. So it sees each project through
term vectors that were fitted without it.
"""

from pathlib import Path

import numpy as np

from memlora.models.judge import NETWORK, PairJudge
from memlora.models.pair_encoder import DELTA, PairEncoder
from memlora.models.pair_network import Vocabulary, Weights
from training import pair_network, term_vectors
from training.histories import FOLDS, History
from training.pair_data import load_histories
from training.pair_encoder import PairModel
from training.pair_measures import report
from training.pair_network import choice, shortlists

HELD_OUT = 0  # a fold
NETWORK_SHAPE = {"width": 128, "epochs": 10, "dropout": 0.35}
ENCODER_PASSES, ENCODER_RATE = 1.8, 1.5e-3


def train(data: Path, models: Path) -> None:
    histories = load_histories(data)
    shipped, unseeing = fit_lexical(histories, term_vectors.starting_vectors(histories, models))
    np.savez_compressed(NETWORK, **shipped)
    model = PairModel(models)
    model.tune([h for h in histories if h.fold != HELD_OUT], ENCODER_PASSES, ENCODER_RATE)
    model.save(DELTA)
    held_out = [history for history in histories if history.fold == HELD_OUT]
    report("default", held_out, PairJudge(unseeing))
    report("heads", held_out, PairJudge(unseeing, PairEncoder(models)))


def fit_lexical(histories: list[History], start: term_vectors.Start) -> tuple[Weights, Weights]:
    """Return the weights to ship, and weights that have not seen the held-out projects."""

    def words_of(chosen: list[History]) -> dict[str, np.ndarray]:
        return term_vectors.fit(start, chosen) | {"rarity": pair_network.rarity_table(chosen)}

    without = [words_of([h for h in histories if h.fold != fold]) for fold in range(FOLDS)]
    vocabularies = list(map(Vocabulary, without))
    choices = [
        (history.fold, choice(history, newer, found.places, found.features(found.places)))
        for history in histories
        for newer, found in shortlists(history, vocabularies[history.fold]).items()
        if found.places
    ]
    seen = [each for fold, each in choices if fold != HELD_OUT]
    return (
        words_of(histories) | pair_network.fit([each for _, each in choices], **NETWORK_SHAPE),
        without[HELD_OUT] | pair_network.fit(seen, **NETWORK_SHAPE),
    )
