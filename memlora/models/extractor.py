"""Choose the sentence classifier that this machine can run."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from memlora import kinds
from memlora.conversation import Message
from memlora.extraction import cues
from memlora.extraction.facts import Extractor, Fact
from memlora.extraction.features import hashed, passage


class LexicalExtractor:
    def __init__(self) -> None:
        self._weights = np.load(Path(__file__).with_name("weights") / "sentences.npz")["keep"]

    def extract(self, message: Message, history: Sequence[Message]) -> list[Fact]:
        facts = []
        for sentence in passage(message, history).sentences:
            text = sentence.text
            if cues.is_question(text) or (message.role != "user" and cues.cites_memory(text)):
                continue
            plain = cues.plain_type(text) if message.role == "user" else None
            features = hashed(sentence)
            if plain or self._weights[features].sum() / len(features) ** 0.5 > 1:
                facts.append(Fact(guess_type(text), text, message.id, text, message.role))
        return facts


def load_extractor(models: Path | None) -> Extractor:
    return LexicalExtractor()


def guess_type(text: str) -> str:
    return cues.plain_type(text) or kinds.DECISION
