"""Decides how a newer statement bears on older ones."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from memlora import kinds
from memlora.models.pair_encoder import PairEncoder
from memlora.models.pair_network import Vocabulary, Weights, forward
from memlora.models.shortlist import Shortlist, Studied
from memlora.supersession.claims import Claim, Judge
from memlora.supersession.pair_features import Profile
from memlora.supersession.verdicts import (
    Odds,
    Thresholds,
    certain_odds,
    contest,
    show_a_difference,
    with_twins,
    within_reason,
)

NETWORK = Path(__file__).with_name("weights") / "pairs.npz"
LIMITS = Thresholds(
    restates=0.3, replaces=0.3, conflicts=-0.8, behind_replacement=1.5, behind_restatement=5.0
)
# Below this no threshold is within reach, so the pair needs no closer look.
_HOPELESS = -3.0


class PairJudge:
    def __init__(self, weights: Weights, encoder: PairEncoder | None = None) -> None:
        self._weights, self._encoder = weights, encoder
        self._study = Vocabulary(weights).study

    def relate(self, claim: Claim, others: Sequence[Claim]) -> list[str]:
        subject, studied = self._study(claim), list(map(self._study, others))
        in_order = sorted(range(len(others)), key=lambda at: others[at].at)
        earlier = [at for at in in_order if others[at].at <= claim.at]
        later = in_order[len(earlier) :]
        on_earlier = self._verdicts(subject, [studied[at] for at in earlier])
        on_later = self._verdicts_of_later(subject, [studied[at] for at in later])
        found = {earlier[place]: verdict for place, verdict in on_earlier.items()}
        found |= {later[place]: verdict for place, verdict in on_later.items()}
        return [found.get(at, kinds.UNRELATED) for at in range(len(others))]

    def _verdicts_of_later(self, older: Studied, newers: Sequence[Studied]) -> dict[int, str]:
        if not newers:
            return {}
        shortlist = Shortlist(older, newers)
        places = {at for at, newer in enumerate(newers) if newer.claim.type == kinds.RETRACTION}
        places.update(shortlist.places)
        return {at: self._verdicts(newers[at], [older]).get(0, kinds.UNRELATED) for at in places}

    def _verdicts(self, newer: Studied, olders: Sequence[Studied]) -> dict[int, str]:
        odds = self._weigh(Shortlist(newer, olders)) if olders else {}
        if len(odds) > 1:
            odds = with_twins(odds, [older.profile.reading for older in olders])
        return {
            at: verdict
            for at, verdict in zip(odds, contest(list(odds.values()), LIMITS), strict=True)
            if verdict != kinds.CONFLICTS
            or show_a_difference(olders[at].profile.reading, newer.profile.reading)
        }

    def _weigh(self, shortlist: Shortlist) -> dict[int, Odds]:
        new = shortlist.newer

        def case(place: int) -> tuple[Claim, Claim, Profile, Profile]:
            old = shortlist.olders[place]
            return old.claim, new.claim, old.profile, new.profile

        # "Forget Redis" is meant for every statement of it, however many there are.
        is_retraction = new.claim.type == kinds.RETRACTION
        places = range(len(shortlist.olders)) if is_retraction else shortlist.places
        found = {at: odds for at in places if (odds := certain_odds(*case(at)))}
        if unsure := [at for at in shortlist.places if at not in found]:
            scores = forward(self._weights, shortlist.features(unsure))
            if self._encoder:
                texts = [shortlist.olders[at].claim.text for at in unsure]
                scores = self._encoder.refine(texts, new.claim.text, scores)
            # Rounding hides the last bits, which vary with the batch and the processor.
            for at, row in zip(unsure, scores.round(3).tolist(), strict=True):
                if max(row) > _HOPELESS:
                    found[at] = within_reason(Odds(*row), *case(at))
        return found


def load_judge(models: Path | None) -> Judge:
    """Return the judge, which asks the encoder too if `models` holds it intact."""
    return PairJudge(dict(np.load(NETWORK)), PairEncoder(models) if models else None)
