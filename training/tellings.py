"""Tells the facts of `timelines/` as a conversation might: each telling picks and orders anew."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from memlora import kinds
from memlora.supersession.claims import Claim
from memlora.supersession.reading import read
from memlora.text.words import is_cjk
from training.histories import MISSED, TYPES, History, Said, in_order

TIMELINES = Path(__file__).parent / "timelines"
_MARKED = re.compile(r"(?:([HSXR]):)?(~)?(.+)")
_SESSION_STEPS = 7
_CHANGES = (
    *("Actually, {}", "Change of plan: {}", "From now on {}", "ok so {}", "{} instead"),
    *("Update: {}", "{} going forward", "Scratch that, {}", "On second thought, {}", "{} now"),
    *("I changed my mind: {}", "Correction: {}", "{} from today", "new approach: {}"),
)
_OPENINGS = (
    *("Also, {}", "We decided that {}", "Remember: {}", "Note that {}", "{} btw", "ok so {}"),
    *("From now on {}", "Decision: {}", "{} for now", "and {}", "One more thing: {}"),
)


Asides = Mapping[str, Sequence[str]]  # remarks that state nothing, by their script


def script(text: str) -> str:
    if re.search("[\u3041-\u30ff]", text):
        return "japanese"
    return "chinese" if is_cjk(max(text)) else "latin"


class Step(NamedTuple):
    time: float
    order: int
    topic: str
    value: str
    marked: str


def load_timelines() -> dict[str, list[str]]:
    texts = [path.read_text(encoding="utf-8") for path in sorted(TIMELINES.glob("*.txt"))]
    projects = [block.strip().splitlines() for text in texts for block in text.split("=== ")[1:]]
    return {name: lines for name, *lines in projects}


def tell(
    origin: str, project: str, lines: list[str], telling: int = 0, asides: Asides | None = None
) -> History:
    """The first telling is whole and verbatim. Others leave parts out, and add `asides`."""
    chance = random.Random(f"{project} {telling}")
    steps = []
    for topic, line in enumerate(lines):
        stages = [
            ("0" if text.startswith("=1 ") else str(at), text.removeprefix("=1 ").split(" | "))
            for at, text in enumerate(line.split(" > "))
        ]
        if telling:
            stages = _retold(stages, asides or {}, chance)
        times = sorted(chance.random() for _ in stages)
        for (value, wordings), time, later in zip(stages, times, [*times[1:], 1.0], strict=True):
            for order, marked in enumerate(wordings):
                delay = chance.uniform(0, later - time) if order and chance.random() < 0.3 else 0
                steps.append(Step(time + delay, order, str(topic), value, marked))
    return in_order(origin, project, list(_spoken(sorted(steps), chance)), bool(telling))


Stage = tuple[str, list[str]]  # a value, and its wordings


def _retold(stages: list[Stage], asides: Asides, chance: random.Random) -> list[Stage]:
    if chance.random() < 0.4:
        stages = [chance.choice([stages[0], *(stage for stage in stages if stage[0] != "0")])]
    elif all(_is_plain(marked) for _, wordings in stages for marked in wordings):
        stages = chance.sample(stages, len(stages)) if chance.random() < 0.5 else stages
    retold = []
    for at, (value, wordings) in enumerate(stages):
        kept = [marked for marked in wordings if chance.random() > MISSED] or wordings[:1]
        frames = _CHANGES if at else _OPENINGS
        retold.append((value, [_dressed(marked, frames, asides, chance) for marked in kept]))
    return retold


def _is_plain(marked: str) -> bool:
    """Whether the words give no hint that they come first or second."""
    kind, _, text = _MARKED.fullmatch(marked).groups()
    return not kind and not read(text).cues


def _dressed(marked: str, frames: Sequence[str], asides: Asides, chance: random.Random) -> str:
    kind, assistant, text = _MARKED.fullmatch(marked).groups()
    if assistant or kind in ("R", "X"):
        return marked
    bare, luck = text[0].lower() + text[1:].rstrip("."), chance.random()
    fitting = asides.get(script(text))
    if script(text) != "latin":
        text = f"{chance.choice(fitting).rstrip('。')}，{text}" if luck > 0.8 and fitting else text
    elif luck < 0.2 and not read(text).cues:
        text = chance.choice(frames).format(bare)
    elif luck > 0.84 and fitting:
        aside = chance.choice(fitting).rstrip(".!")
        text = chance.choice((f"{aside}, so {bare}", f"{aside}, {bare}", f"{bare}, {aside}"))
    return f"{kind}:{text}" if kind else text


def _spoken(steps: list[Step], chance: random.Random) -> Iterator[Said]:
    """Some projects are told in conversation, and some as notes given to `remember`."""
    turn, speaker, as_notes = 0, "", chance.random() < 0.2
    for at, step in enumerate(steps):
        kind, assistant, text = _MARKED.fullmatch(step.marked).groups()
        role = kinds.ASSISTANT if assistant else kinds.USER
        turn += role != speaker or chance.random() < 0.7 or at % _SESSION_STEPS == 0
        speaker = role
        session = "" if as_notes and not assistant else f"s{at // _SESSION_STEPS}"
        turn += not session
        claim = Claim(TYPES[kind or "D"], text, role, 0, session, f"m{turn}")
        yield Said(claim, step.topic, step.value)
