"""The tools. Their names and parameters are public; their docstrings are what the model reads."""

import contextlib
import sqlite3
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from memlora import clients, kinds
from memlora.actions import explicit
from memlora.mcp_server import replies
from memlora.mcp_server.catching_up import catch_up
from memlora.models.toolkit import Toolkit
from memlora.project import Project, require_project
from memlora.retrieval import frame, memories
from memlora.retrieval.block import Block
from memlora.retrieval.related import related
from memlora.retrieval.related_text import related_text
from memlora.store.opening import reading, writing
from memlora.store.reading import find_memory
from memlora.symbols.render import skeleton_text
from memlora.symbols.skeleton import skeleton

Limit = Annotated[int, Field(ge=1, le=100, description="The most results to return.")]
Date = Annotated[str | None, Field(description="Such as 2026-03-05, 2026-03 or '2 weeks ago'.")]
ClientName = Annotated[str, Field(json_schema_extra={"enum": [*clients.names()]})]
Type = Literal["DECISION", "CONSTRAINT_HARD", "CONSTRAINT_SOFT", "APPROACH_ABANDONED_DO_NOT_RETRY"]


class Tools:
    """Each call opens the store anew, since `reset` and `replay` may replace its file.

    What needs numpy is imported late: a client may begin its turn before a slow server is up.
    """

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._toolkit = Toolkit()

    def recall(self, query: str, limit: Limit = 8) -> str:
        """Find the project's current rules, decisions and dead ends on a topic, best first.

        The query is a few words or a question. Values that were replaced are left out.
        """
        with self._caught_up() as (_, db):
            hits = memories.recall(db, query, limit, self._neighbours())
        if not hits:
            return "No recorded note matches. `search_history` looks through past conversation."
        disputes = {hit.memory["id"]: hit.conflicts_with for hit in hits if hit.conflicts_with}
        return frame.notes(replies.RECALLED, [hit.memory for hit in hits], disputes)[0]

    def get_session_state(self) -> str:
        """Return the notes that a session starts with, from both Claude Code and Codex.

        They hold the project's hard rules, dead ends, decisions and preferences.
        """
        with self._caught_up() as (project, db):
            return Block(db, project).text or "Nothing is recorded for this project yet."

    def search_history(
        self,
        query: str,
        limit: Limit = 8,
        client: ClientName | None = None,
        role: Literal["user", "assistant"] | None = None,
        since: Date = None,
        until: Date = None,
        sessions: Annotated[bool, Field(description="Give one hit for each session.")] = False,
    ) -> str:
        """Search what the user and the assistant said in this project's past sessions.

        Use it for reasons and details; a lower limit gives longer passages. A passage may be out
        of date: `recall` tells what holds now.
        """
        from memlora.retrieval.history.search import Filters, History

        with self._caught_up() as (_, db):
            history = History(
                db, Filters(client, role, since, until), lambda: self._toolkit.encoder
            )
            hits = history.search(query, limit, sessions, replies.passage_chars(limit))
        return replies.passages(hits)

    def skeleton(self, query: str = "", limit: Limit = 10) -> str:
        """Map the code without reading it: files with their signatures and line numbers.

        With words, the files that match best. With a file's path, its whole outline. With a
        folder, or nothing, the most central files.
        """
        entries = skeleton(require_project(self._folder), query, limit, self._folder)
        return replies.fitted(skeleton_text(entries))

    def find_related(self, target: str, limit: Limit = 10) -> str:
        """List the files that a change touches, and the recorded notes about them.

        The target is a file's path, or a few words about the change.
        """
        with self._caught_up() as (project, db):
            found = related(project, db, target, limit, self._folder, self._neighbours())
        return replies.fitted(related_text(found))

    def remember(self, text: str, type: Type | None = None) -> str:
        """Record something that the user asked you to remember. It counts as their own word.

        The text is one statement that stands alone, in their words, of at most 400 characters.
        Without a type, its wording decides. A new value replaces the old one by itself.
        """
        with writing(require_project(self._folder)) as store:
            memory = explicit.remember(store, self._toolkit, text, type, client="mcp")
            query = "SELECT id FROM memories WHERE replaced_by = ? AND status = ?"
            replaced = [row["id"] for row in store.db.execute(query, (memory, kinds.REPLACED))]
            return replies.remembered(find_memory(store.db, memory), replaced)

    def forget(self, id: str) -> str:
        """Retire a note that the user says is wrong or no longer wanted.

        The id is the one in square brackets before the note; `recall` finds it.
        """
        with writing(require_project(self._folder)) as store:
            return replies.forgotten(explicit.forget(store, id))

    @contextlib.contextmanager
    def _caught_up(self) -> Iterator[tuple[Project, sqlite3.Connection]]:
        project = require_project(self._folder)
        with reading(project) as db:
            catch_up(project, db)
            yield project, db

    def _neighbours(self) -> memories.Neighbours | None:
        from memlora.retrieval.vectors import neighbours_by

        encoder = self._toolkit.encoder
        return neighbours_by(encoder) if encoder else None
