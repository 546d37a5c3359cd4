"""Finds what a purge must erase from the conversation: the words, their repeats and echoes."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import filterfalse

from memlora import kinds
from memlora.store import evidence, statements
from memlora.store.events import Event
from memlora.store.tombstones import BLANK, Span, Tombstones, blank, tombstone
from memlora.text.words import is_cjk, terms

MIN_DISTINCTIVE_CHARS = 5
MIN_CODE_CHARS = 8
MIN_TERMS_OF_A_REPEAT = 3

_SENTENCE = re.compile(rf"(?:[^.!?\n。！？{BLANK}]|[.!?](?=\w))++")
_TOKEN = re.compile(r"[a-z0-9]+(?:[-_.@+/][a-z0-9]+)*+")


class Traces:
    """`spans` are the places to black out, by message; `passages` are all the erased words.

    Besides the wordings and their quotes, a sentence goes if it holds all of a wording's terms, or
    a code from it (a host, a number, an address), or a distinctive word that occurs nowhere but in
    the exchanges where it was said. What a memory that stays rests on is spared.
    """

    def __init__(self, db: sqlite3.Connection, stated: Sequence[Event]) -> None:
        self._db = db
        self._stated = stated
        self._wordings = [event.text or "" for event in stated]
        self._term_sets = [set(terms(wording)) for wording in self._wordings]
        self.spans: dict[str, list[Span]] = defaultdict(list)
        self.passages = {part for text in self._wordings for part in _SENTENCE.findall(text)}
        self.passages.update(self._wordings, map(self.add_quote, stated))
        self._verbatim = Tombstones(map(tombstone, self.passages))

        self._exchanges = self._find_exchanges()
        staying = self._staying_statements()
        self._codes = self._own_codes(staying)
        self._distinctive = self._own_terms(staying)
        self._find_echoes(staying)

    def add_quote(self, stated: Event) -> str:
        """Mark the place where a statement was said, and return its words there."""
        message = evidence.find(self._db, stated.data["source"])
        if message is None:
            return ""
        start, end = stated.data["quote_start"], stated.data["quote_end"]
        quote: str = message["text"][start:end]
        self._mark(message["id"], start, quote)
        return quote

    def is_echo(self, stated: Event) -> bool:
        """Whether a statement is only a candidate, or the assistant's reply, that gives
        them away.
        """
        source, text = stated.data["source"], stated.text or ""
        if stated.statement()["trust"] == kinds.CANDIDATE:
            start, end = stated.data["quote_start"], stated.data["quote_end"]
            is_marked = any(
                first < end and start < last for first, last in self.spans.get(source, ())
            )
            return is_marked or self._gives_away(text, source in self._exchanges)
        return self._is_reply(stated.data["authority"], source) and self._gives_away(
            text, in_exchange=True
        )

    def _texts(self) -> Iterator[tuple[str, str]]:
        return ((row["id"], row["text"]) for row in evidence.all_messages(self._db))

    def _mark(self, message: str, start: int, passage: str) -> None:
        """Leave the spaces and stops around it, so that its neighbours stay separate sentences."""
        indent = len(passage) - len(passage.lstrip())
        self.spans[message].append((start + indent, start + len(passage.rstrip(" .!?。！？"))))

    def _is_reply(self, authority: str, source: str) -> bool:
        return authority == kinds.ASSISTANT and source in self._exchanges

    def _gives_away(self, text: str, in_exchange: bool = False) -> bool:
        found = set(terms(text))
        return (
            any(len(own) >= MIN_TERMS_OF_A_REPEAT and own <= found for own in self._term_sets)
            or (in_exchange and not found.isdisjoint(self._distinctive))
            or any(code in text.casefold() for code in self._codes)
        )

    def _find_exchanges(self) -> set[str]:
        """Return the messages that hold the words, those just before, and their turns' replies."""
        moments = {(event.data["session"], event.data["said_at"]) for event in self._stated}
        found, prompts = set(), set()
        for row in evidence.all_messages(self._db):
            accepts_it = (row["session"], row["at"]) in moments
            if accepts_it or row["id"] in self.spans or self._verbatim.find(row["text"]):
                found |= {row["id"], row["previous"]}
                prompts.add(row["id"] if row["role"] == "user" else row["prompt"])
        replies = (row for row in evidence.all_messages(self._db) if row["role"] == "assistant")
        found |= prompts | {
            row["id"] for row in replies if row["prompt"] and row["prompt"] in prompts
        }
        return found - {None}

    def _staying_statements(self) -> list[sqlite3.Row]:
        """Return the other statements, less candidates and the assistant's in those exchanges."""
        purged = {event.subject for event in self._stated}
        return [
            row
            for row in statements.everything(self._db)
            if row["id"] not in purged
            and row["trust"] != kinds.CANDIDATE
            and not self._is_reply(row["authority"], row["source"])
            and not self._verbatim.find(row["text"])
        ]

    def _own_codes(self, staying: Sequence[sqlite3.Row]) -> set[str]:
        tokens = _TOKEN.findall(" ".join(self._wordings).casefold())
        in_use = " ".join(row["text"] for row in staying).casefold()
        return {token for token in tokens if _is_code(token) and token not in in_use}

    def _own_terms(self, staying: Sequence[sqlite3.Row]) -> set[str]:
        own = {
            term
            for found in self._term_sets
            for term in found
            if len(term) >= MIN_DISTINCTIVE_CHARS or is_cjk(term)
        }
        for row in staying:
            own.difference_update(terms(row["text"]))
        for message, text in self._texts():
            if own and message not in self._exchanges:
                sentences = filterfalse(self._gives_away, _SENTENCE.findall(text))
                own.difference_update(terms(" ".join(sentences)))
        return own

    def _find_echoes(self, staying: Sequence[sqlite3.Row]) -> None:
        spared: dict[str, list[Span]] = defaultdict(list)
        for row in staying:
            spared[row["source"]].append((row["quote_start"], row["quote_end"]))
        for message, text in self._texts():
            in_exchange = message in self._exchanges
            if not self._gives_away(text, in_exchange):
                continue
            for sentence in _SENTENCE.finditer(blank(text, spared[message])):
                if self._gives_away(sentence[0], in_exchange):
                    self._mark(message, sentence.start(), sentence[0])
                    self.passages.add(sentence[0])


def _is_code(token: str) -> bool:
    return len(token) >= MIN_CODE_CHARS and any(c.isdigit() or c == "@" for c in token)
