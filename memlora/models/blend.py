"""The encoder tier: a second opinion on the sentences that the lexical tier finds plausible."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from memlora.extraction.clauses import Joint
from memlora.extraction.encoder_input import encoder_input
from memlora.extraction.features import Passage
from memlora.extraction.rating import Rating
from memlora.models import lexical
from memlora.models.encoder import Encoder, Floats
from memlora.models.lexical import LexicalClassifier, Thresholds
from memlora.text.rarity import is_foreign, is_readable

DELTA = Path(__file__).with_name("weights") / "sentence_encoder.npz"
# Chosen on projects left out of the first round of training.
THRESHOLDS = {
    "user": Thresholds(at_work=-0.25, plain=0, offer=0, candidate=-4.0, brief=1.2),
    "assistant": Thresholds(at_work=0.4, plain=-0.5, offer=-0.8, candidate=-3.2),
}
ENCODER_SHARE, MULTILINGUAL_SHARE = 0.5, 0.4
# An encoder is a hundred times slower, and seldom lifts a sentence from further down than this.
PLAUSIBLE = -1.5
PROMISING = 0.7
# Bounds the time that a pasted document takes.
MAX_ENCODED = {"user": 40, "assistant": 6}


class Opinion(NamedTuple):
    """An encoder, as the blend uses it. `scores` rates the sentences at some places."""

    reads: Callable[[str], bool]
    scores: Callable[[Passage, Sequence[int]], Floats]
    share: float
    thresholds: dict[str, Thresholds]


def english(encoder: Encoder) -> Opinion:
    def scores(passage: Passage, places: Sequence[int]) -> Floats:
        return encoder.logits([encoder_input(passage, at) for at in places])

    return Opinion(is_readable, scores, ENCODER_SHARE, THRESHOLDS)


def multilingual(rate: Callable[[str, Sequence[str]], Floats]) -> Opinion:
    def scores(passage: Passage, places: Sequence[int]) -> Floats:
        return rate(passage.role, [encoder_input(passage, at)[0] for at in places])

    return Opinion(is_foreign, scores, MULTILINGUAL_SHARE, lexical.THRESHOLDS)


class BlendedClassifier:
    """Each sentence goes to the first of the `opinions` that reads it."""

    def __init__(self, first: LexicalClassifier, *opinions: Opinion) -> None:
        self._first, self._opinions = first, opinions

    def is_cut(self, joint: Joint) -> bool:
        return self._first.is_cut(joint)

    def rate(self, passage: Passage, accepted: bool = False) -> list[Rating]:
        odds, plainness = self._first.scores(passage)
        ratings = lexical.ratings(passage, odds, plainness, lexical.THRESHOLDS)
        hopes = [
            max(r.keep, r.offer if accepted else r.keep, r.promise - PROMISING + PLAUSIBLE)
            for r in ratings
        ]
        best = np.argsort(np.negative(hopes), kind="stable")[: MAX_ENCODED[passage.role]]
        waiting = [at for at in best.tolist() if hopes[at] > PLAUSIBLE]
        for opinion in self._opinions:
            if chosen := [at for at in waiting if opinion.reads(passage.sentences[at].text)]:
                # Rounding hides the last bits, which vary with the processor.
                second = opinion.scores(passage, chosen).round(3)
                blend = opinion.share * second + (1 - opinion.share) * odds[chosen]
                revised = lexical.ratings(passage, blend, plainness, opinion.thresholds)
                for at, rating in zip(chosen, revised, strict=True):
                    ratings[at] = rating
                    waiting.remove(at)
        return ratings
