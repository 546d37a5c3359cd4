"""Finds a project's past sessions in the clients' own folders."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from memlora.clients.rollout_watch import codex_home
from memlora.clients.transcripts import Transcript, identify

_FOLDER_NAME_LIMIT = 200  # Claude Code cuts a longer name here, and adds a hash


def claude_home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def discover(
    roots: Sequence[str],
    belongs: Callable[[str], bool],
    client: str | None = None,
    since: float = 0,
) -> Iterator[Transcript]:
    """Yield the sessions written to after `since` whose launch folder `belongs`.

    `roots` only narrows down which of Claude Code's folders are opened.
    """
    belongs = cache(belongs)
    claude = _claude_files(roots) if client != "codex" else ()
    codex = _codex_files() if client != "claude" else ()
    for path in chain(claude, codex):
        try:
            transcript = identify(path) if path.stat().st_mtime >= since else None
        except OSError:
            # The client may archive or delete a file at any moment.
            continue
        if transcript and transcript.cwd and belongs(transcript.cwd):
            yield transcript


def _claude_files(roots: Sequence[str]) -> Iterable[Path]:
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


def _codex_files() -> Iterable[Path]:
    for area in ("archived_sessions", "sessions"):
        for folder, _, names in sorted(os.walk(os.path.join(codex_home(), area))):
            for name in sorted(names):
                if name.endswith((".jsonl", ".jsonl.zst")):
                    yield Path(folder, name)
