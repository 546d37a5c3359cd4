"""The current memories as a page for a repository's docs. The same memories give the same page."""

import json
import re
import sqlite3

from memlora import clock, kinds
from memlora.store.reading import list_memories, open_conflicts

SECTIONS = {
    kinds.HARD: "Rules",
    kinds.DECISION: "Decisions",
    kinds.SOFT: "Preferences",
    kinds.DEAD_END: "Tried and abandoned",
}

_CODE_OR_MARKUP = re.compile(r"((?<!`)`[^`]+`(?!`))|[\\`*_\[\]<>#|~&$]")


def page(db: sqlite3.Connection) -> str:
    memories = [memory for memory in list_memories(db) if not memory["file"]]
    disputed = {memory for pair in open_conflicts(db) for memory in pair}
    parts = [
        "# Project memory",
        "Written by `memlora export`. To change a note, change the memory.",
    ]
    for kind, title in SECTIONS.items():
        bullets = [
            _bullet(each, each["id"] in disputed) for each in memories if each["type"] == kind
        ]
        parts += [f"## {title}", "\n".join(bullets)] if bullets else []
    return "\n\n".join(parts)


def _bullet(memory: sqlite3.Row, disputed: bool) -> str:
    remarks = [clock.iso(memory["said_at"]).partition("T")[0]]
    if memory["authority"] == kinds.ASSISTANT:
        remarks.append("stated by the assistant")
    if memory["branch"]:
        remarks.append(_escaped(f"on the branch {memory['branch']}"))
    if paths := json.loads(memory["paths"]):
        remarks.append(_escaped(f"only in {', '.join(paths)}"))
    if disputed:
        remarks.append("may conflict with another note")
    return f"- {_escaped(memory['text'])} ({', '.join(remarks)})"


def _escaped(text: str) -> str:
    """Keep inline code; everything else that Markdown or HTML would act on stays text."""
    return _CODE_OR_MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", " ".join(text.split()))
