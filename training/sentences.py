"""Rebuilds both sentence classifiers, and prints their scores on projects left out of training."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from memlora.extraction.rating import Classifier
from memlora.extraction.selection import Selector
from memlora.models.blend import DELTA, BlendedClassifier
from memlora.models.encoder import Encoder
from memlora.models.lexical import KEEP, WEIGHTS, LexicalClassifier
from training import sentence_encoder, sentence_lexical
from training.sentence_data import FOLDS, Conversation, Example, examples, load_conversations
from training.sentence_measure import Tally, extracted


def train(data: Path, models: Path) -> None:
    conversations = load_conversations(data)
    lexical = sentence_lexical.train(conversations)
    sentence_lexical.save(lexical, WEIGHTS)
    without = {
        fold: sentence_lexical.train([each for each in conversations if each.fold != fold])
        for fold in range(FOLDS)
    }
    print("Lexical sentence classifier:", validate(without, conversations))

    rows = list(examples(conversations, lexical.is_cut))
    odds, chance = unseen_odds(without, rows), np.random.default_rng(0)
    model = sentence_encoder.untrained(models)
    sentence_encoder.first_round(model, rows, odds, chance)
    model.export(DELTA)
    fold = sentence_encoder.LEFT_OUT
    blend = BlendedClassifier(without[fold], Encoder(models, dict(np.load(DELTA))))
    print("With the encoder:", validate({fold: blend}, conversations))
    sentence_encoder.second_round(model, rows, odds, chance)
    model.export(DELTA)


def unseen_odds(without: Mapping[int, LexicalClassifier], rows: Sequence[Example]) -> np.ndarray:
    """Score each sentence with the lexical model that was not trained on its project."""
    firsts = [row for row in rows if row.at == 0]
    scores = [without[row.conversation.fold].scores(row.passage)[0] for row in firsts]
    return np.concatenate(scores)[:, KEEP]


def validate(
    without: Mapping[int, Classifier], conversations: Sequence[Conversation]
) -> dict[str, float]:
    tally = Tally()
    for conversation in conversations:
        if conversation.real and conversation.fold in without:
            selector = Selector(without[conversation.fold])
            tally.add(list(extracted(selector, conversation.messages)), conversation.answers)
    return tally.figures()
