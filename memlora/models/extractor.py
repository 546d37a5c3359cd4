"""Choose the sentence classifier that this machine can run."""

from functools import cache
from pathlib import Path

from memlora.extraction import cues
from memlora.extraction.facts import Extractor
from memlora.extraction.features import Passage
from memlora.extraction.selection import Selector
from memlora.kinds import MAX_MEMORY_CHARS
from memlora.models.blend import DELTA, BlendedClassifier
from memlora.models.encoder import load_encoder
from memlora.models.lexical import LexicalClassifier
from memlora.text.split import Sentence

_lexical = cache(LexicalClassifier.load)


def load_extractor(models: Path | None) -> Extractor:
    """Return the encoder tier if the folder holds sound heads, else the lexical tier."""
    encoder = load_encoder(models, DELTA)
    return Selector(BlendedClassifier(_lexical(), encoder) if encoder else _lexical())


def guess_type(text: str) -> str:
    """Grade a statement that is known to be worth remembering."""
    sentence = Sentence(text[:MAX_MEMORY_CHARS], start=0, line=0)
    return cues.plain_type(text) or _lexical().rate(Passage("user", [sentence]))[0].type
