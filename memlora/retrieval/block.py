"""The block that a session starts with. It depends on the store and the settings, never on time."""

import sqlite3

from memlora import kinds
from memlora.project import Project
from memlora.retrieval.answers import Answers
from memlora.retrieval.frame import (
    CLOSING,
    MAX_BYTES,
    OPENING,
    Audience,
    bullet,
    framed,
    size,
    source,
)
from memlora.retrieval.recap import MAX_RECAP_BYTES, recap
from memlora.store import finding, last_session
from memlora.symbols.code_map import code_map_section

BYTES_PER_TOKEN = 4
# What was heard, but not surely, holds its place for this many sessions.
RECENT_SESSIONS = 8
HEADING = "Recorded notes from earlier sessions. What the user says now comes first."
SECTIONS = {
    kinds.HARD: "## Hard rules",
    kinds.DEAD_END: "## Dead ends",
    kinds.DECISION: "## Decisions",
    kinds.SOFT: "## Preferences",
}
_OMISSION_BYTES = 130


class Block:
    """`text` is empty when there is nothing to say; `memories` are those it holds.

    `stores` are the project's, and maybe the personal one. `taken` bytes go to other text.
    """

    def __init__(
        self,
        stores: list[sqlite3.Connection],
        project: Project,
        audience: Audience | None = None,
        taken: int = 0,
    ) -> None:
        self._stores, self._audience = stores, audience or Audience(project.root)
        self._since = last_session.start_of_latest(stores[0], RECENT_SESSIONS)
        code_map = code_map_section(project)
        last_time = recap(stores[0], self._audience) if project.settings.last_session else ""
        room = MAX_BYTES - taken - size(code_map) - MAX_RECAP_BYTES * bool(last_time)
        room = min(project.settings.block_tokens * BYTES_PER_TOKEN, room)
        room -= sum(map(size, (OPENING, HEADING, CLOSING))) + _OMISSION_BYTES
        self.disputes: dict[str, str] = {}
        wanted, more = self._heaviest(room)
        self.memories = _fitted(wanted, self.disputes, room)
        lines = self._sections()
        if more or len(self.memories) < len(wanted):
            lines.append(self._omission())
        notes = framed([HEADING, *lines]) if lines else ""
        self.text = "\n".join(filter(None, (notes, code_map, last_time)))

    def left_out(self) -> list[sqlite3.Row]:
        """Return all that belongs in the block and did not fit."""
        shown = {memory["id"] for memory in self.memories}
        rows = (row for db in self._stores for row in finding.for_the_block(db, self._since))
        return [row for row in rows if row["id"] not in shown and self._audience.needs(row)]

    def _heaviest(self, room: int) -> tuple[list[sqlite3.Row], bool]:
        """Return a few more memories than can fit, and whether there are others."""
        wanted, more = [], False
        for db in self._stores:
            found, left = [], room
            for memory in filter(self._audience.needs, finding.for_the_block(db, self._since)):
                if left < 0:
                    more = True
                    break
                found.append(memory)
                left -= size(bullet(memory, {}))
            answers = Answers(db, found)
            wanted.append(answers.memories)
            self.disputes |= answers.disputes
        own, *personal = wanted
        for memory in personal[0] if personal else ():
            places = (at for at, other in enumerate(own) if _class(other) > _class(memory))
            own.insert(next(places, len(own)), memory)
        return own, more

    def _sections(self) -> list[str]:
        groups: dict[str, dict[str, list[str]]] = {}
        for memory in sorted(self.memories, key=_place):
            bullets = groups.setdefault(_title(memory), {}).setdefault(source(memory), [])
            bullets.append(bullet(memory, self.disputes))
        lines = []
        for title, speakers in groups.items():
            lines.append(title)
            for who, bullets in speakers.items():
                lines += [f"{who}:", *bullets]
        return lines

    def _omission(self) -> str:
        rules = sum(map(finding.count_standing_rules, self._stores))
        only_rules = all(memory["type"] == kinds.HARD for memory in self.memories)
        if only_rules and rules > len(self.memories):
            return (
                f"{rules - len(self.memories)} more hard rules did not fit. Look them up with"
                " memlora's `recall` tool, or list them with `memlora show`."
            )
        return "More notes did not fit. Look them up with memlora's `recall` tool."


def _class(memory: sqlite3.Row) -> tuple[bool, bool]:
    return memory["trust"] != kinds.CONFIRMED, memory["type"] != kinds.HARD


def _place(memory: sqlite3.Row) -> tuple[bool, int, int, int, str]:
    kind = list(SECTIONS).index(memory["type"])
    return memory["trust"] != kinds.CONFIRMED, kind, memory["said_at"], memory["line"], memory["id"]


def _title(memory: sqlite3.Row) -> str:
    return SECTIONS[memory["type"]] + ("" if memory["trust"] == kinds.CONFIRMED else ", as heard")


def _fitted(wanted: list[sqlite3.Row], disputes: dict[str, str], room: int) -> list[sqlite3.Row]:
    """Take memories in order until one does not fit, so that none displaces a weightier one."""
    kept: list[sqlite3.Row] = []
    headings: set[str] = set()
    for memory in wanted:
        title, who = _title(memory), source(memory)
        room -= size(bullet(memory, disputes))
        room -= 0 if title in headings else size(title)
        room -= 0 if title + who in headings else size(who) + 1
        if room < 0:
            break
        kept.append(memory)
        headings |= {title, title + who}
    return kept
