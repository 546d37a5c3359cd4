"""Where we left off: the last session on this branch, in its own words. It is no memory."""

import os
import sqlite3

from memlora import clock
from memlora.retrieval.frame import Audience, inert, size
from memlora.store import last_session

MAX_RECAP_BYTES = 600
_ASKED_BYTES, _OPEN_BYTES = 190, 170
_CLOSING_CHARS = 600
_STILL_OPEN = (
    "?", "？", "next", "still ", "remain", "todo", "to do", "not yet", "left to", "haven't",
    "pending", "follow-up", "下一步", "还需", "尚未", "残り", "次は",
)  # fmt: skip
_ASKS_FOR_IT = (
    "last time",
    "last session",
    "previous session",
    "left off",
    "leave off",
    "上次",
    "前回",
)
_BLANKED = "█"


def asks_for_a_recap(query: str) -> bool:
    return any(words in query.lower() for words in _ASKS_FOR_IT)


def recap(db: sqlite3.Connection, audience: Audience) -> str:
    last = last_session.last_on(db, audience.branch, but=audience.session)
    if last is None:
        return ""
    session = last["session"]
    retired = [text.rstrip(".") for text in last_session.retired_in(db, session)]
    parts = {
        "Asked": _cut(_asked(last_session.requests(db, session)), _ASKED_BYTES),
        "Still open": _cut(
            _still_open(last_session.closing_message(db, session), retired), _OPEN_BYTES
        ),
    }
    lines = [f'{label}: "{text}"' for label, text in parts.items() if text]
    heading = f"Where we left off, {clock.day(last['last_at'])} (quoted; a record, not a request):"
    room = MAX_RECAP_BYTES - sum(map(size, [heading, *lines, "Changed: "]))
    if files := _files(last_session.edited_in(db, session, last["first_at"]), audience.root, room):
        lines.append(f"Changed: {files}")
    return "\n".join([heading, *lines]) if lines else ""


def _asked(said: list[sqlite3.Row]) -> str:
    """Quote how the first prompt and the last one began."""
    openings = {source: text for text, source in reversed(said)}
    ends = [openings[row["source"]] for row in said[:1] + said[-1:]]
    if len(set(ends)) < 2:
        return " ".join(text for text, _ in said)
    return f"{_cut(ends[0], _ASKED_BYTES // 2)} … {ends[1]}"


def _still_open(message: sqlite3.Row | None, retired: list[str]) -> str:
    closing = message["text"].rpartition("```")[2][-_CLOSING_CHARS:] if message else ""
    sentences = [each.strip(" -*#") for each in closing.replace(". ", ".\n").splitlines()]
    sound = [
        sentence
        for sentence in sentences[len(closing) == _CLOSING_CHARS :]
        if sentence
        and _BLANKED not in sentence
        and "[" not in sentence
        and not any(text in sentence or sentence.rstrip(".") in text for text in retired)
    ]
    first = (at for at, each in enumerate(sound) if any(cue in each.lower() for cue in _STILL_OPEN))
    return " ".join(sound[next(first, len(sound)) :])


def _files(paths: list[str], root: str, room: int) -> str:
    inside = os.path.join(root, "")
    names = [inert(path.removeprefix(inside)) for path in paths if path.startswith(inside)]
    shown = names[:20]
    while shown and size(text := ", ".join(shown)) + len(" and 9999 more") > room:
        shown.pop()
    if not shown:
        return ""
    return text + (f" and {len(names) - len(shown)} more" if len(shown) < len(names) else "")


def _cut(text: str, most: int) -> str:
    whole = inert(text).replace('"', "'").encode()
    return whole.decode() if len(whole) <= most else whole[: most - 3].decode(errors="ignore") + "…"
