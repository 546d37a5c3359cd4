"""Stops, once, a reread of a file that this context already holds whole and unchanged.

In any doubt the read passes: a needless read costs tokens, a wrong denial costs a turn.
"""

import os
import zlib

from memlora import clock
from memlora.clients.interface import DENY, Reply
from memlora.hooks.call import Call

MARK = "read"
HELD, DENIED, RETRIED = "held", "denied", "retried"
RANGE_FIELDS = ("offset", "limit", "pages")
MAX_FILE_BYTES = 1_000_000
# The client may drop old tool results from a context without telling any hook.
HELD_FOR_MS = 30 * 60 * 1000

REASON = (
    "memlora: you already read all of {path} in this conversation, and it has not changed. "
    "Use that copy; you can edit the file. For an outline with line numbers, call memlora's "
    "`skeleton` tool with the path. If you no longer see the text, repeat this Read: it will pass."
)


def before_read(call: Call) -> Reply | None:
    path = _gated_path(call)
    mark = call.notes.get(MARK, path) if path else None
    if not mark:
        return None
    state, read_at, version = mark.split()
    content, current = _load(path)
    if state == RETRIED or version != current:
        return None
    name = path.removeprefix(call.project.root + os.sep)
    if state == DENIED:  # Even a read of one range takes back the saving that was logged.
        _note(call, path, RETRIED, version)
        call.notes.log("read_retried", path=name, bytes=len(content))
        return None
    request = call.table("tool_input")
    if any(map(request.get, RANGE_FIELDS)) or not 0 <= clock.now() - int(read_at) < HELD_FOR_MS:
        return None
    _note(call, path, DENIED, version)
    call.notes.log("read_denied", path=name, bytes=len(content))
    return Reply(REASON.format(path=name), DENY)


def after_read(call: Call) -> None:
    """Note the file as held if the model was sent exactly what is on disk."""
    path = _gated_path(call)
    sent = call.table("tool_response").get("file")
    text = sent.get("content") if isinstance(sent, dict) else None
    if not path or not isinstance(text, str):
        return
    content, version = _load(path)
    if not content or _plain(text) != _plain(content.decode(errors="replace")):
        return
    state, _, noted_version = (call.notes.get(MARK, path) or f"{HELD} 0 none").split()
    if state == HELD or noted_version != version:
        _note(call, path, HELD, version)


def _gated_path(call: Call) -> str:
    """Return the file that the call reads, or "" if the gate does not apply."""
    path = call.table("tool_input").get("file_path")
    # No hook reports a subagent's compaction, so what it holds is unknown.
    if not call.settings.read_gate or not call.session or call.text("agent_id"):
        return ""
    if not isinstance(path, str) or not path.isprintable():
        return ""
    return os.path.normpath(os.path.join(call.text("cwd"), path))


def _load(path: str) -> tuple[bytes, str]:
    """Return a file's content and version; both are empty unless it is a plain, readable file.

    The version includes the time because the client wants a touched file reread before an edit.
    """
    try:
        status = os.stat(path)
        if not os.path.isfile(path) or status.st_size > MAX_FILE_BYTES:
            return b"", ""
        with open(path, "rb") as file:
            content = file.read()
    except OSError:
        return b"", ""
    return content, f"{status.st_mtime_ns}-{len(content)}-{zlib.crc32(content)}"


def _plain(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").rstrip("\r\n")


def _note(call: Call, path: str, state: str, version: str) -> None:
    call.notes.mark(MARK, {path: f"{state} {clock.now()} {version}"})
