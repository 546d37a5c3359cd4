"""Recognises `<private>` text when it is repeated, whole or in part, by hashes of its words."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Sequence, Set

from memlora.text.rarity import rarity
from memlora.text.redact import REDACTED, split_private
from memlora.text.words import STOP_WORDS, is_cjk, stem

RUN_WORDS = 4

_WORD = re.compile(r"[^\W_\u2e80-\U0010ffff]+|[^\W_]")  # In CJK, each character is a word.
_NAME = re.compile(r"(?<=[^.!?:\s] )[A-Z][a-z]{2,}")
_BETWEEN_WORDS = re.compile(r"[\W_]{0,3}")


def fingerprints(text: str) -> set[str]:
    """Return hashes of what a message says only in private."""
    public, passages = split_private(text)
    if not passages:
        return set()
    said_openly = set(_words(public))
    found = set()
    for passage in passages:
        words = _words(passage)
        runs = [words[at : at + RUN_WORDS] for at in range(max(1, len(words) - RUN_WORDS + 1))]
        runs += [part for part in _telling_parts(passage) if not said_openly.issuperset(part)]
        found |= {_hashed(run) for run in runs if not STOP_WORDS.issuperset(run)}
    return found


def without_echoes(text: str, known: Set[str]) -> str:
    if not known:
        return text
    places = list(_WORD.finditer(text))
    words = [_folded(place[0]) for place in places]
    kept: list[str] = []
    done = 0
    for first in range(len(words)):
        lengths = range(min(RUN_WORDS, len(words) - first), 0, -1)
        length = next((n for n in lengths if _hashed(words[first : first + n]) in known), 0)
        if not length:
            continue
        start, end = places[first].start(), places[first + length - 1].end()
        if not kept or not (start <= done or _BETWEEN_WORDS.fullmatch(text, done, start)):
            kept += [text[done:start], REDACTED]
        done = max(done, end)
    return "".join(kept) + text[done:]


def _telling_parts(passage: str) -> Iterator[list[str]]:
    """Yield what gives a passage away by itself: names, numbers, addresses and rare words."""
    yield from (_words(name) for name in _NAME.findall(passage))
    for chunk in passage.split():
        words = _words(chunk)
        has_digit = any(map(str.isdigit, chunk))
        is_compound = len(words) > 1 and re.search(r"\w[@./:_]\w", chunk)
        if len(words) <= RUN_WORDS and len("".join(words)) > 2 and (has_digit or is_compound):
            yield words
        yield from ([word] for word in words if len(word) > 3 and rarity(stem(word)) == 1)


def _words(text: str) -> list[str]:
    return [_folded(word) for word in _WORD.findall(text.replace(REDACTED, " "))]


def _folded(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold()


def _hashed(words: Sequence[str]) -> str:
    """Digits are joined, so that 185,000 is 185000."""
    is_unspaced = all(word.isdigit() or is_cjk(word) for word in words)
    return hashlib.blake2s(
        ("" if is_unspaced else " ").join(words).encode(), digest_size=5
    ).hexdigest()
