"""A file's words, as arrays of hashes: small, quick to search, and not the file's text."""

import functools
import zlib
from array import array
from collections import Counter
from collections.abc import Iterable

from memlora.words import terms

MAX_WORD_BYTES = 200


def _keeping(kept: bytes) -> bytes:
    """Return a table that turns all but letters, non-ASCII bytes and `kept` into spaces."""
    return bytes(b if b > 127 or bytes([b]).isalpha() or b in kept else 32 for b in range(256))


_LETTERS = _keeping(b"")
_IDENTIFIER_BYTES = _keeping(b"_0123456789")


def name_hash(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace"))


def term_counts(text: bytes) -> dict[int, int]:
    counts: dict[int, int] = {}
    for word, times in Counter(text.translate(_LETTERS).split()).items():
        for term in _term_hashes(word):
            counts[term] = counts.get(term, 0) + times
    return counts


def identifier_hashes(text: bytes) -> set[int]:
    """Return the `name_hash` of each whole identifier."""
    return set(map(zlib.crc32, set(text.translate(_IDENTIFIER_BYTES).split())))


def pack(numbers: Iterable[int]) -> bytes:
    return array("I", list(numbers)).tobytes()


def pack_terms(text: bytes) -> bytes:
    """Return the hashes of all the text's terms, followed by their counts."""
    counts = term_counts(text)
    return pack(counts) + pack(counts.values())


@functools.lru_cache(maxsize=1 << 17)
def _term_hashes(word: bytes) -> tuple[int, ...]:
    if not 1 < len(word) <= MAX_WORD_BYTES:
        return ()
    return tuple(map(name_hash, terms(word.decode(errors="replace"))))
