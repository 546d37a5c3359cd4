"""Starting, stopping and recovering a session.

At every moment the key is on disk, or sealed there under the recovery secret, or both.
"""

import os
import subprocess
import sys

from memlora.errors import MemloraError
from memlora.workspaces import keys
from memlora.workspaces.repository import Repository
from memlora.workspaces.session import client, wire
from memlora.workspaces.storage import Json


def status(repository: Repository) -> Json:
    session = client.recorded_session(repository)
    if keys.key_file(repository).exists():
        state, session = "inactive", None
    elif client.live_session(repository):
        state = "active"
    else:
        state = "stale" if keys.recovery_file(repository).exists() else "inactive"
    return {
        "status": state,
        "active": state == "active",
        "pid": session and session["pid"],
        "socketPath": session and session["socketPath"],
        "startedAt": session and session["startedAt"],
    }


def start(repository: Repository, secret: str, token: str) -> Json:
    if os.name != "posix":
        raise MemloraError("Sessions need a POSIX system. Work without one: no token is needed.")
    with repository.locked():
        _refuse_if_active(repository, "Use it, or stop it first.")
        key = keys.read_key(repository)
        keys.write_recovery_seal(repository, key, secret)
        if not _launch(repository, key, token):
            keys.recovery_file(repository).unlink()
            raise MemloraError(
                "The session did not start; the key is still on disk. Check that the temporary"
                " folder can hold a Unix socket."
            )
        keys.delete_key(repository)
    return {**status(repository), "recoverySealPath": str(keys.recovery_file(repository))}


def stop(repository: Repository, token: str | None) -> Json:
    session = client.live_session(repository)
    if session:
        client.request(repository, session, wire.STOP, {}, token)
    else:
        keys.read_key(repository)  # After a crash, this says how to recover.
    return {**status(repository), "stopped": session is not None, "localRestored": True}


def recover(repository: Repository, secret: str) -> Json:
    with repository.locked():
        _refuse_if_active(repository, "Stop it with the controller token instead.")
        is_sealed = keys.recovery_file(repository).exists()
        if is_sealed:
            keys.write_key(repository, keys.open_recovery_seal(repository, secret))
            wire.session_file(repository).unlink(missing_ok=True)
            keys.recovery_file(repository).unlink()
        else:
            keys.read_key(repository)  # With neither a seal nor a key, this says so.
    return {**status(repository), "recovered": is_sealed}


def _refuse_if_active(repository: Repository, advice: str) -> None:
    if status(repository)["active"]:
        raise MemloraError(f"A session is active. {advice}")


def _launch(repository: Repository, key: bytes, token: str) -> bool:
    # -P keeps the project's files off the import path of the process that holds the key.
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "memlora.workspaces.session.server"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    )
    assert process.stdin and process.stdout
    places = {"root": str(repository.root), "gitDir": str(repository.git_dir)}
    with process.stdin as pipe:
        pipe.write(wire.encode({**places, "key": key.hex(), "token": token}))
    with process.stdout as answers:
        return answers.readline() == b"ready\n"
