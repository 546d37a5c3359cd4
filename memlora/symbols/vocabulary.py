"""A file's words, as arrays of hashes: small, quick to search, and not the file's text."""

import zlib
from array import array
from collections import Counter
from collections.abc import Iterable

from memlora.text.words import terms

MAX_WORD_BYTES = 200
MAX_CACHED_WORDS = 200_000


def _keeping(kept: bytes) -> bytes:
    """Return a table that turns all but letters, non-ASCII bytes and `kept` into spaces."""
    return bytes(b if b > 127 or bytes([b]).isalpha() or b in kept else 32 for b in range(256))


_LETTERS = _keeping(b"")
_IDENTIFIER_BYTES = _keeping(b"_0123456789")


def name_hash(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace"))


def term_hashes(text: str) -> list[int]:
    """Return the hash of each distinct term."""
    packed, _, _ = pack_terms(text.encode(errors="replace"))
    return list(dict.fromkeys(memoryview(packed).cast("I")))


def pack_terms(text: bytes) -> tuple[bytes, bytes, bytes]:
    """For each distinct word, return its terms' hashes, their size in bytes, and its count.

    Adding up the counts by term is left to the search: a loop here would slow indexing by a tenth.
    """
    if len(_packed_words) > MAX_CACHED_WORDS:
        _packed_words.clear()
    words = Counter(text.translate(_LETTERS).split())
    parts = list(map(_packed_words.__getitem__, words))
    return b"".join(parts), _pack(map(len, parts)), _pack(words.values())


def pack_identifiers(text: bytes) -> bytes:
    """Return the `name_hash` of each whole identifier."""
    return _pack(map(zlib.crc32, set(text.translate(_IDENTIFIER_BYTES).split())))


def _pack(numbers: Iterable[int]) -> bytes:
    return array("I", list(numbers)).tobytes()


class _PackedWords(dict[bytes, bytes]):
    """A cache that answers without running Python."""

    def __missing__(self, word: bytes) -> bytes:
        found = terms(word.decode(errors="replace")) if 1 < len(word) <= MAX_WORD_BYTES else []
        packed = self[word] = _pack(map(name_hash, found))
        return packed


_packed_words = _PackedWords()
