"""Scores messages by their own words, their neighbours', their session's, and their date."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memlora.retrieval.history.dates import Span
from memlora.retrieval.history.query import Clue, Query
from memlora.store import passages
from memlora.store.message_index import PLACE_BITS

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

# What a word counts for so many messages away: an answer seldom repeats its question.
NEIGHBOURS = {-2: 0.35, -1: 0.7, 1: 0.3, 2: 0.15}
OTHER_FORM = 0.5
CLOSE_TOGETHER = 0.3
ON_THE_DATE = 3.0
# People tell of a thing after it happened more often than before.
DAYS_BEFORE, DAYS_AFTER = 2, 5
# BM25's k1 and b, with a session as the document.
SESSION_SATURATION, SESSION_LENGTH = 1.2, 0.6

_DAY_MS = 86_400_000


class Sessions:
    """The indexed sessions, as arrays by their number."""

    def __init__(self, db: sqlite3.Connection) -> None:
        rows = np.array(passages.session_sizes(db), np.int64).reshape(-1, 5)
        table = np.zeros((rows[:, 0].max(initial=0) + 1, 5), np.int64)
        table[rows[:, 0]] = rows
        self.count = len(rows)
        _, self.messages, self.characters, self.first_at, self.last_at = table.T


class Scores(NamedTuple):
    """Side by side, for each message that holds something of the query."""

    places: Integers
    message: Floats
    session: Floats


@dataclass(frozen=True)
class _Matches:
    places: Integers  # ascending
    strengths: Floats  # 1 for a typical match
    rarity: float  # among messages
    by_session: Floats  # what the clue adds to each session's score

    def strength_at(self, places: Integers) -> Floats:
        if not len(self.places):
            return np.zeros(len(places))
        nearest = np.searchsorted(self.places, places).clip(max=len(self.places) - 1)
        return np.where(self.places[nearest] == places, self.strengths[nearest], 0.0)

    def in_context(self, places: Integers) -> Floats:
        best = self.strength_at(places)
        for distance, share in NEIGHBOURS.items():
            best = np.maximum(best, share * self.strength_at(places + distance))
        return best


def score(
    db: sqlite3.Connection, sessions: Sessions, query: Query, spans: Sequence[Span]
) -> Scores:
    found = [_matches(db, sessions, clue) for clue in query.clues]
    places = np.unique(np.concatenate([matches.places for matches in found]))
    message = np.sum([matches.rarity * matches.in_context(places) for matches in found], axis=0)
    for pair, first, second in zip(query.pairs, found, found[1:], strict=False):
        together = np.isin(places, _places(db, pair))
        message += CLOSE_TOGETHER * min(first.rarity, second.rarity) * together
    numbers = places >> PLACE_BITS
    if spans:
        message += ON_THE_DATE * _timeliness(sessions, spans)[numbers]
    session = np.sum([matches.by_session for matches in found], axis=0)
    return Scores(places, message, session[numbers])


def _matches(db: sqlite3.Connection, sessions: Sessions, clue: Clue) -> _Matches:
    exact, exact_strengths = _ranked(db, clue.exact)
    loose = _places(db, clue.loose) if clue.loose else exact
    places = np.union1d(exact, loose)
    strengths = np.full(len(places), OTHER_FORM)
    strengths[np.searchsorted(places, exact)] = exact_strengths
    counted = exact if len(exact) else loose
    in_sessions = len(np.unique(counted >> PLACE_BITS))
    # A topic's words gather in a few sessions; filler is strewn evenly over all of them.
    by_chance = sessions.count * (1 - np.exp(-len(counted) / sessions.count))
    topicality = (by_chance + 1) / (in_sessions + 1)
    return _Matches(
        places,
        strengths,
        topicality * _rarity(len(counted), sessions.messages.sum()),
        topicality * _rarity(in_sessions, sessions.count) * _saturated(sessions, places, strengths),
    )


def _ranked(db: sqlite3.Connection, expression: str) -> tuple[Integers, Floats]:
    """Take frequency and length from `bm25`, but not rarity, which it puts at 0 in small stores."""
    rows = np.fromiter(
        passages.strengths(db, expression), [("place", np.int64), ("bm25", np.float64)]
    )
    return rows["place"], rows["bm25"] / (np.median(rows["bm25"]) if len(rows) else 1)


def _places(db: sqlite3.Connection, expression: str) -> Integers:
    return np.fromstring(passages.places_matching(db, expression), np.int64, sep=",")


def _rarity(holding: float, total: float) -> float:
    return float(np.log(1 + (total - holding + 0.5) / (holding + 0.5)))


def _saturated(sessions: Sessions, places: Integers, strengths: Floats) -> Floats:
    mentions = np.bincount(places >> PLACE_BITS, strengths, len(sessions.messages))
    length = sessions.characters * sessions.count / max(sessions.characters.sum(), 1)
    mentions = mentions / (1 - SESSION_LENGTH + SESSION_LENGTH * length)
    saturated: Floats = mentions * (SESSION_SATURATION + 1) / (mentions + SESSION_SATURATION)
    return saturated


def _timeliness(sessions: Sessions, spans: Sequence[Span]) -> Floats:
    """Score each session's nearness to a date as one more term, rare if few sessions are near."""
    nearness = np.zeros(len(sessions.messages))
    for start, end in spans:
        early = (start - sessions.last_at).clip(min=0) / (DAYS_BEFORE * _DAY_MS)
        late = (sessions.first_at - end).clip(min=0) / (DAYS_AFTER * _DAY_MS)
        nearness = np.maximum(nearness, np.exp(-early - late))
    return nearness * _rarity(nearness @ sessions.messages, sessions.messages.sum())
