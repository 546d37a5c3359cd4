"""Reads the small projects in `projects/`, whose README gives the format."""

from dataclasses import dataclass, field
from pathlib import Path

from memlora import kinds

FOLDER = Path(__file__).with_name("projects")
TYPES = {"H": kinds.HARD, "X": kinds.DEAD_END, "D": kinds.DECISION, "S": kinds.SOFT}


@dataclass
class Project:
    """Prompts come with the letter of the memory that they concern, or `0`."""

    name: str
    memories: dict[str, tuple[str, str]] = field(default_factory=dict)  # type and text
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
    return projects
