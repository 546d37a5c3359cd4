"""The pair model that needs no download: one hidden layer over a shortlist's features."""

import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memlora.models.shortlist import Studied
from memlora.models.term_vectors import Meaning, TermVectors
from memlora.supersession.claims import Claim
from memlora.supersession.pair_features import Profile, profile

RARITY_BUCKETS = 1 << 15
# Rarity is kept in steps that add up exactly, whatever order a set is walked in.
RARITY_STEPS = 128
CACHED_TEXTS = 2048

Weights = Mapping[str, NDArray[Any]]


def bucket(term: str) -> int:
    return zlib.crc32(term.encode(errors="replace")) % RARITY_BUCKETS


def forward(weights: Weights, features: Sequence[Sequence[float]]) -> NDArray[np.float64]:
    """Return, for each row, the log-odds that it restates and that it replaces."""
    hidden = np.maximum(np.array(features, float) @ weights["hidden"] + weights["hidden_bias"], 0)
    odds: NDArray[np.float64] = hidden @ weights["output"] + weights["output_bias"]
    return odds


class Vocabulary:
    """What is known of words: how rare each is, and what it means."""

    def __init__(self, weights: Weights) -> None:
        self._rarity = weights["rarity"].tobytes()
        self._vectors = TermVectors(weights)
        self._cached = lru_cache(CACHED_TEXTS)(self._study)

    def study(self, claim: Claim) -> Studied:
        return Studied(claim, *self._cached(claim.text))

    def _study(self, text: str) -> tuple[Profile, Meaning]:
        found = profile(text, lambda term: self._rarity[bucket(term)] / RARITY_STEPS)
        return found, self._vectors.meaning(found.reading)
