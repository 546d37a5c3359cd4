"""Reads the small projects in `projects/`, whose README gives the format."""

from dataclasses import dataclass, field
from pathlib import Path

from memlora import kinds
from memlora.guard.changes import Change, edited, written
from memlora.guard.shell import shell_changes

FOLDER = Path(__file__).with_name("projects")
# No such folder exists, so that every file is a new one.
ROOT = "/invented/project"
TYPES = {"H": kinds.HARD, "X": kinds.DEAD_END, "D": kinds.DECISION, "S": kinds.SOFT}


@dataclass
class Project:
    """Calls and prompts come with the letter of the memory that they concern, or `0`."""

    name: str
    memories: dict[str, tuple[str, str]] = field(default_factory=dict)  # type and text
    calls: list[tuple[str, list[Change]]] = field(default_factory=list)
    prompts: list[tuple[str, str]] = field(default_factory=list)


def load_projects() -> list[Project]:
    projects: list[Project] = []
    for path in sorted(FOLDER.glob("*.txt")):
        for line in filter(None, path.read_text("utf-8").split("\n")):
            mark, rest = line.split(" ", 1)
            letter, _, text = rest.partition(" ")
            if mark == "=":
                projects.append(Project(rest))
            elif mark in TYPES:
                projects[-1].memories[letter] = (TYPES[mark], text)
            elif mark in ("Q", "U"):
                projects[-1].prompts.append((letter, text) if mark == "Q" else ("0", rest))
            else:
                projects[-1].calls.append((mark, _changes(rest)))
    return projects


def _changes(call: str) -> list[Change]:
    call = call.replace("\\n", "\n").replace("\\t", "\t")
    if call.startswith("$ "):
        return shell_changes(call[2:], ROOT)
    path, content = call.split(": ", 1)
    old, is_edit, new = content.partition(" ==> ")
    return [edited(f"{ROOT}/{path}", [(old, new)]) if is_edit else written(f"{ROOT}/{path}", old)]
