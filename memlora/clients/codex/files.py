"""Where Codex files its rollouts, and how to know one."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from memlora.clients.codex import codex_home
from memlora.clients.records import Record, mapping, string


def transcript_files() -> Iterable[Path]:
    for area in ("archived_sessions", "sessions"):
        for folder, _, names in sorted(os.walk(os.path.join(codex_home(), area))):
            for name in sorted(names):
                if name.endswith((".jsonl", ".jsonl.zst")):
                    yield Path(folder, name)


def cut_off(thread: str, segment: str, base: Record) -> Iterator[tuple[Path, int]]:
    """Yield the files of a thread that a segment does not build on, each from an offset on.

    Editing a prompt begins a new file, a segment, whose `base` is the point that it goes on from.
    """
    files = {
        _segment(path.name, thread): path for path in transcript_files() if thread in path.name
    }
    kept, end = string(base.get("thread_id")), base.get("end_byte_offset")
    kept = "" if kept == thread else kept
    if kept in files and base and isinstance(end, int) and end >= 0:
        yield files[kept], end
    for other in sorted(files):  # Segments' ids begin with their time.
        if other < segment and not (base and kept in files and other <= kept):
            yield files[other], 0


def _segment(name: str, thread: str) -> str:
    return name.partition(f"{thread}_")[2].partition(".")[0]


def identify(record: Record, name: str) -> tuple[str, str | None, bool] | None:
    kind, payload = record.get("type"), mapping(record.get("payload"))
    if kind == "session_meta":
        thread = string(payload.get("id")) or name
        segment = _segment(name, thread)
        return (
            f"{thread}/{segment}" if segment else thread,
            string(payload.get("cwd")) or None,
            True,
        )
    return (name, None, True) if kind == "event_msg" and payload else None
