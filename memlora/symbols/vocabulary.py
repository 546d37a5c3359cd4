"""A file's words, as arrays of hashes: small, quick to search, and not the file's text."""

import functools
import zlib
from array import array
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from memlora.words import terms

MAX_WORD_BYTES = 200


def _keeping(kept: bytes) -> bytes:
    """Return a table that turns all but letters, non-ASCII bytes and `kept` into spaces."""
    return bytes(b if b > 127 or bytes([b]).isalpha() or b in kept else 32 for b in range(256))


_LETTERS = _keeping(b"")
_IDENTIFIER_BYTES = _keeping(b"_0123456789")


def name_hash(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace"))


def term_counts(text: bytes) -> Counter[int]:
    return Counter(chain.from_iterable(map(_term_hashes, text.translate(_LETTERS).split())))


def identifier_hashes(text: bytes) -> set[int]:
    """Return the `name_hash` of each whole identifier."""
    return set(map(zlib.crc32, text.translate(_IDENTIFIER_BYTES).split()))


def pack(numbers: Iterable[int]) -> bytes:
    return array("I", numbers).tobytes()


def pack_counts(counts: Counter[int]) -> bytes:
    """Return all the hashes, followed by their counts."""
    return pack(counts) + pack(counts.values())


@functools.lru_cache(maxsize=1 << 17)
def _term_hashes(word: bytes) -> tuple[int, ...]:
    if not 1 < len(word) <= MAX_WORD_BYTES:
        return ()
    return tuple(map(name_hash, terms(word.decode(errors="replace"))))
