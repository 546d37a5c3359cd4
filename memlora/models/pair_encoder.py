"""With the heads: the encoder's opinion of a shortlist, blended with the lexical model's."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from memlora.models.encoder import DIMENSIONS, Encoder, Floats
from memlora.models.pair_network import Weights, forward
from memlora.models.shortlist import Shortlist, ranking, standing
from memlora.words import is_cjk

MAX_TOKENS = 80
BY_TOPIC = 3
MIN_COSINE = 0.25
# Reading two texts together is the costly step, so only the likeliest few pairs get it.
MAX_CROSSED = 3
WORTH_CROSSING = -3.0
CACHED_TEXTS = 8192
_MAX_CHARS = 180

Scores = NDArray[np.float64]


def is_readable(text: str) -> bool:
    """The encoder knows too little Chinese and Japanese to be asked."""
    return not is_cjk(max(text, default=""))


def trimmed(text: str) -> str:
    return text.replace("`", "").replace("**", "")[:_MAX_CHARS].rstrip(".!")


class PairEncoder:
    def __init__(self, encoder: Encoder, weights: Weights) -> None:
        self._encoder, self.weights = encoder, weights
        self.topic = lru_cache(CACHED_TEXTS)(self._topic)

    def _topic(self, text: str) -> Floats:
        if not is_readable(text):
            return np.zeros(DIMENSIONS, np.float32)
        vector: Floats = self._encoder.embed([trimmed(text)])[0]
        return vector

    def apart(self, older: str, newer: str) -> Scores:
        return self._head("apart", self.topic(older), self.topic(newer))

    def crossed(self, older: str, newer: str) -> Scores:
        halves = self._encoder.pooled([(trimmed(older), trimmed(newer))]).reshape(2, DIMENSIONS)
        return self._head("crossed", *(halves / np.linalg.norm(halves, axis=1, keepdims=True)))

    def _head(self, name: str, old: Floats, new: Floats) -> Scores:
        inputs = np.concatenate([old, new, old * new, abs(old - new)])
        odds: Scores = inputs @ self.weights[name] + self.weights[f"{name}_bias"]
        return odds


class SecondOpinion:
    """The encoder's view of one statement. `places` are those that it would add to the list."""

    def __init__(self, encoder: PairEncoder, shortlist: Shortlist) -> None:
        self._encoder = encoder
        self._newer = shortlist.newer.claim.text
        self._olders = [older.claim.text for older in shortlist.olders]
        topics = np.array(list(map(encoder.topic, self._olders)))
        self._cosines: list[float] = (topics @ encoder.topic(self._newer)).round(3).tolist()
        self._ranked = ranking(self._cosines)
        self.places = [at for at in self._ranked[:BY_TOPIC] if self._cosines[at] > MIN_COSINE]

    def features(self, places: Sequence[int], lexical: Scores) -> list[list[float]]:
        apart = [self._encoder.apart(self._olders[at], self._newer) for at in places]
        promise = ((lexical + apart) / 2).max(axis=1).round(3).tolist()
        likeliest = [row for row in ranking(promise)[:MAX_CROSSED] if promise[row] > WORTH_CROSSING]
        return [
            [
                *lexical[row],
                *apart[row],
                *(self._crossed(place) if row in likeliest else apart[row]),
                row in likeliest,
                promise[row] - max(promise),
                *standing(place, self._cosines, self._ranked),
            ]
            for row, place in enumerate(places)
        ]

    def refine(self, places: Sequence[int], lexical: Scores) -> Scores:
        blended = forward(self._encoder.weights, self.features(places, lexical))
        readable = [[is_readable(self._olders[at])] for at in places]
        return np.where(readable, blended, lexical)

    def _crossed(self, place: int) -> Scores:
        return self._encoder.crossed(self._olders[place], self._newer)
