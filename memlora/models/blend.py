"""The encoder tier: a fine-tuned MiniLM gives a second opinion on the lexical tier's candidates."""

from pathlib import Path

import numpy as np

from memlora.extraction.clauses import Joint
from memlora.extraction.encoder_input import encoder_input, is_readable
from memlora.extraction.features import Passage
from memlora.extraction.rating import Rating
from memlora.models import lexical
from memlora.models.encoder import Encoder
from memlora.models.lexical import KEEP, OFFER, LexicalClassifier, Shifts

DELTA = Path(__file__).with_name("weights") / "sentence_encoder.npz"

# Chosen on projects left out of the first round of training, less what the second round adds.
ENCODER_SHARE = np.array([0.5, 0.5, 0.8, 0.8, 0.8, 0.8])  # of each column
SHIFTS = {
    "user": Shifts(working=(-0.55, 0, 0, 0.5, 1.2, 0.7), plain=(1.0, 0, 0, 0, 0, 0)),
    "assistant": Shifts(working=(-0.75, 0.3, 0, 0.5, 1.2, 0.7), plain=(1.3, 0.8, 0, 0, 0, 0)),
}
# The encoder is a hundred times slower, and seldom lifts a sentence from further down than this.
PLAUSIBLE = -1.5
# Bounds the time that a pasted document takes.
MAX_ENCODED = {"user": 200, "assistant": 8}


class BlendedClassifier:
    def __init__(self, first: LexicalClassifier, encoder: Encoder) -> None:
        self._first = first
        self._encoder = encoder

    def is_cut(self, joint: Joint) -> bool:
        return self._first.is_cut(joint)

    def rate(self, passage: Passage, accepted: bool = False) -> list[Rating]:
        odds, plainness = self._first.scores(passage)
        scores = odds + lexical.SHIFTS[passage.role].of(passage, plainness)
        promise = scores[:, [KEEP, OFFER] if accepted else [KEEP]].max(axis=1)
        plausible = [
            at
            for at in np.argsort(-promise, kind="stable").tolist()
            if promise[at] > PLAUSIBLE and is_readable(passage.sentences[at].text)
        ]
        if chosen := plausible[: MAX_ENCODED[passage.role]]:
            second = self._encoder.logits([encoder_input(passage, at) for at in chosen])
            # Rounding hides the last bits, which vary with the processor.
            blend = ENCODER_SHARE * second.round(3) + (1 - ENCODER_SHARE) * odds[chosen]
            scores[chosen] = blend + SHIFTS[passage.role].of(passage, plainness)[chosen]
        return lexical.ratings(scores)
