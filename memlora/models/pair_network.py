"""The lexical pair model: one hidden layer over `pair_features`."""

import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memlora.extraction.pair_features import profile

RARITY_BUCKETS = 1 << 15
# Rarity is kept in steps that add up exactly, whatever order a set is walked in.
RARITY_STEPS = 128


def bucket(term: str) -> int:
    return zlib.crc32(term.encode()) % RARITY_BUCKETS


class PairNetwork:
    def __init__(self, weights: Mapping[str, NDArray[Any]]) -> None:
        self._weights = weights
        rarity = weights["rarity"].tobytes()
        self.profile = lru_cache(maxsize=4096)(
            lambda text: profile(text, lambda term: rarity[bucket(term)] / RARITY_STEPS)
        )

    def odds(self, features: Sequence[Sequence[float]]) -> NDArray[np.float64]:
        """Return, for each row, the log-odds that it restates and that it replaces."""
        weights = self._weights
        hidden = np.maximum(
            np.array(features, float) @ weights["hidden"] + weights["hidden_bias"], 0
        )
        odds: NDArray[np.float64] = hidden @ weights["output"] + weights["output_bias"]
        return odds
