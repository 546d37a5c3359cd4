"""Everything that needs the key. Each runs whole, in this process or in the session's."""

from collections.abc import Callable
from typing import Any

# These need the token during a session. A rehearsal asks for it before a long check, not after.
TRUSTED_WRITES = {
    "bootstrap": "authority:bootstrap",
    "adopt": "adoption:adopt",
    "create-view": "views:create",
    "update-view": "update:update",
    "revoke-view": "views:revoke",
    "rehearse": "apply:rehearse",
    "apply": "apply:apply",
}
OPERATIONS = {
    **TRUSTED_WRITES,
    "head": "authority:head",
    "history": "authority:history",
    "describe-ledger": "authority:describe",
    "check-mirrors": "authority:check_mirrors",
    "repair-mirrors": "authority:repair_mirrors",
    "inspect-view": "views:inspect",
    "list-views": "views:list_views",
    "collect": "collect:collect",
    "load-changeset": "changesets:load",
    "list-changesets": "changesets:list_changesets",
}


def load(name: str) -> Callable[..., Any]:
    """Return an operation, which takes the ledger and JSON arguments, and returns JSON."""
    module, function = OPERATIONS[name].split(":")
    loaded = __import__(f"memlora.workspaces.{module}", fromlist=[function])
    operation: Callable[..., Any] = getattr(loaded, function)
    return operation
