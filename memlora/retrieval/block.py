"""The block that a session starts with. It depends on the store and the settings, never on time."""

import sqlite3

from memlora import kinds
from memlora.project import Project
from memlora.retrieval.answers import Answers
from memlora.retrieval.frame import CLOSING, MAX_BYTES, OPENING, bullet, framed, size, source
from memlora.symbols.code_map import code_map_section

BYTES_PER_TOKEN = 4
HEADING = "Recorded notes from earlier sessions. What the user says now comes first."
SECTIONS = {
    kinds.HARD: "## Hard rules",
    kinds.DEAD_END: "## Dead ends",
    kinds.DECISION: "## Decisions",
    kinds.SOFT: "## Preferences",
}
_OMISSION_BYTES = 130
_HEAVIEST = """SELECT memories.* FROM memory_weights CROSS JOIN memories USING (seq)
    ORDER BY hard DESC, weight DESC"""


class Block:
    """`text` is empty when there is nothing to say; `memories` are those it holds."""

    def __init__(self, db: sqlite3.Connection, project: Project) -> None:
        code_map = code_map_section(project)
        room = min(project.settings.block_tokens * BYTES_PER_TOKEN, MAX_BYTES - size(code_map))
        room -= sum(map(size, (OPENING, HEADING, CLOSING))) + _OMISSION_BYTES
        candidates, more = _heaviest(db, room)
        answers = Answers(db, candidates)
        self.memories = _fitted(answers, room)
        self.disputes = answers.disputes
        lines = self._sections()
        if more or len(self.memories) < len(answers.memories):
            lines.append(_omission(db, self.memories))
        notes = framed([HEADING, *lines]) if lines else ""
        self.text = "\n".join(filter(None, (notes, code_map)))

    def _sections(self) -> list[str]:
        lines = []
        for kind, title in SECTIONS.items():
            groups: dict[str, list[str]] = {}
            for memory in sorted(self.memories, key=lambda row: (row["said_at"], row["id"])):
                if memory["type"] == kind:
                    groups.setdefault(source(memory), []).append(bullet(memory, self.disputes))
            lines += [title] if groups else []
            for who, bullets in groups.items():
                lines += [f"{who}:", *bullets]
        return lines


def _heaviest(db: sqlite3.Connection, room: int) -> tuple[list[sqlite3.Row], bool]:
    """Return a few more memories than can fit, and whether there are others."""
    found: list[sqlite3.Row] = []
    for memory in db.execute(_HEAVIEST):
        if room < 0:
            return found, True
        found.append(memory)
        room -= size(bullet(memory, {}))
    return found, False


def _fitted(answers: Answers, room: int) -> list[sqlite3.Row]:
    """Take memories in order until one does not fit, so that none displaces a weightier one."""
    kept: list[sqlite3.Row] = []
    headings: set[str] = set()
    for memory in answers.memories:
        title, who = SECTIONS[memory["type"]], source(memory)
        room -= size(bullet(memory, answers.disputes))
        room -= 0 if title in headings else size(title)
        room -= 0 if title + who in headings else size(who) + 1
        if room < 0:
            break
        kept.append(memory)
        headings |= {title, title + who}
    return kept


def _omission(db: sqlite3.Connection, shown: list[sqlite3.Row]) -> str:
    (rules,) = db.execute("SELECT count(*) FROM memory_weights WHERE hard = 1").fetchone()
    only_rules = all(memory["type"] == kinds.HARD for memory in shown)
    if only_rules and rules > len(shown):
        return (
            f"{rules - len(shown)} more hard rules did not fit. Look them up with memlora's"
            " `recall` tool, or list them with `memlora show`."
        )
    return "More notes did not fit. Look them up with memlora's `recall` tool."
