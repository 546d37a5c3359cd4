"""Moving `Standing`'s memories to and from their table."""

import json
import sqlite3
from collections.abc import Iterable

from memlora.store import memory_index
from memlora.store.people import People
from memlora.supersession.standing import ME, Memory, Standing, Statement, moment

_STATE = ("status", "replaced_by", "disputed_by", "voices", "mentions", "last_at", "corrected")
_OWN = ("id", *_STATE, "touched", "wording", "mine")
_FROM_WORDING = ("type", "text", "key", "authority", "author", "client", "session", "said_at")
_PUT_MEMORY = f"""
    INSERT INTO memories ({", ".join(_OWN + _FROM_WORDING)})
    SELECT :{", :".join(_OWN)}, {", ".join(_FROM_WORDING)} FROM statements WHERE id = :wording
    ON CONFLICT (id) DO UPDATE SET
        {", ".join(f"{name} = excluded.{name}" for name in _OWN + _FROM_WORDING)}"""


def load_statement(db: sqlite3.Connection, people: People, statement: str) -> Statement | None:
    row = db.execute("SELECT * FROM statements WHERE id = ?", (statement,)).fetchone()
    if row is None:
        return None
    return Statement(
        id=row["id"],
        moment=moment(row["said_at"], row["position"]),
        type=row["type"],
        text=row["text"],
        authority=row["authority"],
        person=people.person(row["author"]),
        score=row["score"],
        corrects=row["corrects"],
    )


def load_into(state: Standing, db: sqlite3.Connection, people: People, statement: str) -> bool:
    """Load a statement's memory and its successor; return False if they are not folded yet."""
    row = db.execute("SELECT memory FROM statements WHERE id = ?", (statement,)).fetchone()
    memory = _load(state, db, people, row["memory"]) if row else None
    if memory is None:
        return False
    state.memory_of[statement] = memory
    return not memory.replaced_by or _load(state, db, people, memory.replaced_by) is not None


def save(state: Standing, db: sqlite3.Connection) -> None:
    for memory in state.memories.values():
        before = _row(db, memory.id)
        values = {
            "id": memory.id,
            "status": memory.status,
            "replaced_by": memory.replaced_by,
            "disputed_by": memory.disputed_by,
            "voices": json.dumps(sorted(memory.voices)),
            "mentions": memory.mentions,
            "last_at": memory.last // 1000,
            "corrected": memory.corrected,
            "touched": memory.touched,
            "wording": memory.wording.id,
            "mine": memory.wording.person == ME,
        }
        db.execute(_PUT_MEMORY, values)
        memory_index.update(db, before, _row(db, memory.id))
    db.executemany(
        "UPDATE statements SET memory = ?1 WHERE id = ?2 AND memory IS NOT ?1",
        [(memory.id, statement) for statement, memory in state.memory_of.items()],
    )


def delete(db: sqlite3.Connection, memories: Iterable[str]) -> None:
    for before in filter(None, [_row(db, memory) for memory in memories]):
        db.execute("DELETE FROM memories WHERE seq = ?", (before["seq"],))
        memory_index.update(db, before, None)


def _row(db: sqlite3.Connection, memory: str) -> sqlite3.Row | None:
    row: sqlite3.Row | None = db.execute(
        "SELECT * FROM memories WHERE id = ?", (memory,)
    ).fetchone()
    return row


def _load(state: Standing, db: sqlite3.Connection, people: People, memory: str) -> Memory | None:
    if memory not in state.memories:
        row = _row(db, memory)
        wording = load_statement(db, people, row["wording"]) if row else None
        if row is None or wording is None:
            return None
        state.memories[memory] = Memory(
            id=memory,
            wording=wording,
            status=row["status"],
            replaced_by=row["replaced_by"],
            disputed_by=row["disputed_by"],
            voices=set(json.loads(row["voices"])),
            mentions=row["mentions"],
            last=moment(row["last_at"]),
            corrected=row["corrected"],
            touched=row["touched"],
        )
    return state.memories[memory]
