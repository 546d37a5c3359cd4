"""General programming knowledge, read from the text files beside this one."""

import os
from collections.abc import Iterator
from functools import cache, lru_cache

from memlora.analysis.bans import LONGEST_TERM, joined
from memlora.text.rarity import rarity
from memlora.text.words import STOP_WORDS, is_cjk, stem, words

_PREFIXES = ("non", "over", "pre", "re", "sub", "un", "under")
_SUFFIXES = ("abl", "ation", "er", "ity", "iz", "ly", "ment", "ness")


@lru_cache(maxsize=20_000)
def key(phrase: str) -> str:
    """Return what a word or phrase is filed under, whatever its case, spacing and ending."""
    if not phrase.isascii():
        return phrase.lower()
    pieces = words(phrase)
    return joined(pieces) if pieces else ""


@lru_cache(maxsize=20_000)
def sign(phrase: str) -> str:
    """Return how a phrase shows among `code_terms`: terms that must all be there, `&` between."""
    if "&" in phrase:
        return "&".join(filter(None, map(sign, phrase.split("&"))))
    if phrase.startswith((".", "@")) and phrase[1:].isalpha():
        return phrase
    pieces = words(phrase)
    step = 1 if is_cjk(max(phrase, default="")) else LONGEST_TERM
    return "&".join(joined(pieces[at : at + step]) for at in range(0, len(pieces), step))


class Lexicon:
    """Each mapping goes from a `key` to phrases."""

    def __init__(self) -> None:
        self.synonyms: dict[str, list[str]] = {}
        self.in_code: dict[str, list[str]] = {}
        self.kinds: dict[str, list[str]] = {}
        self.rules_out: dict[str, list[str]] = {}
        self.tools: set[str] = set()
        self.conspicuous: set[str] = set()
        self.openings: set[str] = set()  # the first words of entries that have several
        for names, looks in self._entries("concepts.txt"):
            if names[0].startswith("*"):
                names[0] = names[0][1:]
                self.conspicuous.update(map(key, names))
            _file(self.synonyms, names, names)
            _file(self.in_code, names, names + looks)
        for names, members in self._entries("families.txt"):
            if names[0].startswith("!"):
                names[0] = names[0][1:]
                for member in members:
                    _file(self.rules_out, [member], [name for name in members if name != member])
            self.tools.update(members)
            _file(self.kinds, members, names)
            _file(self.in_code, names, members)
        for names, banned in self._entries("opposites.txt"):
            _file(self.rules_out, names, banned)
        self.known = self.in_code.keys() | self.kinds.keys() | self.rules_out.keys()

    def _entries(self, file: str) -> Iterator[tuple[list[str], list[str]]]:
        for line in _lines(file):
            left, _, right = line.partition(": ")
            names, values = left.split(", "), right.split(", ") if right else []
            pieces = (words(phrase) for phrase in names + values if phrase.isascii())
            self.openings.update(stem(found[0]) for found in pieces if len(found) > 1)
            yield names, values


@cache
def lexicon() -> Lexicon:
    return Lexicon()


def is_everyday(word: str) -> bool:
    """Tell whether a word belongs to ordinary English or to any program's comments."""
    roots = [word, *(word.removeprefix(start) for start in _PREFIXES if word.startswith(start))]
    bare = stem(word)
    roots += [
        bare.removesuffix(end) + e for end in _SUFFIXES if bare.endswith(end) for e in ("", "e")
    ]
    is_derived = any(len(root) > 2 and rarity(stem(root)) < 1 for root in roots[1:])
    return word in STOP_WORDS or rarity(bare) < 1 or (is_derived and word not in lexicon().tools)


def _file(index: dict[str, list[str]], names: list[str], phrases: list[str]) -> None:
    for name in dict.fromkeys(map(key, names)):
        index.setdefault(name, []).extend(phrases)


def _lines(name: str) -> Iterator[str]:
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as file:
        yield from (line for line in map(str.strip, file) if line and line[0] != "#")
