"""Where Claude Code files its transcripts, and how to know one."""

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from memlora.clients.records import Record, string

_FOLDER_NAME_LIMIT = 200  # Claude Code cuts a longer name here, and adds a hash


def claude_home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def transcript_files(roots: Sequence[str]) -> Iterable[Path]:
    # macOS may spell "é" as two characters, where the client has one.
    spellings = [*roots, *(unicodedata.normalize("NFC", root) for root in roots)]
    prefixes = tuple(map(_folder_name, spellings))
    for folder in sorted(claude_home().glob("projects/*")):
        if folder.name.lower().startswith(prefixes):
            yield from sorted(folder.glob("*.jsonl"))


def _folder_name(root: str) -> str:
    # JavaScript counts a character outside the basic plane, such as an emoji, as two.
    name = re.sub(r"[^A-Za-z0-9]", lambda match: "--" if match[0] > "\uffff" else "-", root)
    return name[:_FOLDER_NAME_LIMIT].lower()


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
