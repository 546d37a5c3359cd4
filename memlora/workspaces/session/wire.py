"""What both ends of the socket agree on: one line of JSON each way, and the session file."""

import json
from pathlib import Path
from typing import TypedDict

from memlora.workspaces.repository import Repository

# What each side signs. They differ, so a request's proof cannot pass for an answer.
REQUEST = "awbs-request-v1"
RESPONSE = "awbs-response-v1"
PING = "ping"
STOP = "stop"


class Session(TypedDict):
    """The session file. It holds no key, token or secret."""

    sessionId: str
    pid: int
    socketPath: str
    startedAt: str


def session_file(repository: Repository) -> Path:
    return repository.private / "session.json"


def proof_key(session: Session, token: str) -> bytes:
    """Bound to the session, so a proof is worthless in the next one that uses the same token."""
    return f"{session['sessionId']}:{token}".encode()


def encode(message: object) -> bytes:
    return json.dumps(message).encode() + b"\n"
