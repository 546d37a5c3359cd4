"""Runs an operation where the key is: here if it is on disk, otherwise in the session."""

from typing import Any

from memlora.workspaces import keys, operations
from memlora.workspaces.ledger import Ledger
from memlora.workspaces.repository import Repository


def perform(
    repository: Repository, operation: str, token: str | None = None, **arguments: object
) -> Any:
    if not keys.key_file(repository).exists():
        from memlora.workspaces.session import client

        if session := client.live_session(repository):
            return client.request(repository, session, operation, arguments, token)
    return operations.load(operation)(Ledger(repository, keys.read_key(repository)), **arguments)
