"""A small vector for each common term, tuned so that statements on one topic lie close."""

import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from memlora.supersession.reading import Reading

# Rows of noise that unknown terms share out, so that each still matches itself.
SPARE_ROWS = 2048

Floats = NDArray[np.float32]


class Meaning(NamedTuple):
    topic: Floats  # a unit vector
    terms: list[str]
    directions: Floats  # a unit vector for each term
    shares: Floats  # how much of the statement each term carries


def bag(reading: Reading) -> list[str]:
    """Return the terms, with single ideographs and the kinds of quantity as terms of their own."""
    ideographs = {root for root in reading.roots if root >= "\u4e00"}
    units = {f"#{value.dimension}" for value in reading.values}
    return sorted(reading.terms | ideographs | units) or ["#"]


def spare_row(term: str) -> int:
    return zlib.crc32(term.encode(errors="replace")) % SPARE_ROWS


class TermVectors:
    def __init__(self, weights: Mapping[str, NDArray[Any]]) -> None:
        known = weights["terms"].tobytes().decode().split("\n")
        self._rows = dict(zip(known, range(SPARE_ROWS, SPARE_ROWS + len(known)), strict=True))
        self._vectors, self._lengths = weights["vectors"], weights["lengths"]

    def meaning(self, reading: Reading) -> Meaning:
        terms = bag(reading)
        rows = [self._rows.get(term) or spare_row(term) for term in terms]
        directions = self._vectors.take(rows, axis=0).astype(np.float32)
        directions /= np.sqrt(np.einsum("ij,ij->i", directions, directions))[:, None]
        lengths = self._lengths.take(rows)
        topic = lengths @ directions
        return Meaning(topic / np.sqrt(topic @ topic), terms, directions, lengths / lengths.sum())


def alignment(old: Meaning, new: Meaning) -> list[float]:
    """Return how well each one's terms find a like term in the other: all, and those not shared."""
    likeness = old.directions @ new.directions.T
    found = []
    for shares, best in ((old.shares, likeness.max(axis=1)), (new.shares, likeness.max(axis=0))):
        matches = list(zip(shares.tolist(), best.tolist(), strict=True))
        own = [(share, match) for share, match in matches if match < 0.99]
        own_share = sum([share for share, _ in own])
        found += [
            1 - own_share,
            sum([share * match for share, match in own]) / own_share if own else 1,
            max([match for _, match in own], default=1),
            # Its weightiest term that has no counterpart, which is what tells siblings apart.
            max([share * (1 - match) for share, match in own], default=0),
            max(matches)[1],
        ]
    return found
