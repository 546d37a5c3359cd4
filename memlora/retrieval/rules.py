"""The stores' checks, as the guard asks for them."""

import json
import sqlite3

from memlora.guard.checks import Check
from memlora.retrieval.frame import Audience
from memlora.store import finding

_Place = tuple[sqlite3.Connection, int]


class StoredRules:
    def __init__(self, stores: list[sqlite3.Connection], audience: Audience) -> None:
        self._stores, self._audience = stores, audience

    def checks(self, keys: set[str]) -> list[tuple[_Place, Check]]:
        found = []
        for db in self._stores:
            rows = finding.checks_with(db, keys)
            checks = json.loads(f"[{','.join(rule for _, rule in rows)}]")
            found += [((db, seq), check) for (seq, _), check in zip(rows, checks, strict=True)]
        return found

    def memory(self, place: _Place) -> tuple[sqlite3.Row, list[str]] | None:
        memory = finding.by_seq(*place)
        return (memory, json.loads(memory["paths"])) if self._audience.is_bound_by(memory) else None
