"""Rebuilds the sentence classifiers, and prints their scores on projects left out of training."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from memlora.models import blend
from memlora.models.encoder import Encoder
from memlora.models.lexical import WEIGHTS, LexicalClassifier, promise
from training import sentence_encoder, sentence_lexical, sentence_multilingual
from training.lives import FOLDS, Life, load_lives
from training.sentence_data import Example, examples, load_conversations
from training.validation import validate


def train(data: Path, models: Path) -> None:
    lives = load_lives(data)
    rows, trainer = prepared(lives)
    sentence_lexical.save(trainer.fit(), WEIGHTS)
    without = {fold: trainer.fit(without=fold) for fold in range(FOLDS)}
    print("Lexical:", validate(without, lives), flush=True)

    drawn = sentence_encoder.chances(rows, unseen_odds(without, rows))
    model, dice = sentence_encoder.untrained(models), np.random.default_rng(0)
    sentence_encoder.first_round(model, rows, drawn, dice)
    fold = sentence_encoder.LEFT_OUT
    first = Path(tempfile.gettempdir(), "first_round.npz")
    model.export(first)
    blended = blend.BlendedClassifier(
        without[fold], blend.english(Encoder(models, dict(np.load(first))))
    )
    print(f"With the encoder, in {first}:", validate({fold: blended}, lives), flush=True)
    sentence_encoder.second_round(model, rows, drawn, dice)
    model.export(blend.DELTA)

    sentence_multilingual.train(models, rows, drawn, without, lives)


def prepared(lives: Sequence[Life]) -> tuple[list[Example], sentence_lexical.Trainer]:
    conversations = load_conversations(lives)
    joint = sentence_lexical.joint_table(conversations)
    rows = list(examples(conversations, LexicalClassifier({"joint": joint}).is_cut))
    return rows, sentence_lexical.Trainer(joint, rows)


def unseen_odds(without: Mapping[int, LexicalClassifier], rows: Sequence[Example]) -> np.ndarray:
    """Score each sentence with the lexical model that was not trained on its project."""
    firsts = [row for row in rows if row.at == 0]
    scores = [without[row.conversation.fold].scores(row.passage)[0] for row in firsts]
    return promise(np.concatenate(scores))
