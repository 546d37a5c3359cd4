"""The few older statements that a new one may bear on, each with its row of features."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from memlora.models.term_vectors import Meaning, alignment
from memlora.supersession.claims import Claim
from memlora.supersession.pair_features import Profile, pair_features
from memlora.supersession.reading import Reading

BY_TOPIC = 6
MIN_COSINE = 0.15
# "Back to 30" and "Done, it is 30 now" name no topic, and a long reason blurs one.
BY_OTHER_SIGNS = 2
_FAR = 99


class Studied(NamedTuple):
    claim: Claim
    profile: Profile
    meaning: Meaning


class Shortlist:
    """`places` index `olders`, which must be oldest first."""

    def __init__(self, newer: Studied, olders: Sequence[Studied]) -> None:
        self.newer, self.olders = newer, olders
        topics = np.array([older.meaning.topic for older in olders])
        # Rounding hides the last bits, which vary with the batch and the processor.
        self._cosines: list[float] = (topics @ newer.meaning.topic).round(3).tolist()
        self._gaps = _gaps(newer.claim, [older.claim for older in olders])
        self._ranked = ranking(self._cosines)
        reading = newer.profile.reading
        values = reading.values | reading.former_values
        alike = [at for at in self._ranked[:BY_TOPIC] if self._cosines[at] > MIN_COSINE]
        valued = [at for at in self._ranked if values & olders[at].profile.reading.values]
        answered = [at for at in self._ranked if self._gaps[at] == 1]
        flipped = [at for at in self._ranked if _flips(olders[at].profile.reading, reading)]
        others = (places[:BY_OTHER_SIGNS] for places in (valued, answered, flipped))
        self.places = sorted(set(alike).union(*others))

    def features(self, places: Iterable[int]) -> list[list[float]]:
        return list(map(self._row, places))

    def _row(self, place: int) -> list[float]:
        old, new, gap = self.olders[place], self.newer, self._gaps[place]
        return [
            *pair_features(old.claim, new.claim, old.profile, new.profile),
            *alignment(old.meaning, new.meaning),
            *_standing(place, self._cosines, self._ranked),
            *(gap < _FAR, gap == 0, gap == 1, gap == 2),
        ]


def ranking(cosines: Sequence[float]) -> list[int]:
    """Return the places from the closest down, and among equals the latest first."""
    return sorted(range(len(cosines)), key=cosines.__getitem__)[::-1]


def _standing(place: int, cosines: Sequence[float], ranked: Sequence[int]) -> list[float]:
    """How close one statement is, beside the others."""
    others = [cosines[at] for at in ranked[:4] if at != place]
    best, _, third = (max(cosine, MIN_COSINE) for cosine in [*others, 0, 0, 0][:3])
    return [cosines[place], min(cosines[place] - best, 0), best, third, cosines[place] >= best]


def _flips(old: Reading, new: Reading) -> bool:
    """Whether one turns away from something that the other stands for."""
    return not (old.rejected.isdisjoint(new.asserted) and new.rejected.isdisjoint(old.asserted))


def _gaps(newer: Claim, olders: Sequence[Claim]) -> list[int]:
    """Return how far back each lies in the session, counted in messages that stated something."""
    steps = {newer.source: 0}
    return [
        steps.setdefault(older.source, len(steps))
        if newer.session and older.session == newer.session
        else _FAR
        for older in reversed(olders)
    ][::-1]
