"""What the encoder reads of a sentence. Changing anything here calls for new weights."""

import re

from memlora.extraction.features import Passage

_CODE = re.compile(r"`([^`]{1,200})`|https?://\S+|(?<!\S)[^\s/`]*+/[^\s/]*+/\S*")
_MARKUP = re.compile(r"\]\([^()]{1,300}\)|[*\[]")
_PLAIN_NAME = re.compile(r"[a-z0-9 -]{1,12}")
_CONTEXT_WORDS = 7
_SHORT_WORDS = 7


def encoder_input(passage: Passage, at: int) -> tuple[str, str]:
    """Return the sentence, and its speaker with the words that it stands under or follows."""
    sentence = passage.sentences[at]
    text = _plain(sentence.text)
    context = sentence.lead or sentence.heading
    if not context and len(text.split()) <= _SHORT_WORDS:
        context = passage.sentences[at - 1].text if at else passage.prompt[:200]
    return text, " ".join([passage.role, *_plain(context).split()[:_CONTEXT_WORDS]])


def _plain(text: str) -> str:
    # Paths and identifiers take a third of the tokens, and say nothing about the next project.
    text = text.encode(errors="replace").decode()
    return _CODE.sub(_stand_in, _MARKUP.sub("", text))


def _stand_in(code: re.Match[str]) -> str:
    if code[1] and _PLAIN_NAME.fullmatch(code[1]):
        return f"`{code[1]}"
    return "`path" if "/" in code[0] else "`name"
