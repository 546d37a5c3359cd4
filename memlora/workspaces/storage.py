"""Small helpers for what workspaces keep on disk."""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from memlora.errors import MemloraError
from memlora.locks import try_lock

Json = dict[str, Any]

_LOCK_WAIT_SECONDS = 300


def now() -> str:
    """The time as JavaScript prints it, which is what AWBS's JSON holds."""
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def pretty(value: object) -> bytes:
    """Return readable JSON. A file name that is not UTF-8 survives as escapes."""
    return escaped(json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode()


def one_line(value: object) -> bytes:
    return escaped(json.dumps(value, ensure_ascii=False) + "\n").encode()


def escaped(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def read_object(path: Path, advice: str) -> Json:
    try:
        value = json.loads(path.read_bytes())
    except ValueError as error:
        raise MemloraError(f"Cannot parse {path}: {error}. {advice}") from error
    if not isinstance(value, dict):
        raise MemloraError(f"{path} must hold a JSON object. {advice}")
    return value


def write_under(folder: Path, path: str, content: bytes) -> None:
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    (folder / path).write_bytes(content)


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Hold a lock against other threads and processes. The system frees it if we are killed."""
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    while (descriptor := try_lock(str(path))) is None:
        if time.monotonic() > deadline:
            raise MemloraError(f"Another workspace command holds {path}. Let it end, then retry.")
        time.sleep(0.01)
    try:
        yield
    finally:
        os.close(descriptor)
