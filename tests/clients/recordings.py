"""Records as the two clients write them, and ways to read them back."""

import json
from dataclasses import asdict

from memlora.clients.transcripts import Cursor, identify, read
from memlora.conversation import Message

TIME = "2026-03-01T09:00:00.000Z"


def claude(kind, uuid, content, **fields):
    common = {"type": kind, "uuid": uuid, "sessionId": "s1", "cwd": "/app", "timestamp": TIME}
    return common | {"message": {"role": kind, "content": content}} | fields


def tool_result(uuid, content="", call="call-1", is_error=False, **fields):
    block = {"type": "tool_result", "tool_use_id": call, "content": content, "is_error": is_error}
    return claude("user", uuid, [block], **fields)


def codex(kind, timestamp=TIME, **payload):
    return {"timestamp": timestamp, "type": kind, "payload": payload}


def meta(thread="t1", cwd="/app", **fields):
    return codex("session_meta", id=thread, cwd=cwd, **fields)


def item(kind, key, text=None, **fields):
    content = {"content": [{"type": "text", "text": text}]} if text else {}
    whole = {"type": kind, "id": f"{key:0>20}"} | content | fields
    return codex("event_msg", type="item_completed", item=whole)


def encode(*records):
    return b"".join(json.dumps(r, ensure_ascii=False).encode() + b"\n" for r in records)


def write(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode(*records))
    return path


def read_on(path, cursor=None):
    """Return the items, the cursor as it comes back from storage, and the lines skipped."""
    steps = list(read(identify(path), cursor or Cursor()))
    stored = Cursor(**json.loads(json.dumps(asdict(steps[-1].cursor))))
    return [i for s in steps for i in s.items], stored, sum(s.skipped for s in steps)


def messages(path):
    return [found for found in read_on(path)[0] if isinstance(found, Message)]


def said(path):
    return [(message.role, message.form, message.text) for message in messages(path)]
