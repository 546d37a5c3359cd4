"""The inbox, with the words around each entry."""

import sqlite3
from typing import Any

from memlora import kinds
from memlora.extraction.cues import is_for_all_projects
from memlora.store import evidence, inbox, statements
from memlora.store.reading import as_json
from memlora.store.tombstones import BLANK

AROUND_CHARS = 200

Json = dict[str, Any]


def entries(db: sqlite3.Connection, limit: int, offset: int = 0) -> list[Json]:
    return [_entry(db, memory) for memory in inbox.entries(db, limit, offset)]


def hints(entry: Json) -> list[str]:
    """Return what a reader should know of an entry besides its words."""
    found = {
        "heard": entry["trust"] == kinds.HEARD,
        f"doubted: {entry['doubt']}": entry["doubt"],
        f"said in {entry['sessions']} sessions": entry["sessions"] > 1,
        "pasted or scripted": not entry["own"],
        f"said for the branch {entry['branch']}": entry["branch"],
        f"only in {', '.join(entry['paths'])}": entry["paths"],
        "could be personal": entry["could_be_personal"],
        "from the client's own memory": entry["file"] and entry["trust"] == kinds.CANDIDATE,
    }
    return [hint for hint, applies in found.items() if applies]


def _entry(db: sqlite3.Connection, memory: sqlite3.Row) -> Json:
    (said,) = statements.among(db, [memory["voice"]])
    before = after = ""
    if message := evidence.find(db, said["source"]):
        before, after = message["text"][: said["quote_start"]], message["text"][said["quote_end"] :]
        previous = None if before.strip() else evidence.find(db, message["previous"])
        if previous and previous["text"]:  # A reply that opens its message leans on the one before.
            before = f"{previous['text']}\n"
    is_persons = memory["authority"] in (kinds.USER, kinds.EXPLICIT)
    return as_json(memory) | {
        "before": before[-AROUND_CHARS:].replace(BLANK, ""),
        "after": after[:AROUND_CHARS].replace(BLANK, ""),
        "role": "user" if is_persons else "assistant",
        "sessions": memory["sessions"],
        "own": bool(said["own"]),
        "doubt": memory["reason"],
        "could_be_personal": is_persons and is_for_all_projects(memory["text"]),
    }
