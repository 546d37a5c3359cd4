"""The search index of past conversation, kept in the transaction that stores it.

A message's row id is its `place`: its session's number, then its position in that session. So a
list of matches also tells which are neighbours and which share a session, without a join.
"""

import re
import sqlite3
from functools import lru_cache
from operator import itemgetter

from memlora.text.words import is_cjk, stem, words

PLACE_BITS = 24

TABLES = {
    "message_terms": """CREATE VIRTUAL TABLE message_terms USING fts5(
        terms, spellings, content='',
        tokenize="unicode61 remove_diacritics 2 tokenchars '+#'")""",
    "message_places": "CREATE TABLE message_places (place INTEGER PRIMARY KEY, seq INTEGER)",
    "message_sessions": """CREATE TABLE message_sessions (
        number INTEGER PRIMARY KEY, session TEXT UNIQUE, client TEXT,
        messages INTEGER, characters INTEGER, first_at INTEGER, last_at INTEGER)""",
}

_CACHED_CHUNKS, _LONGEST_CACHED = 100_000, 60
_LETTERS = re.compile(r"[A-Za-z]+")
# People ask "what did we choose?" about a message that says "we chose".
_IRREGULAR_VERBS = """begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, choose chose chosen, come came, draw drew drawn, feel felt, find found,
    forget forgot forgotten, freeze froze frozen, get got gotten, give gave given, go went gone,
    grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept, know knew known,
    lose lost, make made, mean meant, meet met, override overrode overridden, pay paid,
    rebuild rebuilt, rewrite rewrote rewritten, run ran, say said, see saw seen, sell sold,
    send sent, show shown, speak spoke spoken, spend spent, take took taken, teach taught,
    tell told, think thought, throw threw thrown, win won, write wrote written"""
_INFINITIVES = {
    form: verb for verb, *forms in map(str.split, _IRREGULAR_VERBS.split(",")) for form in forms
}


@lru_cache(maxsize=50_000)
def term(word: str) -> str:
    """Return the form in which one of `words` is indexed."""
    return stem(_INFINITIVES.get(word, word))


def add(db: sqlite3.Connection, seq: int, text: str) -> None:
    """Index a row of `messages` as the latest of its session."""
    query = "SELECT session, client, at FROM messages WHERE seq = ?"
    session, client, at = db.execute(query, (seq,)).fetchone()
    db.execute(
        """INSERT INTO message_sessions VALUES (NULL, ?1, ?2, 1, ?3, ?4, ?4)
        ON CONFLICT (session) DO UPDATE SET messages = messages + 1, characters = characters + ?3,
            first_at = min(first_at, ?4), last_at = max(last_at, ?4)""",
        (session, client, len(text), at),
    )
    query = f"SELECT (number << {PLACE_BITS}) + messages FROM message_sessions WHERE session = ?"
    (place,) = db.execute(query, (session,)).fetchone()
    db.execute("INSERT INTO message_places VALUES (?, ?)", (place, seq))
    forms = list(map(_FORMS.__getitem__, text.split()))
    spellings = {spelling for _, hidden in filter(itemgetter(1), forms) for spelling in hidden}
    db.execute(
        "INSERT INTO message_terms (rowid, terms, spellings) VALUES (?, ?, ?)",
        (place, " ".join(map(itemgetter(0), forms)), " ".join(sorted(spellings))),
    )


class _Forms(dict[str, tuple[str, tuple[str, ...]]]):
    """The terms and spellings of what stands between two spaces. Most of it has stood before."""

    def __missing__(self, chunk: str) -> tuple[str, tuple[str, ...]]:
        forms = " ".join(map(term, words(chunk))), _spellings(chunk)
        if len(self) == _CACHED_CHUNKS:
            self.clear()
        if len(chunk) <= _LONGEST_CACHED:
            self[chunk] = forms
        return forms


_FORMS = _Forms()


def _spellings(chunk: str) -> tuple[str, ...]:
    """Return what `words` hides: `GitHub` as one word, and each CJK character by itself."""
    found = [term(run.lower()) for run in _LETTERS.findall(chunk) if _is_compound(run)]
    if not chunk.isascii():
        found += [letter for letter in set(chunk) if is_cjk(letter) and letter.isalpha()]
    return tuple(found)


def _is_compound(run: str) -> bool:
    return not (run.islower() or run.istitle() or run.isupper())
