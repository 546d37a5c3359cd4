"""What the hooks ask for: the block's memories, those with some words, checks and topics."""

import json
import sqlite3

from memlora import kinds

# Tags rules and dead ends. No text yields this term, since `words` splits digits from letters.
PROHIBITION = "0never"
# The tier of what was heard, but not surely enough to stand in the block for long.
PASSING = 0

_INDEXED = "memories.*, own, related, context, names"
_AMONG = "IN (SELECT value FROM json_each(?))"


def for_the_block(db: sqlite3.Connection, passing_since: int) -> sqlite3.Cursor:
    """Yield the weightiest first."""
    return db.execute(
        f"""SELECT memories.* FROM memory_weights CROSS JOIN memories USING (seq)
        WHERE tier >= {PASSING} AND (tier > {PASSING} OR last_at >= ?)
        ORDER BY tier DESC, hard DESC, weight DESC""",
        (passing_since,),
    )


def count_standing_rules(db: sqlite3.Connection) -> int:
    query = f"SELECT count(*) FROM memory_weights WHERE tier > {PASSING} AND hard = 1"
    return int(db.execute(query).fetchone()[0])


def count_current(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM memory_weights").fetchone()[0])


def newest_seq(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(seq), 0) FROM memories").fetchone()[0])


def has_any_after(db: sqlite3.Connection, seq: int, but_session: str) -> bool:
    query = "SELECT 1 FROM memories WHERE seq > ? AND session != ? AND status = ? LIMIT 1"
    return bool(db.execute(query, (seq, but_session, kinds.CURRENT)).fetchall())


def by_seq(db: sqlite3.Connection, seq: int) -> sqlite3.Row:
    row: sqlite3.Row = db.execute("SELECT * FROM memories WHERE seq = ?", (seq,)).fetchone()
    return row


def latest_with_key(db: sqlite3.Connection, memory: sqlite3.Row) -> sqlite3.Row:
    """Return the memory that answers for this one's decision key, where it holds."""
    latest: sqlite3.Row = db.execute(
        """SELECT * FROM memories WHERE key = ? AND status = ? AND branch = ? AND paths = ?
        ORDER BY trust, authority = ?, last_at DESC, id LIMIT 1""",
        (memory["key"], kinds.CURRENT, memory["branch"], memory["paths"], kinds.ASSISTANT),
    ).fetchone()
    return latest or memory


def checks_with(db: sqlite3.Connection, keys: set[str]) -> list[tuple[int, str]]:
    """Return each check that has one of the keys, as JSON, after its memory's `seq`."""
    query = f"SELECT DISTINCT seq, rule FROM memory_checks WHERE key {_AMONG}"
    return db.execute(query, (json.dumps(list(keys)),)).fetchall()


def topics_with(db: sqlite3.Connection, keys: set[str]) -> list[tuple[int, str]]:
    query = f"SELECT seq, topic FROM memory_topics WHERE key {_AMONG}"
    return db.execute(query, (json.dumps(list(keys)),)).fetchall()


def has_topics(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM memory_topics LIMIT 1").fetchall())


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
    return db.execute(
        f"""SELECT {_INDEXED} FROM (
            SELECT rowid, bm25(memory_terms, 1.0, 0.5, 0.25, 0.0) AS score FROM memory_terms
            WHERE memory_terms MATCH ? ORDER BY score, rowid DESC LIMIT ?) AS hits
        CROSS JOIN memory_terms ON memory_terms.rowid = hits.rowid
        CROSS JOIN memories ON seq = hits.rowid ORDER BY score, seq DESC""",
        (f"({match}) AND {PROHIBITION}" if prohibitions else match, limit),
    ).fetchall()


def everything(db: sqlite3.Connection) -> list[sqlite3.Row]:
    """Return every current memory with its index columns."""
    query = f"SELECT {_INDEXED} FROM memory_terms CROSS JOIN memories ON seq = memory_terms.rowid"
    return db.execute(query).fetchall()


def vectors(db: sqlite3.Connection, wanted: list[int] | None = None) -> list[tuple[int, bytes]]:
    query = "SELECT seq, vector FROM memory_vectors"
    if wanted is None:
        return db.execute(query).fetchall()
    return db.execute(f"{query} WHERE seq {_AMONG}", (str(wanted),)).fetchall()


def has_vectors(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM memory_vectors LIMIT 1").fetchall())
