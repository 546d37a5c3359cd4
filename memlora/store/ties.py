"""Which memories were said as which files were edited, and which mention a name."""

import json
import sqlite3

from memlora import kinds
from memlora.text.words import terms

# A turn that changed more files than this was about none of them in particular.
MAX_FILES_IN_A_TURN = 8
_CURRENT = f"memories.status = '{kinds.CURRENT}' AND memories.type != '{kinds.RETRACTION}'"
# What was said in the message that asked for an edit, or in the answer to it.
# CROSS JOIN makes SQLite start from the few edits; left to itself, it scans all statements.
_EDITS_AND_MEMORIES = f"""edits
    CROSS JOIN statements ON statements.session = edits.session
    CROSS JOIN messages AS said ON said.id = statements.source
    CROSS JOIN memories ON memories.id = statements.memory
    WHERE edits.prompt = CASE said.role WHEN 'user' THEN said.id ELSE said.prompt END
    AND (SELECT count(*) FROM edits AS turn WHERE turn.prompt = edits.prompt)
        <= {MAX_FILES_IN_A_TURN}
    AND {_CURRENT}"""


def edited_with(db: sqlite3.Connection, memories: list[str]) -> list[str]:
    """Return the paths, the latest first."""
    rows = db.execute(
        f"""SELECT edits.path FROM {_EDITS_AND_MEMORIES}
        AND statements.memory IN (SELECT value FROM json_each(?)) ORDER BY edits.at DESC""",
        (json.dumps(memories),),
    )
    return [path for (path,) in rows]


def said_around_edits(db: sqlite3.Connection, spellings: list[str]) -> list[str]:
    rows = db.execute(
        f"""SELECT DISTINCT memories.id FROM {_EDITS_AND_MEMORIES}
        AND edits.path IN (SELECT value FROM json_each(?))
        ORDER BY memories.said_at DESC, memories.id""",
        (json.dumps(spellings),),
    )
    return [memory for (memory,) in rows]


def mentioning(db: sqlite3.Connection, names: list[str]) -> list[sqlite3.Row]:
    """Return the id and text of each memory that has the words of one of the names."""
    phrases = {f'"{phrase}"' for name in names if (phrase := " ".join(terms(name)))}
    if not phrases:
        return []
    return db.execute(
        f"""SELECT id, text FROM memories WHERE {_CURRENT}
        AND seq IN (SELECT rowid FROM memory_terms WHERE memory_terms MATCH ?)
        ORDER BY said_at DESC, id""",
        (" OR ".join(phrases),),
    ).fetchall()
