"""Turns labelled conversations, real and written, into examples for the sentence classifiers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Literal
from zlib import crc32

from memlora import kinds
from memlora.conversation import Message
from memlora.extraction import proposals
from memlora.extraction.clauses import Joint, joints
from memlora.extraction.features import Passage
from memlora.extraction.selection import prompt_of, read
from memlora.text.split import Sentence, split
from training.dialogues import Dialogue, load_dialogues
from training.real import Excerpt, read_excerpts
from training.sentence_frames import framed_dialogues
from training.sentence_measure import Answers, overlaps

Origin = Literal["real", "written", "framed"]

FOLDS = 4
EITHER, PROPOSAL, REPLY = "either", "proposal", "reply"
_WRITTEN_KINDS = {
    **dict(zip("DHSX", kinds.TYPES, strict=True)),
    "P": PROPOSAL,
    "Y": REPLY,
    "R": REPLY,
}


@dataclass(frozen=True)
class Mark:
    """A labelled stretch of a message."""

    start: int
    end: int
    kind: str  # a type of memory, EITHER, PROPOSAL or REPLY
    text: str

    def covers(self, sentence: Sentence) -> bool:
        shared = min(self.end, sentence.end) - max(self.start, sentence.start)
        return 2 * shared >= min(self.end - self.start, len(sentence.text))


@dataclass(frozen=True)
class Conversation:
    origin: Origin
    fold: int  # all of a project's conversations share one
    messages: list[Message]
    marks: list[list[Mark]]  # for each message
    answers: Answers

    @property
    def real(self) -> bool:
        return self.origin == "real"


@dataclass(frozen=True)
class Example:
    conversation: Conversation
    passage: Passage
    at: int
    kind: str | None  # that of its mark
    accepted: bool  # the next message is a user's consent

    @property
    def is_fact(self) -> bool:
        return self.kind in kinds.TYPES


def load_conversations(data: Path) -> list[Conversation]:
    excerpts = read_excerpts(data)
    projects = [excerpt.project for excerpt in excerpts]
    by_size = sorted(set(projects), key=lambda project: (-projects.count(project), project))
    real = [_real(excerpt, by_size.index(excerpt.project) % FOLDS) for excerpt in excerpts]
    written = [each for dialogue in load_dialogues() for each in _written(dialogue, "written")]
    frames = framed_dialogues(_closings(real + written))
    return real + written + [each for dialogue in frames for each in _written(dialogue, "framed")]


def _closings(conversations: Sequence[Conversation]) -> list[str]:
    """Return the assistant's last sentence before each of the user's messages."""
    return [
        closing
        for conversation in conversations
        for before, message in pairwise(conversation.messages)
        if message.role == "user" and (closing := prompt_of(message, [before]))
    ]


def _real(excerpt: Excerpt, fold: int) -> Conversation:
    labels = excerpt.labels
    facts = [
        (next(t for t in kinds.TYPES if t.startswith(fact["type"])), [fact["quote"], *fact["also"]])
        for fact in labels["keep"]
    ]
    # What was reversed later was true when it was said, so it is not noise.
    optional = labels["either"] + [pair["old"] for pair in labels["reversed"]]
    marks = [
        [
            Mark(start, start + len(quote), kind, quote)
            for kind, quotes in (*facts, (EITHER, optional))
            for quote in quotes
            if (start := message.text.find(quote)) >= 0
        ]
        for message in excerpt.messages
    ]
    return Conversation("real", fold, excerpt.messages, marks, Answers(facts, optional))


def _written(dialogue: Dialogue, origin: Origin) -> Iterator[Conversation]:
    fold = crc32(dialogue.project.encode()) % FOLDS
    for session in dialogue.sessions:
        facts: dict[tuple[str, str], tuple[str, list[str]]] = {}
        for label in (label for turn in session for label in turn.labels):
            if (kind := _WRITTEN_KINDS[label.kind]) != REPLY:
                fact = (kinds.DECISION if kind == PROPOSAL else kind, [])
                facts.setdefault((label.topic, label.value), fact)[1].append(label.text)
        marks = [
            [
                Mark(each.start, each.start + len(each.text), _WRITTEN_KINDS[each.kind], each.text)
                for each in turn.labels
            ]
            for turn in session
        ]
        messages = [turn.message for turn in session]
        yield Conversation(origin, fold, messages, marks, Answers(list(facts.values()), []))


def examples(
    conversations: Sequence[Conversation], is_cut: Callable[[Joint], bool]
) -> Iterator[Example]:
    """Yield every unit that the classifiers would be shown, a message's units in a row."""
    for conversation in conversations:
        messages = conversation.messages
        for number, (message, marks) in enumerate(zip(messages, conversation.marks, strict=True)):
            if conversation.origin == "framed" and message.role == "assistant":
                continue  # It is only there as a prompt, and has no labels.
            passage = read(message, prompt_of(message, messages[:number]), is_cut)
            accepted = passage.role == "assistant" and _is_accepted(conversation, number)
            for at, sentence in enumerate(passage.sentences):
                kind = _kind(sentence, marks, conversation)
                yield Example(conversation, passage, at, kind, accepted)


def _kind(sentence: Sentence, marks: Sequence[Mark], conversation: Conversation) -> str | None:
    covering = [mark for mark in marks if mark.covers(sentence)]
    mark = min(covering, key=lambda mark: mark.kind not in kinds.TYPES, default=None)
    if not conversation.real:
        return mark and mark.kind
    if mark:
        # A quote may take in a "Got it." that says nothing by itself.
        return mark.kind if overlaps(sentence.text, mark.text) else EITHER
    # Labels list only some restatements of a fact.
    return EITHER if conversation.answers.found_by(sentence.text) else None


def _is_accepted(conversation: Conversation, number: int) -> bool:
    if any(mark.kind == PROPOSAL for mark in conversation.marks[number]):
        return True
    return any(
        reply.role == "user" and proposals.agrees(proposals.reply_bits(split(reply.text)))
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
