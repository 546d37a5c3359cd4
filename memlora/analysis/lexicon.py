"""General programming knowledge, read from the text files beside this one."""

import os
from collections.abc import Iterator
from functools import cache

from memlora.analysis.bans import LONGEST_TERM, joined
from memlora.words import is_cjk, stem, words


def key(phrase: str) -> str:
    """Return what a word or phrase is filed under, whatever its case, spacing and ending."""
    if not phrase.isascii():
        return phrase.lower()
    pieces = words(phrase)
    return joined(pieces) if pieces else ""


def sign(phrase: str) -> str:
    """Return how a phrase shows among `code_terms`: terms that must all be there, `&` between."""
    if "&" in phrase:
        return "&".join(map(sign, phrase.split("&")))
    if phrase[0] in ".@" and phrase[1:].isalpha():
        return phrase
    pieces = words(phrase)
    step = 1 if is_cjk(max(phrase)) else LONGEST_TERM
    return "&".join(joined(pieces[at : at + step]) for at in range(0, len(pieces), step))


class Lexicon:
    """Each mapping goes from a `key` to phrases."""

    def __init__(self) -> None:
        self.synonyms: dict[str, list[str]] = {}
        self.in_code: dict[str, list[str]] = {}
        self.kinds: dict[str, list[str]] = {}
        self.rules_out: dict[str, list[str]] = {}
        self.tools: set[str] = set()
        for names, looks in _entries("concepts.txt"):
            _file(self.synonyms, names, names)
            _file(self.in_code, names, names + looks)
        for names, members in _entries("families.txt"):
            if names[0].startswith("!"):
                names[0] = names[0][1:]
                for member in members:
                    _file(self.rules_out, [member], [name for name in members if name != member])
            self.tools.update(members)
            _file(self.kinds, members, names)
            _file(self.in_code, names, members)
        for names, banned in _entries("opposites.txt"):
            _file(self.rules_out, names, banned)
        self.known = self.in_code.keys() | self.kinds.keys() | self.rules_out.keys()


@cache
def lexicon() -> Lexicon:
    return Lexicon()


def is_everyday(word: str) -> bool:
    """Tell whether a word belongs to ordinary English or to any program's comments."""
    return not _everyday_words().isdisjoint((word, stem(word), stem(word) + "e"))


@cache
def _everyday_words() -> frozenset[str]:
    return frozenset(_lines("everyday.txt"))


def _file(index: dict[str, list[str]], names: list[str], phrases: list[str]) -> None:
    for name in dict.fromkeys(map(key, names)):
        index.setdefault(name, []).extend(phrases)


def _entries(name: str) -> Iterator[tuple[list[str], list[str]]]:
    for line in _lines(name):
        names, _, values = line.partition(": ")
        yield names.split(", "), values.split(", ") if values else []


def _lines(name: str) -> Iterator[str]:
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as file:
        yield from (line for line in map(str.strip, file) if line and line[0] != "#")
