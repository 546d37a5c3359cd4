"""Where a memory came from and what became of it, in the form that `why --json` prints."""

import sqlite3
from typing import Any

from memlora import clock, kinds
from memlora.store import events, evidence, inbox, reading, statements
from memlora.store.view_links import changesets_of

Json = dict[str, Any]

CONTEXT_CHARS = 300
_WAYS = {
    kinds.EXPLICIT: "{author} asked to remember it",
    kinds.USER: "{author} said it",
    kinds.ACCEPTED: "{author} accepted the assistant's proposal",
    kinds.ASSISTANT: "the assistant said it to {author}",
}
_ACT_NAMES = {
    events.FORGOT: "forgot it",
    events.PURGED: "purged it",
    events.CHOSE: "settled a conflict over it",
    events.KEPT_BOTH: "kept it",
}


def trace(db: sqlite3.Connection, memory: sqlite3.Row) -> Json:
    """Return a memory with its evidence, people's acts on it, and the memories around it."""
    pairs = reading.open_conflicts(db, [memory["id"]])
    rivals = [other for pair in pairs for other in pair if other != memory["id"]]
    return reading.as_json(memory) | {
        "disputed_by": memory["disputed_by"],
        "doubt": next((r["reason"] for r in inbox.doubted(db) if r["id"] == memory["id"]), None),
        "evidence": evidence_for(db, memory["id"]),
        "acts": sorted(_acts(db, memory) + _applies(db, memory), key=lambda act: act["at"]),
        "replaced": [reading.as_json(older) for older in _predecessors(db, memory)],
        "successors": [reading.as_json(newer) for newer in _successors(db, memory)],
        "may_conflict_with": [reading.as_json(reading.find_memory(db, other)) for other in rivals],
    }


def evidence_for(db: sqlite3.Connection, memory: str) -> list[Json]:
    """Return each time that a memory was said, the oldest first."""
    said = statements.of_memory(db, memory)
    texts = {statement["id"]: statement["text"] for statement in said}
    return [_evidence(db, each, texts.get(each["corrects"]) == each["text"]) for each in said]


def how_it_was_said(said: Json) -> str:
    """Describe one entry of a trace's evidence."""
    if said["correction"]:
        return f"{said['author']} {'confirmed' if said['unchanged'] else 'corrected'} it"
    return (
        f"{said['file']} says it"
        if said["file"]
        else _WAYS[said["authority"]].format(author=said["author"])
    )


def _evidence(db: sqlite3.Connection, statement: sqlite3.Row, unchanged: bool) -> Json:
    plain = ("type", "text", "authority", "author", "client", "session")
    return {name: statement[name] for name in plain} | {
        "said_at": clock.iso(statement["said_at"]),
        "correction": statement["corrects"] is not None,
        "unchanged": unchanged,
        "file": f"{statement['file']}:{statement['line']}" if statement["file"] else None,
        "context": _context(db, statement),
    }


def _context(db: sqlite3.Connection, statement: sqlite3.Row) -> Json | None:
    """Return the original words amid their message; None if that is not on this device."""
    message = evidence.find(db, statement["source"])
    if message is None:
        return None
    text, start, end = message["text"], statement["quote_start"], statement["quote_end"]
    previous = evidence.find(db, message["previous"])
    # A proposal becomes a memory at the moment that the user accepts it.
    accepting = db.execute(
        "SELECT * FROM messages WHERE session = ? AND at = ? AND role = 'user' AND id != ?",
        (statement["session"], statement["said_at"], message["id"]),
    ).fetchone()
    return {
        "previous": previous and {"role": previous["role"], "text": _tail(previous["text"])},
        "role": message["role"],
        "before": _tail(text[:start]),
        "quote": text[start:end],
        "after": _head(text[end:]),
        "accepted_with": accepting and _head(accepting["text"]),
    }


def _head(text: str) -> str:
    return text if len(text) <= CONTEXT_CHARS else text[:CONTEXT_CHARS] + "…"


def _tail(text: str) -> str:
    return text if len(text) <= CONTEXT_CHARS else "…" + text[-CONTEXT_CHARS:]


def _acts(db: sqlite3.Connection, memory: sqlite3.Row) -> list[Json]:
    """Return what people did to it, by a command or by saying "forget that"."""
    rows = db.execute(
        """WITH its AS (SELECT id FROM statements WHERE memory = ?1)
        SELECT kind, author, at FROM acts WHERE target IN its OR other IN its
        UNION SELECT ?2, said.author, said_at FROM links JOIN statements AS said ON said.id = newer
            WHERE older IN its AND relation = ?3 AND type = ?4
        ORDER BY at""",
        (memory["id"], events.FORGOT, kinds.REPLACES, kinds.RETRACTION),
    )
    return [
        {"act": _ACT_NAMES[kind], "author": author, "at": clock.iso(at)}
        for kind, author, at in rows
        if kind != events.PURGED or memory["text"] == kinds.ERASED
    ]


def _applies(db: sqlite3.Connection, memory: sqlite3.Row) -> list[Json]:
    return [
        {
            "act": f"applied {event.subject} from the view where it was said",
            "author": event.author,
            "at": clock.iso(event.at),
        }
        for event in changesets_of(db, memory["id"])
    ]


def _predecessors(db: sqlite3.Connection, memory: sqlite3.Row) -> list[sqlite3.Row]:
    """Return all that it replaced, directly or not, the oldest first."""
    return db.execute(
        """WITH RECURSIVE line (id) AS (
            SELECT ?1 UNION SELECT memories.id FROM memories JOIN line ON replaced_by = line.id)
        SELECT * FROM memories WHERE id IN line AND id != ?1 ORDER BY said_at, id""",
        (memory["id"],),
    ).fetchall()


def _successors(db: sqlite3.Connection, memory: sqlite3.Row) -> list[sqlite3.Row]:
    """Return what replaced it, what replaced that, and so on."""
    line = {memory["id"]: memory}
    while (successor := memory["replaced_by"]) and successor not in line:
        line[successor] = memory = reading.find_memory(db, successor)
    return list(line.values())[1:]


def disputed(db: sqlite3.Connection) -> list[sqlite3.Row]:
    """Return this user's current memories that a teammate wanted gone."""
    query = "SELECT * FROM memories WHERE disputed_by IS NOT NULL AND status = ? ORDER BY said_at"
    return db.execute(query, (kinds.CURRENT,)).fetchall()


def unsettled(db: sqlite3.Connection) -> list[tuple[str, ...]]:
    """Return all that awaits review: the ids of each pair, and of each disputed or doubted
    memory.
    """
    alone = {memory["id"]: 0 for memory in (*disputed(db), *inbox.doubted(db))}
    return [*reading.open_conflicts(db), *((memory,) for memory in alone)]
