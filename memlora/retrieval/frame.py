"""How memories look to the model: recorded notes, with who and when, in a closed frame."""

import sqlite3

from memlora import clock, kinds
from memlora.store.reading import SHORT_ID

MAX_BYTES = 8_800
OPENING, CLOSING = "<memlora-notes>", "</memlora-notes>"

_LABELS = {
    kinds.HARD: "rule",
    kinds.DEAD_END: "dead end",
    kinds.DECISION: "decision",
    kinds.SOFT: "preference",
}
_MAX_AUTHOR_CHARS = 80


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
    person = "user" if memory["mine"] else f"teammate {inert(memory['author'][:_MAX_AUTHOR_CHARS])}"
    who = {
        kinds.ASSISTANT: "assistant" if memory["mine"] else f"assistant of {person}",
        kinds.ACCEPTED: f"accepted by {person}",
    }.get(memory["authority"], person)
    return f"{who}, {clock.day(memory['said_at'])}"


def bullet(memory: sqlite3.Row, disputes: dict[str, str], details: str = "") -> str:
    rival = disputes.get(memory["id"])
    remarks = [details, rival and f"may conflict with [{rival[:SHORT_ID]}]"]
    remark = "; ".join(filter(None, remarks))
    line = f"- [{memory['id'][:SHORT_ID]}] {inert(memory['text'])}"
    return f"{line} ({remark})" if remark else line


def notes(
    heading: str, memories: list[sqlite3.Row], disputes: dict[str, str]
) -> tuple[str, list[sqlite3.Row]]:
    """Return as many memories as fit under a heading: the text, and those it holds."""
    lines, room = [heading], MAX_BYTES - size(framed([heading]))
    for memory in memories:
        line = bullet(memory, disputes, f"{_LABELS[memory['type']]}, {source(memory)}")
        room -= size(line)
        if room < 0:
            break
        lines.append(line)
    return framed(lines), memories[: len(lines) - 1]
