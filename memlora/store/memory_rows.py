"""Moving `Standing`'s memories to and from their table."""

import json
import math
import sqlite3
from collections import Counter
from collections.abc import Iterable

from memlora import kinds
from memlora.store import memory_index
from memlora.store.people import People
from memlora.supersession.standing import ME, Memory, Standing, Statement, moment

# What a user says in this many sessions is worth a look, however it is rated.
HABIT = 3
_HEARD_BONUS, _DOUBLED_SESSIONS_BONUS = 1.0, 1.0
_REPEATS_READ = 200

_FROM_WORDING = (
    "type",
    "text",
    "key",
    "scope",
    "branch",
    "paths",
    "topics",
    "file",
    "line",
    "loaded_by",
)
_FROM_VOICE = ("authority", "author", "client", "session", "said_at")


def load_statement(db: sqlite3.Connection, people: People, statement: str) -> Statement | None:
    row = _row(db, "statements", statement)
    if row is None:
        return None
    same = ("id", "type", "text", "authority", "score", "corrects", "trust")
    return Statement(
        moment=moment(row["said_at"], row["position"]),
        person=people.person(row["author"]),
        is_filed=bool(row["file"]) and row["trust"] == kinds.CONFIRMED,
        standing=bool(row["standing"]),
        plain=bool(row["plain"]),
        gathers=bool(row["gathers"]),
        **{name: row[name] for name in same},
    )


def load_into(state: Standing, db: sqlite3.Connection, people: People, statement: str) -> bool:
    """Load a statement's memory and its successor; return False if they are not folded yet."""
    row = _row(db, "statements", statement)
    memory = _load(state, db, people, row["memory"]) if row else None
    if memory is None:
        return False
    state.memory_of[statement] = memory
    return not memory.replaced_by or _load(state, db, people, memory.replaced_by) is not None


def save(state: Standing, db: sqlite3.Connection) -> None:
    db.executemany(
        "UPDATE statements SET memory = ?1 WHERE id = ?2 AND memory IS NOT ?1",
        [(memory.id, statement) for statement, memory in state.memory_of.items()],
    )
    for memory in state.memories.values():
        before, values = _row(db, "memories", memory.id), _columns(db, memory)
        db.execute(
            f"""INSERT INTO memories ({", ".join(values)}) VALUES (:{", :".join(values)})
            ON CONFLICT (id) DO UPDATE SET {", ".join(f"{name} = :{name}" for name in values)}""",
            values,
        )
        memory_index.update(db, before, _row(db, "memories", memory.id))


def delete(db: sqlite3.Connection, memories: Iterable[str]) -> None:
    for before in filter(None, [_row(db, "memories", memory) for memory in memories]):
        db.execute("DELETE FROM memories WHERE seq = ?", (before["seq"],))
        memory_index.update(db, before, None)


def _columns(db: sqlite3.Connection, memory: Memory) -> dict[str, object]:
    speaker = memory.voice or memory.wording
    wording, voice = (_row(db, "statements", said.id) for said in (memory.wording, speaker))
    assert wording and voice
    sessions, is_fixed = _repeats(db, memory) if memory.mentions > 1 else (1, False)
    trust = memory.wording.trust
    if is_fixed and trust == kinds.HEARD:
        trust = kinds.CANDIDATE
    is_current = memory.status == kinds.CURRENT
    waits = is_current and trust != kinds.CONFIRMED and memory.wording.person == ME and not is_fixed
    return {
        **{name: wording[name] for name in _FROM_WORDING},
        **{name: voice[name] for name in _FROM_VOICE},
        "id": memory.id,
        "status": kinds.CANDIDATE if is_current and trust == kinds.CANDIDATE else memory.status,
        "replaced_by": memory.replaced_by,
        "disputed_by": memory.disputed_by,
        "voices": json.dumps(sorted(memory.voices)),
        "mentions": memory.mentions,
        "last_at": memory.last // 1000,
        "corrected": memory.corrected,
        "touched": memory.touched,
        "wording": memory.wording.id,
        "voice": speaker.id,
        "mine": speaker.person == ME,
        "trust": trust,
        "standing": memory.standing,
        "sessions": sessions,
        "promise": _promise(memory.wording, sessions) if waits else None,
        "checks": wording["checks"] or _derived_checks(memory.wording, trust),
    }


def _repeats(db: sqlite3.Connection, memory: Memory) -> tuple[int, bool]:
    """Return in how many sessions the user said it, and whether it is some wrapper's fixed text.

    People repeat a sentence, but only a program repeats the text around it too.
    """
    rows = db.execute(
        """SELECT session, setting FROM statements
        WHERE memory = ? AND authority = ? AND own AND session != '' LIMIT ?""",
        (memory.id, kinds.USER, _REPEATS_READ),
    ).fetchall()
    settings = {(session, side) for session, setting in rows for side in setting.split()}
    most = max(Counter(side for _, side in settings).values(), default=0)
    return max(len({session for session, _ in rows}), 1), most >= HABIT


def _promise(wording: Statement, sessions: int) -> float | None:
    if wording.trust == kinds.CANDIDATE and wording.score <= 0 and sessions < HABIT:
        return None
    bonus = _HEARD_BONUS * (wording.trust == kinds.HEARD)
    return round(max(wording.score, 0) + bonus + _DOUBLED_SESSIONS_BONUS * math.log2(sessions), 3)


def _derived_checks(wording: Statement, trust: str) -> str:
    if trust == kinds.CANDIDATE or wording.type == kinds.RETRACTION:
        return "[]"
    # Compiling its patterns takes longer than most commands that open the store.
    from memlora.guard.derivation import derive

    is_a_persons = trust == kinds.CONFIRMED or wording.authority == kinds.USER
    return json.dumps(derive(wording.type, wording.text, is_a_persons))


def _row(db: sqlite3.Connection, table: str, name: str) -> sqlite3.Row | None:
    row: sqlite3.Row | None = db.execute(f"SELECT * FROM {table} WHERE id = ?", (name,)).fetchone()
    return row


def _load(state: Standing, db: sqlite3.Connection, people: People, memory: str) -> Memory | None:
    if memory not in state.memories:
        row = _row(db, "memories", memory)
        wording = load_statement(db, people, row["wording"]) if row else None
        if row is None or wording is None:
            return None
        state.memories[memory] = Memory(
            id=memory,
            wording=wording,
            status=kinds.CURRENT if row["status"] == kinds.CANDIDATE else row["status"],
            replaced_by=row["replaced_by"],
            disputed_by=row["disputed_by"],
            voices=set(json.loads(row["voices"])),
            mentions=row["mentions"],
            last=moment(row["last_at"]),
            corrected=row["corrected"],
            touched=row["touched"],
            voice=None if row["voice"] == wording.id else load_statement(db, people, row["voice"]),
            standing=bool(row["standing"]),
        )
    return state.memories[memory]
