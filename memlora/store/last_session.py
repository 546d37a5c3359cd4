"""The latest sessions in which a person spoke, and what the last one held. Hooks import this."""

import sqlite3

from memlora import kinds

_TYPED = "role = 'user' AND form IN ('prose', 'feedback') AND text != ''"
_WITH_A_PERSON = f"""SELECT * FROM (SELECT * FROM message_sessions
    ORDER BY last_at DESC LIMIT 500) AS s
    WHERE EXISTS (SELECT 1 FROM messages WHERE messages.session = s.session AND {_TYPED})"""


def start_of_latest(db: sqlite3.Connection, sessions: int) -> int:
    """Return when the earliest of the latest few sessions began; 0 if there were no more."""
    rows = db.execute(f"{_WITH_A_PERSON} LIMIT ?", (sessions + 1,)).fetchall()
    return int(min(row["first_at"] for row in rows[:-1])) if len(rows) > sessions else 0


def last_on(db: sqlite3.Connection, branch: str, but: str) -> sqlite3.Row | None:
    """A session whose transcript names no branch counts for all. One that was forgotten
    does not.
    """
    row: sqlite3.Row | None = db.execute(
        f"""{_WITH_A_PERSON} AND session != ?2
        AND (SELECT branch FROM messages WHERE messages.session = s.session
            ORDER BY seq DESC LIMIT 1) IN (?1, '', iif(?1 = '', 'HEAD', ''))
        AND NOT EXISTS (SELECT 1 FROM events AS wish WHERE subject = s.session
            AND kind = 'session_forgotten'
            AND NOT EXISTS (SELECT 1 FROM events WHERE subject = wish.id AND kind = 'undone'))
        LIMIT 1""",
        (branch, but),
    ).fetchone()
    return row


def requests(db: sqlite3.Connection, session: str) -> list[sqlite3.Row]:
    """Return the user's own sentences that are no memory, and never were one, in order."""
    return db.execute(
        """SELECT statements.text, source FROM statements
        CROSS JOIN memories ON memories.id = memory
        WHERE statements.session = ? AND statements.authority = ? AND own AND status = ?
            AND (promise IS NOT NULL OR sessions < 3)
        ORDER BY statements.said_at, position""",
        (session, kinds.USER, kinds.CANDIDATE),
    ).fetchall()


def closing_message(db: sqlite3.Connection, session: str) -> sqlite3.Row | None:
    """Return the assistant's, unless it answers a program, a tidy or something pasted."""
    row: sqlite3.Row | None = db.execute(
        """SELECT * FROM (SELECT * FROM messages WHERE session = ?
            ORDER BY seq DESC LIMIT 1) AS last
        WHERE role = 'assistant' AND form = 'prose'
            AND NOT EXISTS (SELECT 1 FROM messages WHERE id = last.prompt
                AND form IN ('script', 'rewound'))
            AND NOT EXISTS (SELECT 1 FROM statements WHERE source = last.prompt AND NOT own)""",
        (session,),
    ).fetchone()
    return row


def retired_in(db: sqlite3.Connection, session: str) -> list[str]:
    """Return the words of a session that were since replaced, corrected or forgotten."""
    rows = db.execute(
        """SELECT statements.text FROM statements CROSS JOIN memories ON memories.id = memory
        WHERE statements.session = ? AND (status IN (?, ?)
            OR statements.said_at * 1000 < corrected)""",
        (session, kinds.REPLACED, kinds.FORGOTTEN),
    )
    return [text for (text,) in rows]


def edited_in(db: sqlite3.Connection, session: str, since: int) -> list[str]:
    """Return the files, the latest first."""
    query = """SELECT path FROM edits WHERE at >= ? AND session = ?
        GROUP BY path ORDER BY max(at) DESC, path"""
    return [path for (path,) in db.execute(query, (since, session))]
