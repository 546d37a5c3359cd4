"""Where Codex files its rollouts, and how to know one."""

import os
from collections.abc import Iterable
from pathlib import Path

from memlora.clients.codex import codex_home
from memlora.clients.records import Record, mapping, string


def transcript_files() -> Iterable[Path]:
    for area in ("archived_sessions", "sessions"):
        for folder, _, names in sorted(os.walk(os.path.join(codex_home(), area))):
            for name in sorted(names):
                if name.endswith((".jsonl", ".jsonl.zst")):
                    yield Path(folder, name)


def identify(record: Record, name: str) -> tuple[str, str | None, bool] | None:
    kind, payload = record.get("type"), mapping(record.get("payload"))
    if kind == "session_meta":
        return string(payload.get("id")) or name, string(payload.get("cwd")) or None, True
    return (name, None, True) if kind == "event_msg" and payload else None
