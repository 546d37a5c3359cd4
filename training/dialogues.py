"""Reads the labelled dialogues in `written/`, whose README gives the format."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from memlora.conversation import Message

WRITTEN = Path(__file__).parent / "written"

_LABEL = re.compile(r"\[\[([DHSXPYR]) ([^|=\n]+)(?:=([^|\n]*))?\|(.+?)\]\](?!\])")
_TURN = re.compile(r"^(=== project:|--- session|U: |A: )", re.MULTILINE)
_MINUTE = 60_000
_DAY = 24 * 60 * _MINUTE


@dataclass(frozen=True)
class Label:
    kind: str  # a letter from the README's table
    topic: str
    value: str  # empty for Y and R
    text: str
    start: int  # where `text` begins in its message


@dataclass(frozen=True)
class Turn:
    message: Message
    labels: list[Label]


@dataclass(frozen=True)
class Dialogue:
    project: str
    sessions: list[list[Turn]] = field(default_factory=list)


def load_dialogues(folder: Path = WRITTEN) -> list[Dialogue]:
    paths = sorted(folder.glob("*.txt"))
    return [dialogue for path in paths for dialogue in parse(path.read_text(encoding="utf-8"))]


def parse(text: str) -> list[Dialogue]:
    dialogues: list[Dialogue] = []
    pieces = _TURN.split(text)
    for marker, body in zip(pieces[1::2], pieces[2::2], strict=True):
        if marker == "=== project:":
            dialogues.append(Dialogue(body.strip()))
        elif marker == "--- session":
            dialogues[-1].sessions.append([])
        else:
            dialogue = dialogues[-1]
            dialogue.sessions[-1].append(_turn(dialogue, marker == "U: ", body.strip()))
    return dialogues


def _turn(dialogue: Dialogue, by_user: bool, marked: str) -> Turn:
    text, labels, done = "", [], 0
    for match in _LABEL.finditer(marked):
        text += marked[done : match.start()]
        kind, topic, value, quote = match.groups(default="")
        labels.append(Label(kind, topic.strip(), value.strip(), quote, len(text)))
        text += quote
        done = match.end()
    day, minute = len(dialogue.sessions), len(dialogue.sessions[-1])
    session = f"{dialogue.project}-{day}"
    message = Message(
        id=f"{session}-{minute}",
        session=session,
        role="user" if by_user else "assistant",
        text=text + marked[done:],
        at=day * _DAY + minute * _MINUTE,
    )
    return Turn(message, labels)
