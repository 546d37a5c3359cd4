"""Terms that a memory does not hold but that a question about it might."""

from functools import lru_cache

from memlora.analysis.bans import joined
from memlora.analysis.clauses import without_sentence_case
from memlora.analysis.lexicon import key, lexicon
from memlora.analysis.phrases import is_name, tokens
from memlora.text.words import terms, words


def describe(text: str) -> tuple[list[str], list[str], list[str]]:
    """Return the text's own terms, their synonyms and kinds, and the terms that are names."""
    own, related, names = terms(text), set[str](), set[str]()
    for token in tokens(without_sentence_case(text)):
        related.update(_related(token))
        if is_name(token) and (pieces := words(token)):
            names.update((joined(pieces), *(key(piece) for piece in pieces if is_name(piece))))
            own += [joined(pieces)] if len(pieces) > 1 else []
    return own, sorted(related.difference(own)), sorted(names)


@lru_cache(maxsize=20_000)
def _related(token: str) -> list[str]:
    filed = dict.fromkeys((key(token), *map(key, words(token))))
    found = (lexicon().synonyms.get(name, []) + lexicon().kinds.get(name, []) for name in filed)
    return [term for phrases in found for phrase in phrases for term in _as_typed(phrase)]


def _as_typed(phrase: str) -> list[str]:
    """Half of "rate limit" is no synonym, so a phrase is filed as a prompt's word pairs are."""
    return [key(phrase)] if phrase.isascii() else terms(phrase)
