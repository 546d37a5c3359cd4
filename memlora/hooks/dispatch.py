"""`memlora hook EVENT`: payload in, at most one JSON reply out, and always exit 0."""

import json
import os
import sqlite3
import sys

from memlora.clients import sender_of
from memlora.clients.interface import Reply
from memlora.hooks.call import Call
from memlora.ignored import ignore_session, is_switched_off
from memlora.locations import memlora_home
from memlora.project import Project, find_project
from memlora.store.connection import NotReadyError
from memlora.store.notes import discard_if_damaged

MAX_PAYLOAD_BYTES = 32_000_000
MAX_REPLY_BYTES = 8_900

# The registered name, which never changes; then the client's name and the module with `handle`.
EVENTS = {
    "session-start": ("SessionStart", "session_start"),
    "subagent-start": ("SubagentStart", "subagent_start"),
    "user-prompt-submit": ("UserPromptSubmit", "prompt"),
    "pre-tool-use": ("PreToolUse", "before_tool"),
    "post-tool-use": ("PostToolUse", "after_tool"),
    "stop": ("Stop", "stop"),
    "session-end": ("SessionEnd", "stop"),
}


def run(arguments: list[str]) -> None:
    try:
        sys.stdout.write(answer(arguments[0] if arguments else "", _read_payload()))
        sys.stdout.flush()
    except Exception as error:
        _warn(memlora_home(), " ".join(arguments[:1]), error)
    finally:
        # Skips the interpreter's teardown, and the checkpoint that closing the store would run.
        os._exit(0)


def answer(event: str, payload: dict[str, object]) -> str:
    project = _project_of(payload) if event in EVENTS else None
    if project is None:
        return ""
    name, module = EVENTS[event]
    try:
        reply = _handle(module, Call(payload, project))
    except NotReadyError:
        from memlora.queue.launch import ensure_worker

        ensure_worker(project)  # It creates or upgrades the store, then sweeps.
        return ""
    except Exception as error:
        _warn(project.folder, event, error)
        if type(error) is sqlite3.DatabaseError:  # Its subclasses mean other things than damage.
            discard_if_damaged(project)
        return ""
    if not reply or not (reply.text or reply.notice):
        return ""
    reply.text = reply.text.encode(errors="replace")[:MAX_REPLY_BYTES].decode(errors="ignore")
    return sender_of(payload).render(name, reply)


def _handle(module: str, call: Call) -> Reply | None:
    if is_switched_off():
        ignore_session(call.project, call.session)
        return None
    reply: Reply | None = __import__(f"memlora.hooks.{module}", fromlist=["handle"]).handle(call)
    return reply


def _read_payload() -> dict[str, object]:
    raw = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if len(raw) > MAX_PAYLOAD_BYTES:
        while sys.stdin.buffer.read(1 << 20):  # The client must not see a broken pipe.
            pass
        raise ValueError(f"the payload is over {MAX_PAYLOAD_BYTES} bytes, so it was not checked")
    payload = json.loads(raw.decode(errors="replace").removeprefix("\ufeff").strip() or "{}")
    return payload if isinstance(payload, dict) else {}


def _project_of(payload: dict[str, object]) -> Project | None:
    """A session belongs where it was launched, even after the agent has changed folder."""
    cwd = payload.get("cwd")
    if not isinstance(cwd, str) or not cwd:
        return None
    here = find_project(cwd)
    launch_folder = sender_of(payload).launch_folder() or cwd
    launched = find_project(launch_folder) if launch_folder != cwd else None
    return launched if launched and (not here or here.folder != launched.folder) else here


def _warn(folder: str, event: str, error: Exception) -> None:
    from memlora.diagnostics import warn

    warn(folder, f"{event} hook", error)
