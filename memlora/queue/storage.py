"""Huey on the jobs table. Its stock SQLite storage deletes on dequeue, so a kill loses the job."""

import json
import sqlite3
from collections.abc import Mapping
from typing import Any

from huey.constants import EmptyData
from huey.registry import Message
from huey.serializer import Serializer
from huey.storage import BaseStorage

from memlora.queue import leases


class JobStorage(BaseStorage):  # type: ignore[misc]
    """The consumer's half only: hooks enqueue with `jobs.enqueue`, and jobs have no results.

    `ack` stays a no-op, because Huey acknowledges failures too. A job is closed by its own last
    transaction.
    """

    def __init__(self, name: str, db: sqlite3.Connection, registered: Mapping[str, str]) -> None:
        super().__init__(name)
        self._db = db
        self._registered = registered  # from a job's stored name to Huey's

    def reserve(self) -> tuple[bytes | None, leases.Lease | None]:
        while lease := leases.claim(self._db):
            if name := self._registered.get(lease.task):
                return json.dumps({"id": str(lease.id), "name": name}).encode(), lease
            lease.fail(f"this version of memlora has no task named {lease.task!r}")
        return None, None

    def peek_data(self, key: str) -> Any:
        return EmptyData

    pop_data = peek_data


class JsonSerializer(Serializer):  # type: ignore[misc]
    def _deserialize(self, data: bytes) -> Message:
        return Message(**json.loads(data))
