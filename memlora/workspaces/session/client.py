"""Asks the session to run an operation. The token signs the request, and is never sent."""

import json
import os
import socket
from typing import Any

from memlora.errors import MemloraError
from memlora.workspaces.repository import Repository
from memlora.workspaces.rules import seals
from memlora.workspaces.session import wire
from memlora.workspaces.session.wire import Session
from memlora.workspaces.storage import Json

_PING_SECONDS = 30
_OPERATION_SECONDS = 1800


class SilentSessionError(MemloraError):
    """Nothing that speaks the protocol answered."""


def recorded_session(repository: Repository) -> Session | None:
    try:
        recorded = json.loads(wire.session_file(repository).read_bytes())
        return Session(
            sessionId=recorded["sessionId"],
            pid=recorded["pid"],
            socketPath=recorded["socketPath"],
            startedAt=recorded["startedAt"],
        )
    except (FileNotFoundError, KeyError, TypeError, ValueError):
        return None


def live_session(repository: Repository) -> Session | None:
    """Return the session if it answers for this repository; a copied folder's does not."""
    session = recorded_session(repository)
    if not session or os.name != "posix":
        return None
    try:
        reply = _exchange(session, {"request": _body(repository, wire.PING, {})}, _PING_SECONDS)
    except SilentSessionError:
        return None
    return session if reply.get("result") == session["sessionId"] else None


def request(
    repository: Repository, session: Session, operation: str, arguments: Json, token: str | None
) -> Any:
    body = _body(repository, operation, arguments)
    key = wire.proof_key(session, token) if token else None
    proof = seals.sign(key, wire.REQUEST, body) if key else None
    reply = _exchange(session, {"request": body, "proof": proof}, _OPERATION_SECONDS)
    if "error" in reply:
        raise MemloraError(reply["error"])
    result = reply.get("result")
    if key and not seals.is_signed(key, wire.RESPONSE, [body, result], reply.get("proof")):
        raise MemloraError(
            "The answer was not signed by this project's session, so it is rejected. Check"
            " `awbs authority session status` and `awbs ledger inspect`."
        )
    return result


def _body(repository: Repository, operation: str, arguments: Json) -> Json:
    return {
        "operation": operation,
        "arguments": arguments,
        "root": str(repository.root),
        "nonce": os.urandom(16).hex(),
    }


def _exchange(session: Session, message: Json, seconds: float) -> Json:
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(seconds)
            connection.connect(session["socketPath"])
            connection.sendall(wire.encode(message))
            with connection.makefile("rb") as answers:
                return dict(json.loads(answers.readline()))
    except PermissionError as error:
        # The session may well be alive: calling it stale would send the user to recovery.
        raise MemloraError(
            f"May not connect to {session['socketPath']}. Run this outside the sandbox, as the"
            " user who started the session."
        ) from error
    except (OSError, TypeError, ValueError) as error:
        raise SilentSessionError(
            "The session did not answer. Check `awbs authority session status`, then retry."
        ) from error
