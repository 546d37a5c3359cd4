"""Where Claude Code files its transcripts, and how to know one."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from memlora.clients.records import Record, string


def claude_home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def transcript_files(roots: Sequence[str]) -> Iterable[Path]:
    """A folder's name proves nothing, since the user can choose it: only the records tell."""
    return sorted(claude_home().glob("projects/*/*.jsonl"))


def identify(record: Record, name: str) -> tuple[str, str | None, bool] | None:
    kind = record.get("type")
    is_message = kind in ("user", "assistant") and "message" in record
    if is_message or ("sessionId" in record and "cwd" in record):
        # Subagents' files, and resumed sessions in early versions, carry another's session id.
        session = string(record.get("sessionId")) or name
        key = session if session == name else f"{session}/{name}"
        return key, string(record.get("cwd")) or None, True
    if kind == "file-history-snapshot" or (kind and record.keys() & {"sessionId", "leafUuid"}):
        return name, None, False  # A session may hold only bookkeeping.
    return None


def memory_files(root: str) -> list[Path]:
    folders = (
        each for each in claude_home().glob("projects/*") if each.name.lower() == _folder_name(root)
    )
    return sorted(
        path for folder in folders for path in folder.glob("memory/*.md") if path.is_file()
    )
