"""Decides how a newer statement bears on older ones."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from memlora.extraction.facts import Claim, Judge
from memlora.extraction.pair_features import pair_features
from memlora.extraction.verdicts import Odds, Thresholds, certain_odds, contest, within_reason
from memlora.models.pair_network import PairNetwork

WEIGHTS = Path(__file__).parent / "weights"
NETWORK = "pairs.npz"
LIMITS = Thresholds(
    restates=0.0, replaces=-0.1, conflicts=-0.8, behind_replacement=0.8, behind_restatement=3.0
)
# Below this no threshold is within reach, so the pair needs no closer look.
_HOPELESS = -3.0

Pair = tuple[Claim, Claim]  # the older, then the newer


class Refiner(Protocol):
    def refine(self, pairs: Sequence[Pair], odds: NDArray[np.float64]) -> NDArray[np.float64]: ...


class PairJudge:
    def __init__(self, network: PairNetwork, refiner: Refiner | None = None) -> None:
        self._network = network
        self._refiner = refiner

    def relate(self, claim: Claim, others: Sequence[Claim]) -> list[str]:
        odds = self.weigh([(claim, o) if claim.at < o.at else (o, claim) for o in others])
        earlier = [each for other, each in zip(others, odds, strict=True) if other.at <= claim.at]
        on_earlier = iter(contest(earlier, LIMITS))
        return [
            next(on_earlier) if other.at <= claim.at else contest([each], LIMITS)[0]
            for other, each in zip(others, odds, strict=True)
        ]

    def weigh(self, pairs: Sequence[Pair]) -> list[Odds]:
        profile = self._network.profile
        cases = [(older, newer, profile(older.text), profile(newer.text)) for older, newer in pairs]
        found = {at: odds for at, case in enumerate(cases) if (odds := certain_odds(*case))}
        if unsure := [at for at in range(len(cases)) if at not in found]:
            scores = self._network.odds([pair_features(*cases[at]) for at in unsure])
            if self._refiner:
                scores = self._refiner.refine([pairs[at] for at in unsure], scores)
            # Rounding hides the last bits, which vary with the batch and the processor.
            for at, row in zip(unsure, scores.round(3).tolist(), strict=True):
                odds = Odds(*row)
                found[at] = within_reason(odds, *cases[at]) if max(odds) > _HOPELESS else odds
        return [found[at] for at in range(len(cases))]


def load_judge(models: Path | None) -> Judge:
    return PairJudge(PairNetwork(dict(np.load(WEIGHTS / NETWORK))))
