"""Terms that a memory does not hold but that a question about it might."""

from memlora.analysis.bans import joined
from memlora.analysis.clauses import without_sentence_case
from memlora.analysis.lexicon import key, lexicon
from memlora.analysis.phrases import is_name, tokens
from memlora.words import terms, words


def describe(text: str) -> tuple[list[str], list[str], list[str]]:
    """Return the text's own terms, their synonyms and kinds, and the terms that are names."""
    own, related, names = terms(text), [], []
    for token in tokens(without_sentence_case(text)):
        pieces = words(token)
        for filed in dict.fromkeys((key(token), *map(key, pieces))):
            phrases = lexicon().synonyms.get(filed, []) + lexicon().kinds.get(filed, [])
            related += [term for phrase in phrases for term in _as_typed(phrase)]
        if pieces and is_name(token):
            whole = joined(pieces)
            names += [whole, *(key(piece) for piece in pieces if is_name(piece))]
            own += [whole] if len(pieces) > 1 else []
    return own, sorted(set(related) - set(own)), sorted(set(names))


def _as_typed(phrase: str) -> list[str]:
    """Half of "rate limit" is no synonym, so a phrase is filed as a prompt's word pairs are."""
    return [key(phrase)] if phrase.isascii() else terms(phrase)
