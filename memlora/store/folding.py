"""Keeps the `memories` table equal to what `Standing` makes of all statements and acts.

A statement that is newer than everything it touches is one more step from the stored state, at a
cost that does not grow with the store. Anything else refolds just the statements tied to it.
"""

import sqlite3

from memlora.store import events, memory_rows
from memlora.store.people import People
from memlora.supersession import standing
from memlora.supersession.standing import Act, Standing, Statement

_ACT_KINDS = {
    events.FORGOT: standing.FORGET,
    events.PURGED: standing.FORGET,
    events.CHOSE: standing.CHOOSE,
    events.KEPT_BOTH: standing.KEEP_BOTH,
}
_WAITING_FOR = """
    SELECT newer FROM links WHERE older = ?1
    UNION SELECT id FROM statements WHERE corrects = ?1
    UNION SELECT target FROM acts WHERE target = ?1 OR other = ?1"""
_NEIGHBOURS = f"""{_WAITING_FOR}
    UNION SELECT older FROM links WHERE newer = ?1
    UNION SELECT corrects FROM statements WHERE id = ?1 AND corrects IS NOT NULL
    UNION SELECT other FROM acts WHERE target = ?1 AND other IS NOT NULL"""


class Folding:
    def __init__(self, db: sqlite3.Connection, people: People) -> None:
        self._db = db
        self._people = people
        self._added: set[str] = set()
        self._disturbed: set[str] = set()
        self._stale_memories: set[str] = set()

    def add(self, statement: str) -> None:
        self._added.add(statement)
        if self._db.execute(_WAITING_FOR, (statement,)).fetchall():
            self.disturb(statement)

    def relink(self, newer: str, older: str) -> None:
        if newer not in self._added:
            self.disturb(newer, older)

    def disturb(self, *statements: str | None, memory: str | None = None) -> None:
        self._disturbed.update(filter(None, statements))
        if memory:
            self._stale_memories.add(memory)

    def settle(self) -> bool:
        if not self._added and not self._disturbed:
            return False
        for statement in self._load(self._added - self._disturbed):
            if not self._step(statement):
                self._disturbed.add(statement.id)
        self._refold(self._tied_to(self._disturbed))
        self._added, self._disturbed, self._stale_memories = set(), set(), set()
        return True

    def _step(self, statement: Statement) -> bool:
        """Fold one statement onto the stored state, unless it comes out of order."""
        if statement.gathers:
            return False
        links = self._links(statement)
        state = Standing()
        for older in filter(None, [*(link[0].id for link in links), statement.corrects]):
            if not memory_rows.load_into(state, self._db, self._people, older):
                return False
        if any(memory.touched >= statement.moment for memory in state.memories.values()):
            return False
        state.hear(statement, links)
        memory_rows.save(state, self._db)
        return True

    def _refold(self, ids: set[str]) -> None:
        statements = self._load(ids)
        state = Standing()
        timeline: list[Statement | Act] = [*statements, *self._acts(ids)]
        for entry in sorted(timeline, key=lambda entry: (entry.moment, entry.id)):
            if isinstance(entry, Statement):
                state.hear(entry, self._links(entry))
            else:
                state.apply(entry)
        memory_rows.delete(self._db, (ids | self._stale_memories) - state.memories.keys())
        memory_rows.save(state, self._db)

    def _tied_to(self, start: set[str]) -> set[str]:
        found, frontier = set(start), list(start)
        while frontier:
            neighbours = {row[0] for row in self._db.execute(_NEIGHBOURS, (frontier.pop(),))}
            frontier += neighbours - found
            found |= neighbours
        return found

    def _load(self, ids: set[str]) -> list[Statement]:
        found = (memory_rows.load_statement(self._db, self._people, each) for each in ids)
        return sorted(filter(None, found), key=lambda statement: (statement.moment, statement.id))

    def _links(self, newer: Statement) -> list[tuple[Statement, str]]:
        """Return the verdicts that count: an outsider's on two people's statements does not."""
        links = []
        for link in self._db.execute("SELECT * FROM links WHERE newer = ?", (newer.id,)).fetchall():
            older = memory_rows.load_statement(self._db, self._people, link["older"])
            if older and self._people.person(link["author"]) in (newer.person, older.person):
                links.append((older, link["relation"]))
        return links

    def _acts(self, ids: set[str]) -> list[Act]:
        return [
            Act(
                row["id"],
                standing.moment(row["at"]),
                _ACT_KINDS[row["kind"]],
                self._people.person(row["author"]),
                row["target"],
                row["other"],
            )
            for target in ids
            for row in self._db.execute("SELECT * FROM acts WHERE target = ?", (target,))
        ]
