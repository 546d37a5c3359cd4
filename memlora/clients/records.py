"""One line of a transcript, and its fields. A field of the wrong type reads as empty."""

import hashlib
import json
from datetime import UTC, datetime
from typing import Any

Record = dict[str, Any]

# Past these, a time is a fault of some clock, and not every system could print it.
_YEARS = range(1971, 2400)
_DECODER = json.JSONDecoder(strict=False)


def parse(line: bytes) -> Record | None:
    try:
        record = _DECODER.decode(line.decode("utf-8", "replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def string(value: object) -> str:
    """Return text that can be stored: JSON may spell out a surrogate that UTF-8 cannot hold."""
    if not isinstance(value, str):
        return ""
    return value if value.isascii() else value.encode("utf-8", "replace").decode()


def mapping(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def sequence(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def mappings(value: object) -> list[Record]:
    return [item for item in sequence(value) if isinstance(item, dict)]


def texts(content: object) -> list[str]:
    """Return the text of a message's content, which is a string or a list of blocks."""
    if isinstance(content, str):
        return [string(content)]
    return [string(b.get("text")) for b in mappings(content) if b.get("type") in ("text", "Text")]


def time_of(record: Record, default: int) -> int:
    """Return the record's time in milliseconds since the epoch."""
    try:
        moment = datetime.fromisoformat(string(record.get("timestamp")))
    except ValueError:
        return default
    if moment.year not in _YEARS:
        return default
    return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:32]
