"""Choose the sentence classifier that this machine can run."""

from functools import cache
from pathlib import Path

from memlora.extraction import cues
from memlora.extraction.facts import Extractor
from memlora.extraction.features import Passage
from memlora.extraction.selection import Selector
from memlora.kinds import MAX_MEMORY_CHARS
from memlora.models import blend
from memlora.models.encoder import load_encoder
from memlora.models.heads import MULTILINGUAL, heads_status
from memlora.models.lexical import LexicalClassifier
from memlora.text.split import Sentence

_lexical = cache(LexicalClassifier.load)


def load_extractor(models: Path | None) -> Extractor:
    """Return the lexical tier, with a second opinion from each sound encoder in the folder."""
    opinions = []
    if models and heads_status(models, MULTILINGUAL).state == "ready":
        from memlora.models.multilingual import MultilingualEncoder, MultilingualRater

        opinions.append(blend.multilingual(MultilingualRater(MultilingualEncoder(models))))
    if encoder := load_encoder(models, blend.DELTA):
        opinions.append(blend.english(encoder))
    return Selector(blend.BlendedClassifier(_lexical(), *opinions) if opinions else _lexical())


def guess_type(text: str) -> str:
    """Grade a statement that is known to be worth remembering."""
    sentence = Sentence(text[:MAX_MEMORY_CHARS], start=0, line=0)
    return cues.plain_type(text) or cues.graded(
        text, _lexical().rate(Passage("user", [sentence]))[0].type
    )
