"""Everything that needs the key. Each runs whole, in this process or in the session's."""

from collections.abc import Callable
from typing import Any

from memlora.workspaces import apply, authority, changesets, collect, views

# Each takes the ledger and JSON arguments, and returns JSON.
Operation = Callable[..., Any]

TRUSTED_WRITES: dict[str, Operation] = {
    "bootstrap": authority.bootstrap,
    "adopt": authority.adopt,
    "create-view": views.create,
    "revoke-view": views.revoke,
    "apply": apply.apply,
}
OPERATIONS: dict[str, Operation] = {
    **TRUSTED_WRITES,
    "head": authority.head,
    "history": authority.history,
    "describe-ledger": authority.describe,
    "check-mirrors": authority.check_mirrors,
    "repair-mirrors": authority.repair_mirrors,
    "inspect-view": views.inspect,
    "list-views": views.list_views,
    "collect": collect.collect,
    "load-changeset": changesets.load,
    "list-changesets": changesets.list_changesets,
}
