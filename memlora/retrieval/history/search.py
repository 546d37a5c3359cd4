"""From a query to passages, each with what it says that no longer holds."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from memlora import clock, kinds
from memlora.errors import MemloraError
from memlora.models.encoder import Encoder
from memlora.retrieval.history import ranking
from memlora.retrieval.history.dates import span_of, spans_named
from memlora.retrieval.history.query import Query, parse
from memlora.retrieval.history.ranking import Floats, Scores, Sessions
from memlora.retrieval.history.snippets import SNIPPET_CHARS, Highlighter, Snippet
from memlora.store import passages
from memlora.store.connection import begin
from memlora.store.message_index import PLACE_BITS
from memlora.store.sessions import forgotten_sessions
from memlora.text.rarity import is_readable

MAX_QUERY_CHARS = 10_000
MAX_TERMS = 24
# The session's weight beside the message's own, when ranking messages and when ranking sessions.
SESSION_FOR_MESSAGES, SESSION_FOR_SESSIONS = 0.3, 1.0
# The encoder costs a second or so, which a query of one or two words does not repay.
RERANK_FROM_TERMS = 3
RERANKED = 40
MEANING = 15.0

CORRECTED = "corrected"


class Filters(NamedTuple):
    """`since` and `until` are dates as people write them, and both are included."""

    client: str | None = None
    role: str | None = None
    since: str | None = None
    until: str | None = None


class Retired(NamedTuple):
    """A statement in a message that no longer holds, and what holds now if anything does."""

    memory: str
    status: str
    text: str
    now: str | None


@dataclass(frozen=True, slots=True)
class Hit:
    message: sqlite3.Row
    snippet: Snippet
    retired: list[Retired]

    def as_json(self) -> dict[str, object]:
        return {
            "session": self.message["session"],
            "message": self.message["id"],
            "role": self.message["role"],
            "client": self.message["client"],
            "said_at": clock.iso(self.message["at"]),
            "text": self.message["text"],
            "snippet": self.snippet.text,
            "matches": self.snippet.matches,
            "retired": [each._asdict() for each in self.retired],
        }


class History:
    """Answers queries from the store as it stood when this was made, and must not outlive `db`."""

    def __init__(
        self,
        db: sqlite3.Connection,
        filters: Filters,
        encoder: Callable[[], Encoder | None] = lambda: None,
    ) -> None:
        self._db = db
        self._encoder = encoder
        self._today = date.today()
        self._conditions = filters._asdict() | {
            "start": span_of(filters.since, self._today).start if filters.since else -(2**62),
            "end": span_of(filters.until, self._today).end if filters.until else 2**62,
        }
        begin(db)
        self._sessions = Sessions(db)
        forgotten, rows = forgotten_sessions(db), passages.sessions(db, self._conditions)
        self._wanted = {number for number, session in rows if session not in forgotten}
        self._vector = lru_cache(maxsize=10_000)(lambda model, text: model.embed([text])[0])

    def search(
        self, text: str, limit: int, one_per_session: bool = False, chars: int = SNIPPET_CHARS
    ) -> list[Hit]:
        if len(text) > MAX_QUERY_CHARS:
            raise MemloraError(f"A query holds at most {MAX_QUERY_CHARS} characters. Shorten it.")
        query = parse(" ".join(text.encode(errors="replace").decode().split()), MAX_TERMS)
        if not query.text or not self._wanted:
            return []
        highlighter = Highlighter(query)
        if query.terms:
            places: Iterable[int] = self._ranked(query, highlighter, one_per_session)
        else:
            places = passages.places_holding(self._db, query.text, self._conditions)
        return [
            Hit(row, highlighter.snippet(row["text"], chars), self._retired_in(row["id"]))
            for row in islice(self._messages(places, one_per_session), limit)
        ]

    def _ranked(self, query: Query, highlighter: Highlighter, by_session: bool) -> list[int]:
        spans = spans_named(query.text, self._years(), self._today)
        scores = ranking.score(self._db, self._sessions, query, spans)
        weight = SESSION_FOR_SESSIONS if by_session else SESSION_FOR_MESSAGES
        totals = scores.message + weight * scores.session
        if len(query.terms) >= RERANK_FROM_TERMS and is_readable(query.text):
            totals += MEANING * self._likeness(query, highlighter, scores)
        return self._best_first(scores, totals)

    def _best_first(self, scores: Scores, totals: Floats) -> list[int]:
        last_at = self._sessions.last_at[scores.places >> PLACE_BITS]
        places: list[int] = scores.places[np.lexsort((scores.places, last_at, totals))].tolist()
        return places[::-1]

    def _likeness(self, query: Query, highlighter: Highlighter, scores: Scores) -> Floats:
        """Return how much closer in meaning each leading message is than the furthest of them."""
        likeness = np.zeros(len(scores.places))
        if len(scores.places) < 2 or (encoder := self._encoder()) is None:
            return likeness
        totals = scores.message + SESSION_FOR_MESSAGES * scores.session
        rows = list(islice(self._messages(self._best_first(scores, totals)), RERANKED))
        if rows:
            vectors = [self._vector(encoder, highlighter.snippet(row["text"]).text) for row in rows]
            cosines = np.array(vectors) @ self._vector(encoder, query.text)
            leaders = np.searchsorted(scores.places, [row["place"] for row in rows])
            likeness[leaders] = cosines - cosines.min()
        return likeness

    def _messages(
        self, places: Iterable[int], one_per_session: bool = False
    ) -> Iterator[sqlite3.Row]:
        """Yield the messages at these places that pass the filters."""
        wanted = set(self._wanted)
        for place in places:
            if place >> PLACE_BITS not in wanted:
                continue
            if row := passages.message_at(self._db, place, self._conditions):
                yield row
                if one_per_session:
                    wanted.remove(place >> PLACE_BITS)

    def _years(self) -> range:
        earliest = self._sessions.first_at[self._sessions.messages > 0].min()
        return range(max(2000, int(clock.day(earliest)[:4])), self._today.year + 1)

    def _retired_in(self, message: str) -> list[Retired]:
        return [
            Retired(
                memory,
                CORRECTED if status == kinds.CURRENT else status,
                text,
                passages.what_holds_now(self._db, memory),
            )
            for memory, text, status in passages.retired_in(self._db, message)
        ]
