"""One run of a hook: the client's payload, and the project's files, opened only on demand."""

import sqlite3

from memlora.hooks.notes import LOCK_WAIT_SECONDS, Notes
from memlora.project import Project
from memlora.store.connection import connect


class Call:
    def __init__(self, payload: dict[str, object], project: Project) -> None:
        self.payload = payload
        self.project = project
        self.settings = project.settings
        self.session = self.text("session_id")
        # A subagent shares its parent's session id, but not its context.
        self.notes = Notes(project, self.session, self.text("agent_id"))
        self._store: sqlite3.Connection | None = None

    @property
    def store(self) -> sqlite3.Connection:
        if self._store is None:
            self._store = connect(self.project.store_path, LOCK_WAIT_SECONDS)
        return self._store

    def text(self, field: str) -> str:
        value = self.payload.get(field)
        return value.encode(errors="replace").decode() if isinstance(value, str) else ""

    def table(self, field: str) -> dict[str, object]:
        value = self.payload.get(field)
        return value if isinstance(value, dict) else {}


class Reply:
    """Text for the model. With `deny`, the tool call is stopped and the text is the reason."""

    def __init__(self, text: str, deny: bool = False) -> None:
        self.text = text
        self.deny = deny
