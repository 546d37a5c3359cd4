"""Every source of pair data in one shape: a project's statements, each with its topic and value."""

import random
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from memlora import kinds
from memlora.supersession.claims import Claim
from training.dialogues import Dialogue, Label, Turn
from training.real import Excerpt, read_excerpts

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
# Extraction misses facts, so a change often finds nothing that it replaces.
MISSED = 0.2
_LIST_MARK = re.compile(r"^\s*(?:[-*>]|#+|\d+\.) ", re.MULTILINE)
_SENTENCE = re.compile(r"(?:[^.!?。？！\n]|\.\S)+[.!。！]?")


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
    retold: bool = False  # a variant of another history, made for training

    @property
    def fold(self) -> int:
        return zlib.crc32(self.project.encode()) % FOLDS

    def possible_relations(self, older: int, newer: int) -> set[str]:
        """Return the verdicts that would be right; the labels do not always settle on one."""
        old, new = self.statements[older], self.statements[newer]
        if old.claim.type == kinds.RETRACTION:
            return {kinds.UNRELATED}
        if old.topic == new.topic:
            return {kinds.RESTATES if old.value == new.value else kinds.REPLACES}
        possible = {kinds.UNRELATED} if old.sure and new.sure else {kinds.UNRELATED, kinds.RESTATES}
        # "A is out. Use B." may be labelled as two topics, though B replaces A as well.
        beside = (said for said in self.statements if said.claim.source == new.claim.source)
        ended = any(
            said.topic == old.topic and said.claim.type == kinds.DEAD_END for said in beside
        )
        return possible | {kinds.REPLACES} if ended else possible


def in_order(origin: str, project: str, statements: list[Said], retold: bool = False) -> History:
    timed = [replace(said, claim=replace(said.claim, at=at)) for at, said in enumerate(statements)]
    return History(origin, project, timed, retold)


def from_dialogue(dialogue: Dialogue, telling: int) -> History:
    """The first telling has every label as it is marked; others are as extraction might cut it."""
    chance = random.Random(f"{dialogue.project} {telling}")
    statements = []
    for turn in (turn for session in dialogue.sessions for turn in session):
        message = turn.message
        for label in (label for label in turn.labels if label.kind in TYPES):
            if telling and chance.random() < MISSED:
                continue
            authority = kinds.ACCEPTED if label.kind == "P" else message.role
            text = _whole_sentence(label, turn) if telling else label.text
            claim = Claim(TYPES[label.kind], text, authority, 0, message.session, message.id)
            statements.append(Said(claim, label.topic, label.value))
        for text in chatter(turn):
            if chance.random() < 0.3:
                claim = Claim(kinds.DECISION, text, kinds.USER, 0, message.session, message.id)
                statements.append(Said(claim, text, "", sure=False))
    return in_order("dialogue", dialogue.project, statements, bool(telling))


def _whole_sentence(label: Label, turn: Turn) -> str:
    """Return the sentence around a label, unless it holds another."""
    for sentence in _SENTENCE.finditer(turn.message.text):
        inside = [each for each in turn.labels if sentence.start() <= each.start < sentence.end()]
        if inside == [label] and label.text in sentence[0]:
            return _LIST_MARK.sub("", sentence[0]).strip(" |")
    return label.text


def chatter(turn: Turn) -> Iterator[str]:
    """Yield the user's unlabelled sentences, which extraction may keep by mistake."""
    for sentence in _SENTENCE.findall(turn.message.text) if turn.message.role == "user" else ():
        text = sentence.strip()
        labelled = any(label.text in text or text[:-1] in label.text for label in turn.labels)
        if len(text.encode()) > 25 and not labelled:
            yield text


def real_histories(data: Path) -> list[History]:
    return list(map(_from_excerpt, read_excerpts(data)))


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
    return in_order("real", excerpt.project, [said for _, said in found])
