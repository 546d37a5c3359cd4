"""Tells which sessions and messages a capture must leave out."""

import contextlib

from memlora import ignored
from memlora.actions.sessions import is_forgotten
from memlora.clients.discovery import transcripts_of
from memlora.clients.transcripts import Cursor, read
from memlora.conversation import Message
from memlora.store.database import Store
from memlora.store.withheld import WithheldMessages


class OffRecord:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._messages = WithheldMessages(store.project)
        self._sessions: dict[str, bool] = {}
        self._list_messages()

    def holds_session(self, session: str) -> bool:
        if session not in self._sessions:
            project, reasons = self._store.project, (ignored.DISABLED, ignored.CAPTURE_OFF)
            is_marked = any(ignored.is_ignored(project, session, why) for why in reasons)
            self._sessions[session] = is_marked or is_forgotten(self._store, session)
        return self._sessions[session]

    def holds(self, message: Message) -> bool:
        """Whether it was said off the record, in this session or in one that this is a fork of."""
        if self.holds_session(message.session):
            self._messages.add(message.session, [message.id])
            return True
        return any(map(self.holds_session, self._messages.sessions_with(message.id)))

    def look_again(self) -> None:
        """The user may forget a session while it is being read."""
        self._sessions = {}

    def _list_messages(self) -> None:
        """No capture reads a session that is off the record, and its fork may be the next one."""
        unlisted = ignored.unlisted(self._store.project)
        sessions = sorted(filter(None, set(unlisted.values())))
        for transcript in transcripts_of(sessions) if sessions else ():
            with contextlib.suppress(FileNotFoundError):
                items = (item for step in read(transcript, Cursor()) for item in step.items)
                ids = [item.id for item in items if isinstance(item, Message)]
                self._messages.add(transcript.session, ids)
        for marker in unlisted:
            ignored.mark_listed(marker)
