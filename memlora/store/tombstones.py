"""Hashes that recognise a purged passage without holding it, whatever its case or punctuation.

A tombstone is stored, and synced, as `words:anchor:hash`. The anchor is one byte of the first
word's checksum, so that only a few places in a text need hashing.
"""

import hashlib
import json
import re
import sqlite3
import zlib
from collections.abc import Iterable, Sequence
from typing import Self

from memlora.store import events
from memlora.store.people import People

BLANK = "█"
# A shorter passage could be part of anything, so it counts only as a whole sentence.
MIN_WORDS_INSIDE_A_SENTENCE = 4

Span = tuple[int, int]

_WORD = re.compile(r"[^\W_\u2e80-\U0010ffff]+|[^\W_]")  # In CJK, each character is a word.
_BREAK = re.compile(r"[.!?:;\n。！？：；]")
_TOMBSTONE = re.compile(r"([1-9]\d{0,3}):(\d{1,3}):[0-9a-f]{16}")


def tombstone(passage: str) -> str | None:
    """One word gets none: its hash could be guessed, and the word has other uses."""
    words = [word.casefold() for word in _WORD.findall(passage)]
    return _hashed(words) if len(words) > 1 else None


def blank(text: str, spans: Iterable[Span]) -> str:
    """Black out spans. The length stays, since statements point into their messages."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = BLANK * len(characters[start:end])
    return "".join(characters)


class Tombstones:
    def __init__(self, stored: Iterable[str | None]) -> None:
        self._stored = set(filter(None, stored))
        self._lengths: dict[int, set[int]] = {}
        for parts in filter(None, map(_TOMBSTONE.fullmatch, self._stored)):
            self._lengths.setdefault(int(parts[2]), set()).add(int(parts[1]))

    @classmethod
    def load(cls, db: sqlite3.Connection) -> Self:
        """Return this user's: a teammate cannot erase words from your conversations."""
        mine = People(db).mine
        rows = db.execute(
            "SELECT author, data FROM events WHERE id IN (SELECT id FROM acts WHERE kind = ?)",
            (events.PURGED,),
        )
        purges = [json.loads(data) for author, data in rows if author in mine]
        return cls(digest for purge in purges for digest in purge.get("digests", []))

    def find(self, text: str) -> list[Span]:
        if not self._lengths:
            return []
        places = list(_WORD.finditer(text))
        words = [place[0].casefold() for place in places]
        return [
            (places[first].start(), places[first + length - 1].end())
            for first, word in enumerate(words)
            for length in self._lengths.get(_anchor(word), ())
            if first + length <= len(words)
            and _hashed(words[first : first + length]) in self._stored
            and (length >= MIN_WORDS_INSIDE_A_SENTENCE or _is_sentence(places, first, length))
        ]

    def erase(self, text: str) -> str:
        spans = self.find(text)
        return blank(text, spans) if spans else text


def _anchor(word: str) -> int:
    return zlib.crc32(word.encode()) & 0xFF


def _hashed(words: Sequence[str]) -> str:
    digest = hashlib.sha256(" ".join(words).encode()).hexdigest()[:16]
    return f"{len(words)}:{_anchor(words[0])}:{digest}"


def _is_sentence(places: Sequence[re.Match[str]], first: int, length: int) -> bool:
    def breaks_before(word: int) -> bool:
        if word in (0, len(places)):
            return True
        return bool(_BREAK.search(places[0].string, places[word - 1].end(), places[word].start()))

    return breaks_before(first) and breaks_before(first + length)
