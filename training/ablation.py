"""Prints what each hand-written rule earns, on projects left out of training. Writes nothing."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from unittest import mock

from memlora.extraction import acceptance, cues, selection
from memlora.extraction.rating import Classifier
from training.lives import FOLDS, Life, load_lives
from training.sentences import prepared
from training.validation import validate

# Each hand-written rule, and what takes it out.
RULES = {
    "plain rules": (cues, "plain_type", lambda text: None),
    "questions": (cues, "asks", lambda text: False),
    "giving up": (cues, "gives_up", lambda text: False),
    "pasted prose": (selection, "foreign_spans", lambda text: []),
    "relayed pages": (selection, "relays", lambda *texts: False),
    "acceptance": (acceptance, "accepted", lambda *given: []),
}


def ablate(without: Mapping[int, Classifier], lives: Sequence[Life]) -> None:
    for name, (module, function, stand_in) in RULES.items():
        with mock.patch.object(module, function, stand_in):
            print(f"Without {name}:", validate(without, lives), flush=True)


def train(data: Path, models: Path) -> None:
    lives = load_lives(data)
    trainer = prepared(lives)[1]
    without = {fold: trainer.fit(without=fold) for fold in range(FOLDS)}
    print("With every rule:", validate(without, lives))
    ablate(without, lives)
