"""Where Claude Code files its transcripts, and how to know one."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from memlora.clients.records import Record, string


def claude_home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def transcript_files() -> Iterable[Path]:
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
    # JavaScript counts a character outside the basic plane, such as an emoji, as two.
    name = re.sub(r"[^A-Za-z0-9]", lambda match: "--" if match[0] > "\uffff" else "-", root)
    return sorted(filter(Path.is_file, (claude_home() / "projects" / name).glob("memory/*.md")))
