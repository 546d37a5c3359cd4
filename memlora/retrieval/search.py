"""Lexical search of the current memories. On the hook path, so its work is bounded."""

import sqlite3
from itertools import pairwise

from memlora.analysis.bans import PROHIBITION
from memlora.text.words import STOP_WORDS, is_cjk, stem, words

MAX_QUERY_CHARS = 4_000
MAX_QUERY_TERMS = 96

_SEARCH = """
    SELECT memories.*, own, related, context, names FROM (
        SELECT rowid, bm25(memory_terms, 1.0, 0.5, 0.25, 0.0) AS score FROM memory_terms
        WHERE memory_terms MATCH ? ORDER BY score, rowid DESC LIMIT ?) AS hits
    CROSS JOIN memory_terms ON memory_terms.rowid = hits.rowid
    CROSS JOIN memories ON seq = hits.rowid ORDER BY score, seq DESC"""


class Query:
    """`terms` are the words that carry meaning; `pairs` join neighbours, as in `rate_limit`."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_QUERY_CHARS:  # People put their question before or after a paste.
            text = f"{text[: MAX_QUERY_CHARS // 2]} {text[-MAX_QUERY_CHARS // 2 :]}"
        said = words(text)
        self.terms = _ends([stem(word) for word in said if word not in STOP_WORDS])
        self.pairs = {
            first + stem(second): (stem(first), stem(second))
            for first, second in pairwise(said)
            if not is_cjk(max(first, second)) and (stem(first) in self.terms)
        }


def _ends(terms: list[str]) -> list[str]:
    distinct, half = list(dict.fromkeys(terms)), MAX_QUERY_TERMS // 2
    return distinct if len(distinct) <= MAX_QUERY_TERMS else distinct[:half] + distinct[-half:]


def frequencies(db: sqlite3.Connection, terms: list[str]) -> dict[str, tuple[int, int]]:
    """Return, for each indexed term, how many memories hold it and how many it would find."""
    rows = db.execute(
        f"""SELECT term, sum(doc * (col = 'own')), sum(doc) FROM memory_vocabulary
        WHERE term IN ({", ".join("?" * len(terms))}) GROUP BY term""",
        terms,
    )
    return {term: (holding, found) for term, holding, found in rows}


def ranked(
    db: sqlite3.Connection, terms: list[str], limit: int, prohibitions: bool = False
) -> list[sqlite3.Row]:
    """Return memories with their index columns, best first by BM25."""
    if not terms:
        return []
    match = " OR ".join(f'"{term}"' for term in terms)
    match = f"({match}) AND {PROHIBITION}" if prohibitions else match
    return db.execute(_SEARCH, (match, limit)).fetchall()


def everything(db: sqlite3.Connection) -> list[sqlite3.Row]:
    """Return every current memory with its index columns."""
    query = """SELECT memories.*, own, related, context, names
        FROM memory_terms CROSS JOIN memories ON seq = memory_terms.rowid"""
    return db.execute(query).fetchall()


def count_current(db: sqlite3.Connection) -> int:
    total: int = db.execute("SELECT count(*) FROM memory_weights").fetchone()[0]
    return total
