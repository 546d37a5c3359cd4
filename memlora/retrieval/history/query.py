"""From what a person typed to FTS5 expressions. No character of theirs is ever an operator."""

import re
from dataclasses import dataclass
from itertools import pairwise

from memlora.store.message_index import term
from memlora.text.words import STOP_WORDS, composed, words

SHORTEST_ROOT = 5
NEAR_WORDS = 3

_QUOTED = re.compile(r'"([^"]+)"|“([^“”]+)”|`([^`]+)`')
_APOSTROPHE = re.compile(r"['’]")


@dataclass(frozen=True, slots=True)
class Clue:
    """One thing to look for: an expression, and a looser one that counts for less."""

    exact: str
    loose: str | None = None


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    terms: list[str]
    phrases: list[list[str]]  # quoted passages, and names that split into several words

    @property
    def clues(self) -> list[Clue]:
        """One for each term, in order, and then one for each phrase."""
        phrases = [Clue(_either_spelling(phrase)) for phrase in self.phrases]
        return [Clue(_quoted(each), _other_forms(each)) for each in self.terms] + phrases

    @property
    def pairs(self) -> list[str]:
        """For each term but the last, an expression that finds it close to the next."""
        return [f"NEAR({_quoted(a)} {_quoted(b)}, {NEAR_WORDS})" for a, b in pairwise(self.terms)]


def parse(text: str, max_terms: int) -> Query:
    """Drop common words, unless there is nothing else. Of too many terms, keep the longest."""
    text = composed(text)
    every_word = words(text)
    telling = [word for word in every_word if word not in STOP_WORDS]
    terms = list(dict.fromkeys(map(term, telling or every_word)))
    kept = set(sorted(terms, key=len, reverse=True)[:max_terms])
    passages = ["".join(groups) for groups in _QUOTED.findall(text)]
    passages += [part for name in text.split() for part in _APOSTROPHE.split(name)]
    passages += [] if telling else [text]
    phrases = dict.fromkeys(tuple(words(passage)) for passage in passages)
    several_words = [list(phrase) for phrase in phrases if 1 < len(phrase) <= max_terms]
    return Query(text, [each for each in terms if each in kept], several_words[:max_terms])


def are_akin(one: str, other: str) -> bool:
    """Whether one term begins the other, as `config` does `configuration`."""
    short, long = sorted((one, other), key=len)
    return len(short) >= SHORTEST_ROOT and long.startswith(short) and long.isalpha()


def _other_forms(each: str) -> str | None:
    if len(each) < SHORTEST_ROOT or not each.isalpha():
        return None
    roots = [_quoted(each[:end]) for end in range(SHORTEST_ROOT, min(len(each), 20))]
    return " OR ".join([f"{_quoted(each)}*", *roots])


def _either_spelling(phrase: list[str]) -> str:
    return f"{_quoted(' '.join(map(term, phrase)))} OR {_quoted(term(''.join(phrase)))}"


def _quoted(terms: str) -> str:
    return f'"{terms}"'  # `words` lets no quotation mark through.
