"""Reads a transcript of any client from a cursor."""

import codecs
from collections.abc import Iterator
from copy import copy, deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from memlora import clients
from memlora.clients.hindsight import Found, Reread
from memlora.clients.lines import Lines
from memlora.clients.records import Record, parse, string
from memlora.conversation import Item, Message, Revision

if TYPE_CHECKING:
    from memlora.clients.interface import Reader

MAX_MESSAGE_CHARACTERS = 1_000_000
STEP_BYTES = 1 << 20
TAIL_BYTES = 8 << 20
TIDY_TURNS = 4
_LINES_TO_IDENTIFY = 2000


@dataclass(frozen=True, slots=True)
class Transcript:
    path: Path
    client: str
    id: str  # the same after the file is moved, archived or compressed
    cwd: str | None

    @property
    def session(self) -> str:
        """A session may have several transcripts."""
        return self.id.partition("/")[0]


@dataclass(frozen=True)
class Cursor:
    """Where reading stopped. It is stored as JSON, and holds nothing that anyone said."""

    offset: int = 0
    fingerprint: str = ""
    state: Record = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Step:
    items: list[Item]
    cursor: Cursor
    skipped: int  # lines since the previous step that were unreadable or too long


def identify(path: Path) -> Transcript | None:
    """Say whose transcript this is; None if it is missing, too short to tell, or something else."""
    if not path.is_file():
        return None
    name = string(path.name).removesuffix(".zst").removesuffix(".jsonl")
    so_far = None
    for _, line in zip(range(_LINES_TO_IDENTIFY), Lines(path), strict=False):
        record = parse(line or b"") or {}
        for client in clients.CLIENTS:
            if found := client.identify(record, name):
                so_far = Transcript(path, client.name, *found[:2])
                if found[2]:
                    return so_far
    return so_far


def latest_records(path: Path) -> Iterator[tuple[Transcript, Record]]:
    """Yield the records near a transcript's end, the last first."""
    if transcript := identify(path):
        lines = Lines(path)
        lines.offset = max(0, path.stat().st_size - TAIL_BYTES)
        for line in reversed(list(lines)):
            yield transcript, parse(line or b"") or {}


def read(transcript: Transcript, cursor: Cursor, trust_scripts: bool = False) -> Iterator[Step]:
    """Yield what follows the cursor, or everything if the file has been truncated or rewritten.

    Each step's cursor is a safe place to stop. The last step is at the last whole line.
    With `trust_scripts`, even a single headless prompt is a person's.
    """
    lines = Lines(transcript.path)
    resumed = lines.resume(cursor.offset, cursor.fingerprint)
    # The file's time stands in until a record gives one.
    state = {"at": int(transcript.path.stat().st_mtime * 1000)} | (cursor.state if resumed else {})
    state |= {"is_person": True} if trust_scripts else {}
    reader = clients.named(transcript.client).reader(
        transcript.id, deepcopy(state), lines.record_at
    )

    def step(items: list[Item], skipped: int) -> Step:
        so_far = {name: copy(value) for name, value in vars(reader.state).items()}
        return Step(items, Cursor(lines.offset, lines.fingerprint, so_far), skipped)

    skipped, last_step = 0, lines.offset
    for line in lines:
        start = lines.offset - len(line or b"")
        found = None if line is None else _items(reader, line, start)
        skipped += found is None
        found = _noting_tidies(transcript, reader, line or b"", found or [])
        items = [
            _revision(transcript, reader, each, start) if isinstance(each, Reread) else each
            for each in found
        ]
        if items or lines.offset - last_step >= STEP_BYTES:
            yield step(items, skipped)
            skipped, last_step = 0, lines.offset
    yield step([], skipped)


def _noting_tidies(
    transcript: Transcript, reader: "Reader", line: bytes, found: list[Found]
) -> list[Found]:
    """Mark what the assistant says from reading the inbox until it has settled it."""
    state = reader.state
    if b"memlora" in line and (b"inbox" in line or b"settle" in line):
        for tool, given in clients.named(transcript.client).calls(parse(line) or {}):
            if tool.endswith("memlora__inbox"):
                state.tidy_turns = TIDY_TURNS
            elif tool.endswith("memlora__settle") and not given.get("dry_run"):
                state.tidy_turns = 1
    for at, item in enumerate(found if state.tidy_turns else ()):
        if isinstance(item, Message) and item.role == "user":
            state.tidy_turns = max(state.tidy_turns - 1, 0)
        elif isinstance(item, Message) and state.tidy_turns:
            found[at] = replace(item, form="tidy")
    return found


def _revision(transcript: Transcript, present: "Reader", asked: Reread, end: int) -> Revision:
    """Read a stretch again, so that a cursor need not list its messages."""
    lines = Lines(asked.path or transcript.path)
    lines.offset = asked.start
    state = deepcopy(vars(present.state)) | asked.state
    reader = clients.named(transcript.client).reader(transcript.id, state, lines.record_at)
    said: list[Message] = []
    for line in filter(None, lines):
        if not asked.path and lines.offset > end:
            break
        found = _items(reader, line, lines.offset - len(line)) or ()
        said += [each for each in found if isinstance(each, Message)]
    return Revision(
        tuple(replace(each, form="rewound") if asked.rewound else each for each in said)
    )


def _items(reader: "Reader", line: bytes, offset: int) -> list[Found] | None:
    """Return what the line holds, or None if it cannot be read."""
    looks_whole = line.startswith(b"{") and line.endswith((b"}\n", b"}\r\n"))
    if not (reader.wants(line) if looks_whole else line.removeprefix(codecs.BOM_UTF8).strip()):
        return []
    record = parse(line)
    if record is None:
        return None
    items: list[Found] = []
    for item in reader.items(record, offset):
        if not isinstance(item, Message):
            items.append(item)
        elif len(item.text) > MAX_MESSAGE_CHARACTERS:
            return None
        elif text := item.text.replace("\r\n", "\n").replace("\0", "").strip():
            items.append(replace(item, text=text))
    return items
