"""Terms that a memory does not hold but that a question about it might, from `synonyms.txt`."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

from memlora.text.rarity import rarity
from memlora.text.words import STOP_WORDS, stem, terms, words

_TOKEN = re.compile(r"\w+(?:[.:/-]\w+)*[+#]*", re.ASCII)


def describe(text: str, topics: Sequence[str] = ()) -> tuple[list[str], list[str], list[str]]:
    """Return a text's own terms, its synonyms and kinds, and the terms that are names."""
    own, names, said = terms(text), set[str](), words(text)
    for token in _TOKEN.finditer(text):
        pieces = words(token[0])
        if len(pieces) > 1:
            own.append(_joined(pieces))
            names.add(own[-1])
        elif token[0].isalpha() and pieces[0] not in STOP_WORDS:
            is_capitalised = token[0][0].isupper() and text[: token.start()].rstrip()[-1:].isalpha()
            if is_capitalised or rarity(stem(pieces[0])) == 1:
                names.add(stem(pieces[0]))
    table = _synonyms()
    keys = [*own, *map(_joined, pairwise(said))]
    keys += [] if text.isascii() else [key for key in table if not key.isascii() and key in text]
    related = {term for key in keys for term in table.get(key, ())} | set(terms(" ".join(topics)))
    return own, sorted(related.difference(own)), sorted(names)


def _joined(pieces: Sequence[str]) -> str:
    """Half of "rate limit" is no synonym, so a phrase is filed as a prompt's word pairs are."""
    return "".join(pieces[:-1]) + stem(pieces[-1])


@cache
def _synonyms() -> dict[str, set[str]]:
    table: dict[str, set[str]] = {}
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            left, _, right = line.partition(": ")
            keys = {
                each: _joined(words(each)) if each.isascii() else each
                for each in line.replace(": ", ", ").split(", ")
            }
            typed = {
                term
                for each in left.split(", ")
                for term in ([keys[each]] if each.isascii() else terms(each))
            }
            for phrase in (right or left).split(", "):
                table.setdefault(keys[phrase], set()).update(typed)
    return table
