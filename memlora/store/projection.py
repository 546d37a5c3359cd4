"""From events to statements, links and acts.

Each row is worked out afresh from all the events on its subject, so their order of arrival cannot
matter. Kinds that this version does not know are kept in the log and ignored here.
"""

import json
import sqlite3

from memlora import kinds
from memlora.store import events, statement_index
from memlora.store.events import Event
from memlora.store.folding import Folding
from memlora.store.people import People
from memlora.supersession.keys import decision_key

_COLUMNS = ("id", "text", "key", "author", *events.STATED_FIELDS, *events.TRAITS)
_LISTS = ("paths", "topics", "checks")
_PUT_STATEMENT = f"""
    INSERT INTO statements ({", ".join(_COLUMNS)}) VALUES (:{", :".join(_COLUMNS)})
    ON CONFLICT (id) DO UPDATE SET {", ".join(f"{name} = :{name}" for name in _COLUMNS)}"""


class Projector:
    """Call `take` for each new event, then `settle` before the transaction commits."""

    def __init__(self, db: sqlite3.Connection, people: People) -> None:
        self._db = db
        self._people = people
        self._folding = Folding(db, people)

    def take(self, event: Event) -> None:
        if event.kind in (*events.STATING, events.WITHDRAWN, events.PURGED):
            self._project_statement(event.subject)
        if event.kind in events.ACTS:
            self._project_act(event)
        elif event.kind == events.LINKED:
            self._project_link(event.subject, event.data["older"])
        elif event.kind == events.SESSION_FORGOTTEN:
            self._project_session(event.subject)
        elif event.kind == events.FLAGGED and event.text and event.author in self._people.mine:
            doubt = (event.id, event.subject, event.text, event.at)
            self._db.execute("INSERT OR REPLACE INTO doubts VALUES (?, ?, ?, ?)", doubt)
        elif event.kind == events.UNDONE:
            undone = events.find(self._db, event.subject)
            if undone and undone.kind != events.UNDONE:
                self.take(undone)

    def settle(self) -> bool:
        """Bring the memories up to date; return whether any changed."""
        return self._folding.settle()

    def in_force(self, subject: str, *event_kinds: str) -> list[Event]:
        found = events.about(self._db, subject, *event_kinds)
        return [event for event in found if not self._is_undone(event)]

    def _is_undone(self, event: Event) -> bool:
        undoers = events.about(self._db, event.id, events.UNDONE)
        return any(self._people.same(undoer.author, event.author) for undoer in undoers)

    def _stating(self, statement: str) -> Event | None:
        """Return the event that gives a statement its words. Only its first author can amend it."""
        history = self.in_force(statement, *events.STATING, events.WITHDRAWN)
        own = [event for event in history if self._people.same(event.author, history[0].author)]
        if not own or own[-1].kind == events.WITHDRAWN or not own[-1].has_its_fields():
            return None
        session = own[-1].data["session"]
        forgetters = self.in_force(session, events.SESSION_FORGOTTEN) if session else []
        if any(self._people.same(event.author, own[-1].author) for event in forgetters):
            return None
        return own[-1]

    def _project_statement(self, statement: str) -> None:
        old = self._db.execute("SELECT * FROM statements WHERE id = ?", (statement,)).fetchone()
        if old:
            statement_index.remove(self._db, old)
            self._folding.disturb(statement, old["corrects"], memory=old["memory"])
        event = self._stating(statement)
        if event is None:
            self._db.execute("DELETE FROM statements WHERE id = ?", (statement,))
            return
        row = event.statement()
        text = kinds.ERASED if event.text is None else event.text
        has_key = row["type"] != kinds.RETRACTION and row["trust"] != kinds.CANDIDATE
        key = decision_key(text) if has_key else None
        row |= {name: json.dumps(row[name]) for name in _LISTS if row[name] is not None}
        row |= {"id": statement, "text": text, "key": key, "author": event.author}
        self._db.execute(_PUT_STATEMENT, row)
        statement_index.add(self._db, row)
        if not old:
            self._folding.add(statement)

    def _project_link(self, newer: str, older: str) -> None:
        verdicts = [e for e in self.in_force(newer, events.LINKED) if e.data["older"] == older]
        self._db.execute("DELETE FROM links WHERE newer = ? AND older = ?", (newer, older))
        if verdicts and (relation := verdicts[-1].data["relation"]) != kinds.UNRELATED:
            self._db.execute(
                "INSERT INTO links (newer, older, relation, author) VALUES (?, ?, ?, ?)",
                (newer, older, relation, verdicts[-1].author),
            )
        self._folding.relink(newer, older)

    def _project_act(self, event: Event) -> None:
        other = event.data.get("other")
        self._db.execute("DELETE FROM acts WHERE id = ?", (event.id,))
        if event.kind == events.PURGED or not self._is_undone(event):
            self._db.execute(
                "INSERT INTO acts (id, kind, target, other, author, at) VALUES (?, ?, ?, ?, ?, ?)",
                (event.id, event.kind, event.subject, other, event.author, event.at),
            )
        self._folding.disturb(event.subject, other)

    def _project_session(self, session: str) -> None:
        said = events.with_field(self._db, "session", session)
        for statement in {event.subject: 0 for event in said if event.kind in events.STATING}:
            self._project_statement(statement)
