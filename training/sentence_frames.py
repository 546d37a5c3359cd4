"""Generates users' one-line rules, decisions and chores from `frames.txt`.

In the dialogues a rule comes with its story, and a model learns the story's place in the session.
Here each stands after anything at all, so only its own words can tell what it is.
"""

import random
import re
from collections.abc import Sequence
from pathlib import Path

from training.dialogues import Dialogue, parse

FRAMES = Path(__file__).with_name("frames.txt")
# How often each frame is filled.
FILLINGS = 8
JOINTS = (" and ", ", and ", ", ")

_SECTION = re.compile(r"^\[([\w-]+)\]$", re.MULTILINE)
_SLOT = re.compile(r"\{([\w-]+)\}")


def framed_dialogues(prompts: Sequence[str]) -> list[Dialogue]:
    """Return a short dialogue for each filled frame; most begin with one of the `prompts`."""
    chance = random.Random(0)
    pieces = _SECTION.split(FRAMES.read_text(encoding="utf-8"))
    sections = {
        name: re.split(r" \| |\n", body.strip())
        for name, body in zip(pieces[1::2], pieces[2::2], strict=True)
    }

    def fill(frame: str) -> str:
        return _SLOT.sub(lambda slot: chance.choice(sections[slot[1]]), frame)

    def message(name: str, frame: str) -> str:
        language, kind = name[:-1], name[-1]
        text, stop = fill(frame), "。" if language else "."
        if not language and chance.random() < 0.15:
            text = f"{fill('{lead}')} {text}"
        text += stop * (chance.random() < 0.3)
        text = text if kind == "N" else f"[[{kind} frame|{text}]]"
        if not language and kind in "HD" and text[-3] != stop and chance.random() < 0.15:
            second = fill(chance.choice(sections[name]))
            text += f"{chance.choice(JOINTS)}[[{kind} second|{second}]]"
        elif chance.random() < 0.25:
            text = "\n".join(
                chance.sample([text, fill(chance.choice(sections[f"{language}N"]))], 2)
            )
        return text

    dialogues = []
    for name in (name for name in sections if name[-1].isupper()):
        for frame in sections[name] * FILLINGS:
            prompt = f"A: {chance.choice(prompts)}\n" if chance.random() < 0.7 else ""
            dialogues += parse(
                f"=== project: {frame}\n--- session\n{prompt}U: {message(name, frame)}"
            )
    return dialogues
