"""How memories look to the model: recorded notes, with who and when, in a closed frame."""

import json
import sqlite3

from memlora import clock, kinds
from memlora.display import TYPE_LABELS
from memlora.store.reading import SHORT_ID

MAX_BYTES = 8_800
OPENING, CLOSING = "<memlora-notes>", "</memlora-notes>"

_MAX_AUTHOR_CHARS = 80


class Audience:
    """Who is told: a client, which may load some rule files itself, in a session on some branch."""

    def __init__(self, root: str, client: str = "", session: str = "") -> None:
        self.root, self.client, self.session = root, client, session
        self._branch: str | None = None

    @property
    def branch(self) -> str:
        if self._branch is None:
            from memlora.branches import current_branch

            self._branch = current_branch(self.root)
        return self._branch

    def is_bound_by(self, memory: sqlite3.Row) -> bool:
        return not memory["branch"] or memory["branch"] == self.branch

    def needs(self, memory: sqlite3.Row) -> bool:
        return self.is_bound_by(memory) and self.client not in memory["loaded_by"].split()


def framed(lines: list[str]) -> str:
    return "\n".join((OPENING, *lines, CLOSING))


def size(text: str) -> int:
    """Return the bytes that a line takes, with its line break."""
    return len(text.encode()) + 1


def inert(text: str) -> str:
    """Return one line with no control characters, which can neither close nor fake a frame."""
    if not text.isprintable():
        text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    first, *rest = text.split("<")
    return first + "".join(
        ("‹" if part.lstrip().lower().startswith(("/", "memlora", "system")) else "<") + part
        for part in rest
    )


def source(memory: sqlite3.Row) -> str:
    """Return who said it and when."""
    if memory["file"]:
        return f"from {inert(memory['file'])}"
    person = "user" if memory["mine"] else f"teammate {inert(memory['author'][:_MAX_AUTHOR_CHARS])}"
    who = {
        kinds.ASSISTANT: "assistant" if memory["mine"] else f"assistant of {person}",
        kinds.ACCEPTED: f"accepted by {person}",
    }.get(memory["authority"], person)
    doubt = "" if memory["trust"] == kinds.CONFIRMED else ", unconfirmed"
    return f"{who}, {clock.day(memory['said_at'])}{doubt}"


def bullet(memory: sqlite3.Row, disputes: dict[str, str], details: str = "") -> str:
    rival = disputes.get(memory["id"])
    paths = memory["paths"] != "[]" and inert(f"only in {', '.join(json.loads(memory['paths']))}")
    remarks = [details, paths, rival and f"may conflict with [{rival[:SHORT_ID]}]"]
    remark = "; ".join(filter(None, remarks))
    line = f"- [{memory['id'][:SHORT_ID]}] {inert(memory['text'])}"
    return f"{line} ({remark})" if remark else line


def notes(
    heading: str, memories: list[sqlite3.Row], disputes: dict[str, str]
) -> tuple[str, list[sqlite3.Row]]:
    """Return as many memories as fit under a heading: the text, and those it holds."""
    lines, room = [heading], MAX_BYTES - size(framed([heading]))
    for memory in memories:
        line = bullet(memory, disputes, f"{TYPE_LABELS[memory['type']]}, {source(memory)}")
        room -= size(line)
        if room < 0:
            break
        lines.append(line)
    return framed(lines), memories[: len(lines) - 1]
