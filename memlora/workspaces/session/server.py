"""The session's process. It reads the key and the token from stdin, then says `ready`."""

import json
import os
import signal
import socketserver
import sys
import tempfile
import threading
import uuid
from pathlib import Path
from typing import Any

from memlora.errors import MemloraError
from memlora.files import write_atomically
from memlora.workspaces import keys, operations
from memlora.workspaces.ledger import Ledger
from memlora.workspaces.repository import Repository, repository_at
from memlora.workspaces.rules import seals
from memlora.workspaces.session import wire
from memlora.workspaces.session.client import recorded_session
from memlora.workspaces.session.wire import Session
from memlora.workspaces.storage import Json, now, pretty

_MAX_REQUEST_BYTES = 16 * 2**20
# A socket's whole path must fit in about 100 bytes.
_MAX_TEMP_PATH_BYTES = 60


class Authority:
    """Decides on requests. It knows nothing of sockets."""

    def __init__(self, repository: Repository, session: Session, key: bytes, token: str) -> None:
        self._repository = repository
        self._session = session
        self._key = key
        self._proof_key = wire.proof_key(session, token)
        # All loaded now, since memlora may be upgraded under a running session.
        self._operations = {name: operations.load(name) for name in operations.OPERATIONS}
        self._used_nonces: set[str] = set()
        self._nonce_lock = threading.Lock()

    def answer(self, line: bytes) -> Json:
        try:
            message = json.loads(line)
            request, proof = message["request"], message.get("proof")
            repository = self._served_repository(request["root"])
            if proof or request["operation"] in (*operations.TRUSTED_WRITES, wire.STOP):
                self._check_proof(request, proof)
            result = self._run(repository, request["operation"], request["arguments"])
        except (MemloraError, OSError) as error:
            return {"error": str(error)}
        except (KeyError, TypeError, ValueError) as error:
            return {"error": f"The session cannot run this request ({error!r}). Restart it."}
        if not proof:
            return {"result": result}
        signature = seals.sign(self._proof_key, wire.RESPONSE, [request, result])
        return {"result": result, "proof": signature}

    def is_wanted(self) -> bool:
        """False once stopped, and once the project is deleted, moved or recovered."""
        return recorded_session(self._repository) == self._session

    def _served_repository(self, root: str) -> Repository:
        asking = repository_at(Path(root))
        if not asking or asking.git_dir != self._repository.git_dir:
            raise MemloraError(f"This session serves another repository. Start one in {root}.")
        return asking

    def _check_proof(self, request: Json, proof: object) -> None:
        if not proof:
            raise MemloraError(
                "A session holds the key. Give its controller token with --control-token-stdin."
            )
        if not seals.is_signed(self._proof_key, wire.REQUEST, request, proof):
            raise MemloraError("Wrong controller token. Give the one that started the session.")
        with self._nonce_lock:
            if request["nonce"] in self._used_nonces:
                raise MemloraError("This request's nonce was used before. Run the command again.")
            self._used_nonces.add(request["nonce"])

    def _run(self, repository: Repository, operation: str, arguments: Json) -> Any:
        if operation == wire.PING:
            return self._session["sessionId"]
        if operation == wire.STOP:
            return self._stop()
        return self._operations[operation](Ledger(repository, self._key), **arguments)

    def _stop(self) -> None:
        with self._repository.locked():
            keys.write_key(self._repository, self._key)
            wire.session_file(self._repository).unlink(missing_ok=True)
            keys.recovery_file(self._repository).unlink(missing_ok=True)


def serve(repository: Repository, key: bytes, token: str, socket_path: str) -> None:
    session = Session(
        sessionId=str(uuid.uuid4()), pid=os.getpid(), socketPath=socket_path, startedAt=now()
    )
    authority = Authority(repository, session, key, token)

    class Handler(socketserver.StreamRequestHandler):
        timeout = 30

        def handle(self) -> None:
            self.wfile.write(wire.encode(authority.answer(self.rfile.readline(_MAX_REQUEST_BYTES))))

    # Leaving the block waits for the operations that are still running.
    with socketserver.ThreadingUnixStreamServer(socket_path, Handler, False) as server:
        server.request_queue_size = 128
        server.timeout = 0.25
        server.server_bind()
        server.server_activate()
        write_atomically(wire.session_file(repository), pretty(session))
        print("ready", flush=True)
        while authority.is_wanted():
            server.handle_request()


def main() -> None:
    given = json.loads(sys.stdin.buffer.read())
    repository = Repository(Path(given["root"]), Path(given["gitDir"]))
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    is_short = len(os.fsencode(tempfile.gettempdir())) <= _MAX_TEMP_PATH_BYTES
    with tempfile.TemporaryDirectory(prefix="awbs-", dir=None if is_short else "/tmp") as folder:
        serve(repository, bytes.fromhex(given["key"]), given["token"], f"{folder}/socket")


if __name__ == "__main__":
    main()
