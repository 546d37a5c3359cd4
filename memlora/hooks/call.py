"""One run of a hook: the client's payload, and the project's files, opened only on demand."""

import sqlite3

from memlora.clients import sender_of
from memlora.clients.interface import field
from memlora.errors import MemloraError
from memlora.project import Project
from memlora.store.connection import connect
from memlora.store.notes import LOCK_WAIT_SECONDS, Notes
from memlora.store.personal import with_personal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memlora.retrieval.frame import Audience


class Call:
    def __init__(self, payload: dict[str, object], project: Project) -> None:
        self.payload = payload
        self.client = sender_of(payload)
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

    def stores(self) -> list[sqlite3.Connection]:
        """Return the project's, and then the personal one if there is one."""
        stores = [self.store]
        for other in with_personal(self.project)[1:]:
            try:
                stores.append(connect(other.store_path, LOCK_WAIT_SECONDS))
            except (
                MemloraError,
                sqlite3.DatabaseError,
            ) as error:  # The project's must still serve.
                from memlora.diagnostics import warn

                warn(self.project.folder, "personal store", error)
        return stores

    def audience(self) -> "Audience":
        from memlora.retrieval.frame import Audience

        return Audience(self.project.root, self.client.name, self.session)

    def text(self, name: str) -> str:
        return field(self.payload, name)

    def table(self, name: str) -> dict[str, object]:
        value = self.payload.get(name)
        return value if isinstance(value, dict) else {}
