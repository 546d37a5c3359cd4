"""Every source of pair data in one shape: a project's statements, each with its topic and value."""

import random
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from memlora import kinds
from memlora.extraction.facts import Claim
from training.dialogues import Dialogue, Turn, load_dialogues
from training.real import Excerpt, read_excerpts

TIMELINES = Path(__file__).parent / "timelines"
FOLDS = 4
RELATIONS = (kinds.UNRELATED, kinds.RESTATES, kinds.REPLACES)
TYPES = {
    "D": kinds.DECISION,
    "P": kinds.DECISION,
    "H": kinds.HARD,
    "S": kinds.SOFT,
    "X": kinds.DEAD_END,
    "R": kinds.RETRACTION,
}
_MARKED = re.compile(r"(?:([HSXR]):)?(~)?(.+)")
_LIST_MARK = re.compile(r"^\s*(?:[-*>]|#+|\d+\.) ", re.MULTILINE)
_SENTENCE = re.compile(r"(?:[^.!?。？！\n]|\.\S)+[.!。！]?")
_SESSION_STEPS = 7


@dataclass(frozen=True)
class Said:
    claim: Claim
    topic: str
    value: str
    sure: bool = True  # False if it may restate a fact of another topic


@dataclass(frozen=True)
class History:
    origin: str  # "real", "dialogue", "timeline" or "generated"
    project: str  # validation never splits one
    statements: list[Said]  # oldest first

    @property
    def fold(self) -> int:
        return zlib.crc32(self.project.encode()) % FOLDS


def possible_relations(old: Said, new: Said) -> set[str]:
    """Return the verdicts that would be right; the labels do not always settle on one."""
    if old.topic != new.topic:
        return {kinds.UNRELATED} if old.sure and new.sure else {kinds.UNRELATED, kinds.RESTATES}
    if old.claim.type == kinds.RETRACTION:
        return {kinds.UNRELATED}
    return {kinds.RESTATES if old.value == new.value else kinds.REPLACES}


def load_histories(data: Path) -> list[History]:
    texts = [path.read_text(encoding="utf-8") for path in sorted(TIMELINES.glob("*.txt"))]
    projects = [block.strip().splitlines() for text in texts for block in text.split("=== ")[1:]]
    return [
        *map(_from_excerpt, read_excerpts(data)),
        *map(_from_dialogue, load_dialogues()),
        *(from_timelines("timeline", name, lines) for name, *lines in projects),
    ]


def _in_order(origin: str, project: str, statements: list[Said]) -> History:
    timed = [replace(said, claim=replace(said.claim, at=at)) for at, said in enumerate(statements)]
    return History(origin, project, timed)


def _from_dialogue(dialogue: Dialogue) -> History:
    statements = []
    for session in dialogue.sessions:
        for turn in session:
            message = turn.message
            for label in (label for label in turn.labels if label.kind in TYPES):
                authority = kinds.ACCEPTED if label.kind == "P" else message.role
                claim = Claim(
                    TYPES[label.kind], label.text, authority, 0, message.session, message.id
                )
                statements.append(Said(claim, label.topic, label.value))
            statements += _chatter(turn)
    return _in_order("dialogue", dialogue.project, statements)


def _chatter(turn: Turn) -> Iterator[Said]:
    """Yield some of the user's unlabelled sentences, as extraction would by mistake."""
    message = turn.message
    for sentence in _SENTENCE.findall(message.text) if message.role == "user" else ():
        text = sentence.strip()
        labelled = any(label.text in text or text[:-1] in label.text for label in turn.labels)
        if len(text.encode()) > 25 and not labelled and zlib.crc32(text.encode()) % 2:
            claim = Claim(kinds.DECISION, text, kinds.USER, 0, message.session, message.id)
            yield Said(claim, text, "", sure=False)


def _from_excerpt(excerpt: Excerpt) -> History:
    # A sample of the borderline sentences stands for the noise that extraction lets through.
    labelled = {
        quote: (kinds.DECISION, quote, "", False) for quote in excerpt.labels["either"][::4]
    }
    for fact in excerpt.labels["keep"]:
        kind = kinds.DEAD_END if fact["type"] == "APPROACH_ABANDONED" else fact["type"]
        for quote in (fact["quote"], *fact.get("also", [])):
            labelled[quote] = (kind, fact["quote"], "", True)
    for pair in reversed(excerpt.labels["reversed"]):
        _, topic, _, _ = labelled.setdefault(pair["new"], (kinds.DECISION, pair["new"], "", False))
        labelled[pair["old"]] = (kinds.DECISION, topic, pair["old"], False)
    found = []
    for quote, (kind, topic, value, sure) in labelled.items():
        for place, message in enumerate(excerpt.messages):
            if quote in message.text:
                text = " ".join(_LIST_MARK.sub("", quote).replace("**", "").split())
                text = text[: kinds.MAX_MEMORY_CHARS]
                claim = Claim(kind, text, message.role, 0, message.session, message.id)
                found.append(((place, message.text.index(quote)), Said(claim, topic, value, sure)))
                break
    found.sort(key=lambda entry: entry[0])
    return _in_order("real", excerpt.project, [said for _, said in found])


def from_timelines(origin: str, project: str, lines: list[str]) -> History:
    """Interleave the facts as a conversation might, or as notes given to `remember`."""
    chance = random.Random(project)
    steps = []
    for topic, line in enumerate(lines):
        stages = line.split(" > ")
        times = sorted(chance.random() for _ in stages)
        for stage, (time, text) in enumerate(zip(times, stages, strict=True)):
            value = "0" if text.startswith("=1 ") else str(stage)
            for order, marked in enumerate(text.removeprefix("=1 ").split(" | ")):
                later = [*times, 1.0][stage + 1]
                delay = chance.uniform(0, later - time) if order and chance.random() < 0.4 else 0
                steps.append((time + delay, order, str(topic), value, marked))
    return _in_order(origin, project, list(_spoken(sorted(steps), chance)))


def _spoken(steps: list[tuple[float, int, str, str, str]], chance: random.Random) -> Iterator[Said]:
    turn, speaker = 0, ""
    for at, (_, _, topic, value, marked) in enumerate(steps):
        kind, assistant, text = _MARKED.fullmatch(marked).groups()
        role = kinds.ASSISTANT if assistant else kinds.USER
        turn += role != speaker or chance.random() < 0.75
        speaker = role
        session = f"s{at // _SESSION_STEPS}" if assistant or chance.random() < 0.75 else ""
        claim = Claim(TYPES[kind or "D"], text, role, 0, session, f"m{turn}")
        yield Said(claim, topic, value)
