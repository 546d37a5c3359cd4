"""The project's key on disk, and its copy sealed under a recovery secret."""

import os
from pathlib import Path

from memlora.errors import MemloraError
from memlora.files import write_atomically
from memlora.workspaces.repository import Repository
from memlora.workspaces.rules import seals
from memlora.workspaces.storage import pretty, read_object

RECOVER = "Run `awbs authority session recover --recovery-secret-stdin`."
_RECOVERY_FORMAT = "awbs-recovery-v1"


def key_file(repository: Repository) -> Path:
    return repository.private / "key"


def recovery_file(repository: Repository) -> Path:
    return repository.private / "recovery.json"


def read_key(repository: Repository) -> bytes:
    path = key_file(repository)
    try:
        key = bytes.fromhex(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        if recovery_file(repository).exists():
            raise MemloraError(f"The session that held the key has ended. {RECOVER}") from None
        raise MemloraError(
            f"There is no key at {path}. Restore it from a backup; in a new project, run"
            " `awbs init`."
        ) from None
    except ValueError:
        key = b""
    if len(key) != seals.KEY_BYTES:
        raise MemloraError(f"The key at {path} is damaged. Restore it from a backup.")
    return key


def write_key(repository: Repository, key: bytes) -> None:
    write_atomically(key_file(repository), f"{key.hex()}\n".encode())
    key_file(repository).chmod(0o600)


def delete_key(repository: Repository) -> None:
    """Also deletes any draft of it that a killed writer left."""
    for path in repository.private.glob("key*"):
        path.unlink()


def write_recovery_seal(repository: Repository, key: bytes, secret: str) -> None:
    salt = os.urandom(16)
    sealed = seals.seal(seals.stretch(secret, salt), key, _RECOVERY_FORMAT)
    content = {"format": _RECOVERY_FORMAT, "salt": salt.hex(), "seal": sealed}
    write_atomically(recovery_file(repository), pretty(content))


def open_recovery_seal(repository: Repository, secret: str) -> bytes:
    path, advice = recovery_file(repository), "Restore it, or the key, from a backup."
    stored = read_object(path, advice)
    try:
        if stored["format"] != _RECOVERY_FORMAT:
            raise MemloraError(f"A newer version of memlora wrote {path}. Upgrade memlora.")
        wrapping_key = seals.stretch(secret, bytes.fromhex(stored["salt"]))
        key = seals.unseal(wrapping_key, stored["seal"], _RECOVERY_FORMAT)
    except (KeyError, TypeError, ValueError) as error:
        raise MemloraError(f"{path} is damaged. {advice}") from error
    if key is None:
        raise MemloraError("Wrong recovery secret. Give the one that the session was started with.")
    return key
