"""All the histories that the pair models learn from."""

from pathlib import Path

from training.dialogues import load_dialogues
from training.generated import generate
from training.histories import History, chatter, from_dialogue, real_histories
from training.tellings import load_timelines, script, tell

DIALOGUE_TELLINGS = 2
TIMELINE_TELLINGS = 4


def load_histories(data: Path) -> list[History]:
    dialogues = load_dialogues()
    turns = [turn for dialogue in dialogues for session in dialogue.sessions for turn in session]
    asides: dict[str, list[str]] = {}
    for text in (text for turn in turns for text in chatter(turn) if len(text.encode()) < 70):
        asides.setdefault(script(text), []).append(text)
    return [
        *real_histories(data),
        *(from_dialogue(each, at) for each in dialogues for at in range(DIALOGUE_TELLINGS)),
        *(
            tell("timeline", name, lines, at, asides)
            for name, lines in load_timelines().items()
            for at in range(TIMELINE_TELLINGS)
        ),
        *generate(asides),
    ]
