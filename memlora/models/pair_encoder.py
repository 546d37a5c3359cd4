"""With the heads: the encoder's opinion of the likeliest pairs, added to the lexical model's."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memlora.models.encoder import DIMENSIONS, Encoder, Floats, load_encoder
from memlora.models.shortlist import ranking
from memlora.text.rarity import is_readable

DELTA = Path(__file__).with_name("weights") / "pair_encoder.npz"
MAX_TOKENS = 80
# The encoder is the costly step, and it does not overturn lexical odds below these.
WORTH_ASKING = -3.5
MAX_PAIRS = 3
# The shares of the lexical odds, of the texts read apart, and of the two read together.
LEXICAL, APART, CROSSED = 0.7, 0.2, 0.35
BIAS = np.array([0.4, 0.3])
CACHED_TEXTS = 2048
_MAX_CHARS = 180

Scores = NDArray[np.float64]


def trimmed(text: str) -> str:
    return text.replace("`", "").replace("**", "")[:_MAX_CHARS].rstrip(".!")


class PairEncoder:
    def __init__(self, models: Path) -> None:
        self._models = models
        self._topic = lru_cache(CACHED_TEXTS)(_topic)

    @cached_property
    def _encoder(self) -> Encoder | None:
        """Loaded for the first close pair, which many a `remember` never has."""
        return load_encoder(self._models, DELTA, lean=True)

    def refine(self, olders: Sequence[str], newer: str, lexical: Scores) -> Scores:
        promise = lexical.max(axis=1).round(3).tolist()
        refined = lexical.copy()
        for rank, row in enumerate(ranking(promise)):
            texts = trimmed(olders[row]), trimmed(newer)
            if promise[row] < WORTH_ASKING or not all(map(is_readable, texts)):
                continue
            if (encoder := self._encoder) is None:
                break
            apart = _odds(encoder, "apart", *(self._topic(encoder, text) for text in texts))
            crossed = _crossed(encoder, texts) if rank < MAX_PAIRS else apart
            refined[row] = LEXICAL * lexical[row] + APART * apart + CROSSED * crossed + BIAS
        return refined


def _topic(encoder: Encoder, text: str) -> Floats:
    vector: Floats = encoder.embed([text])[0]
    return vector


def _crossed(encoder: Encoder, texts: tuple[str, str]) -> Scores:
    halves = encoder.pooled([texts]).reshape(2, DIMENSIONS)
    return _odds(encoder, "crossed", *(halves / np.linalg.norm(halves, axis=1, keepdims=True)))


def _odds(encoder: Encoder, head: str, old: Floats, new: Floats) -> Scores:
    inputs = np.concatenate([old, new, old * new, abs(old - new)])
    odds: Scores = inputs @ encoder.extras[head] + encoder.extras[f"{head}_bias"]
    return odds
