"""Turns labelled conversations, real and written, into examples for the sentence classifiers."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal
from zlib import crc32

import numpy as np

from memlora import kinds
from memlora.conversation import Message
from memlora.extraction import proposals
from memlora.extraction.clauses import Joint, joints
from memlora.extraction.facts import HISTORY_MESSAGES
from memlora.extraction.features import Passage
from memlora.extraction.selection import prompt_of, read
from memlora.models.lexical import ALONE, COLUMNS, LASTS, OFFER, PLAIN, STANDING, TYPES
from memlora.text.split import Sentence, split
from training.dialogues import Dialogue, load_dialogues
from training.lives import FOLDS, Life, Turn
from training.lives import TYPES as LIFE_TYPES
from training.sentence_frames import framed_dialogues

Origin = Literal["real", "written", "framed"]

PROPOSAL, REPLY = "proposal", "reply"
_WRITTEN_KINDS = {
    **dict(zip("DHSX", kinds.TYPES, strict=True)),
    "P": PROPOSAL,
    "Y": REPLY,
    "R": REPLY,
}
# What a sentence counts for with the expert of the other register.
AT_WORK_WEIGHTS = {"real": 1.0, "written": 0.02, "framed": 0.12}
PLAIN_WEIGHTS = {"user": 0.25, "assistant": 0.04, "written": 1.0, "framed": 0.8}


@dataclass(frozen=True)
class Mark:
    """A labelled stretch of a message."""

    start: int
    end: int
    kind: str  # a type of memory, PROPOSAL or REPLY
    standing: bool = True
    alone: bool = True

    def covers(self, sentence: Sentence) -> bool:
        shared = min(self.end, sentence.end) - max(self.start, sentence.start)
        return 2 * shared >= min(self.end - self.start, len(sentence.text))


@dataclass(frozen=True)
class Conversation:
    origin: Origin
    fold: int
    messages: list[Message]
    marks: list[list[Mark]]  # for each message
    read: list[list[tuple[int, int]]] | None = None  # for each message, if not all has labels
    life: Life | None = None


@dataclass(frozen=True)
class Example:
    conversation: Conversation
    passage: Passage
    at: int
    mark: Mark | None
    is_known: bool
    accepted: bool  # the next message is a user's consent

    @property
    def origin(self) -> Origin:
        return self.conversation.origin

    @property
    def text(self) -> str:
        return self.passage.sentences[self.at].text

    @property
    def is_fact(self) -> bool:
        return self.mark is not None and self.mark.kind in kinds.TYPES


def load_conversations(lives: Sequence[Life]) -> list[Conversation]:
    real = [_real(life, session) for life in lives for session in life.sessions]
    written = [each for dialogue in load_dialogues() for each in _written(dialogue, "written")]
    frames = framed_dialogues(_closings(real + written))
    return real + written + [each for dialogue in frames for each in _written(dialogue, "framed")]


def _closings(conversations: Sequence[Conversation]) -> list[str]:
    """Return the assistant's last sentence before each of the user's messages."""
    return [
        closing.replace("[[", "")
        for conversation in conversations
        for before, message in pairwise(conversation.messages)
        if message.role == "user" and (closing := prompt_of(message, [before]))
    ]


def _real(life: Life, turns: list[Turn]) -> Conversation:
    marks = [
        [
            Mark(
                span["start"],
                span["end"],
                LIFE_TYPES[fact["type"]],
                fact["grade"] == "S",
                span["alone"],
            )
            for span, fact in turn.spans
        ]
        for turn in turns
    ]
    messages, seen = [turn.message for turn in turns], [turn.read for turn in turns]
    return Conversation("real", life.fold, messages, marks, seen, life)


def _written(dialogue: Dialogue, origin: Origin) -> Iterator[Conversation]:
    fold = crc32(dialogue.project.encode()) % FOLDS
    for session in dialogue.sessions:
        marks = [
            [
                Mark(each.start, each.start + len(each.text), _WRITTEN_KINDS[each.kind])
                for each in turn.labels
            ]
            for turn in session
        ]
        yield Conversation(origin, fold, [turn.message for turn in session], marks)


def examples(
    conversations: Sequence[Conversation], is_cut: Callable[[Joint], bool]
) -> Iterator[Example]:
    """Yield every unit that the classifiers would be shown, a message's units in a row."""
    dice = random.Random(0)
    for conversation in conversations:
        messages, is_framed = conversation.messages, conversation.origin == "framed"
        for number, (message, marks) in enumerate(zip(messages, conversation.marks, strict=True)):
            seen = conversation.read[number] if conversation.read else [(0, len(message.text))]
            if not seen or (is_framed and message.role == "assistant"):
                continue
            passage = read(message, messages[max(0, number - HISTORY_MESSAGES) : number], is_cut)
            if is_framed and passage.prompt:  # It could be said in the midst of any work.
                passage = replace(passage, wordiness=2 ** dice.randint(6, 12))
            accepted = passage.role == "assistant" and _is_accepted(conversation, number)
            for at, sentence in enumerate(passage.sentences):
                mark = next((mark for mark in marks if mark.covers(sentence)), None)
                is_known = any(start < sentence.end and sentence.start < end for start, end in seen)
                yield Example(conversation, passage, at, mark, is_known, accepted)


def targets(rows: Sequence[Example]) -> tuple[np.ndarray, np.ndarray]:
    """Return each example's label in each column of a score matrix, and what it counts for."""
    labels, counts = np.zeros((2, len(rows), COLUMNS), np.float32)
    for row, label, count in zip(rows, labels, counts, strict=True):
        if not row.is_known:
            continue
        count[[LASTS, STANDING]] = AT_WORK_WEIGHTS[row.origin]
        count[PLAIN] = PLAIN_WEIGHTS[row.passage.role if row.origin == "real" else row.origin]
        # Only a message that the user agreed to shows which sentence the agreement was about.
        count[OFFER] = row.accepted * count[PLAIN]
        label[OFFER] = row.mark is not None and row.mark.kind != REPLY
        if row.mark and row.is_fact:
            label[[LASTS, PLAIN, TYPES.start + kinds.TYPES.index(row.mark.kind)]] = 1
            label[STANDING], label[ALONE] = row.mark.standing, row.mark.alone
            count[ALONE], count[TYPES] = AT_WORK_WEIGHTS[row.origin], 1
    return labels, counts


def _is_accepted(conversation: Conversation, number: int) -> bool:
    if any(mark.kind == PROPOSAL for mark in conversation.marks[number]):
        return True
    return any(
        reply.role == "user" and proposals.agrees(proposals.reply_bits(split(reply.text[:500])))
        for reply in conversation.messages[number + 1 : number + 2]
    )


def labelled_joints(conversations: Sequence[Conversation]) -> Iterator[tuple[Joint, bool]]:
    """Yield users' joints: a cut lies between two labels, and never inside one."""
    for conversation in conversations:
        for message, marks in zip(conversation.messages, conversation.marks, strict=True):
            for sentence in split(message.text) if marks and message.role == "user" else ():
                own = [m for m in marks if m.start < sentence.end and m.end > sentence.start]
                for joint in joints(sentence.text):
                    at = sentence.start + joint.start
                    if any(mark.start < at < mark.end - 1 for mark in own):
                        yield joint, False
                    elif any(mark.start < at for mark in own) and any(m.start > at for m in own):
                        yield joint, True
