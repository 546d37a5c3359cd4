"""How rare a word is in English and in code at large. On the hook path."""

import os
from functools import cache, lru_cache
from math import log

from memlora.text.words import STOP_WORDS, stem

WORDS_FILE = os.path.join(os.path.dirname(__file__), "everyday.txt")
# The list starts with the commonest word, so a word's offset in it stands for its rank.
_COMMONEST_BYTES = 600


@lru_cache(maxsize=20_000)
def rarity(term: str) -> float:
    """Return 0 for the stem of a very common word, rising to 1 for what is no everyday word."""
    listed = _listed()
    at = listed.find(f"\n{term}\n".encode()) if term.isascii() and term.isalpha() else -1
    if at < 0:
        return 1.0
    return log(1 + at / _COMMONEST_BYTES) / log(2 + len(listed) / _COMMONEST_BYTES)


def is_readable(text: str) -> bool:
    """Tell whether an English encoder can read it. Other scripts all look alike to one."""
    return text.isascii() or 10 * sum(char > "\u036f" and char.isalpha() for char in text) < len(
        text
    )


def is_foreign(text: str) -> bool:
    """Tell another language from English, even from English that is full of names."""
    said = [word for word in text.split() if word.isalpha()]
    known = sum(word.lower() in STOP_WORDS or rarity(stem(word.lower())) < 1 for word in said)
    return not is_readable(text) or (len(said) > 2 and 5 * known < 3 * len(said))


@cache
def _listed() -> bytes:
    with open(WORDS_FILE, "rb") as file:
        return file.read().replace(b"\r", b"")  # Git on Windows may have changed the line ends.
