"""What a later record shows about earlier ones: that a person sent them, or took them back."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from memlora.clients.records import Record
from memlora.conversation import FileEdit, Fork, Message

REWINDABLE_PROMPTS = 100


@dataclass(frozen=True, slots=True)
class Reread:
    """Asks for the lines from `start` up to the present one again, or for another file's rest."""

    start: int
    state: Record  # what the reader's state was there, where it differs from the present one
    rewound: bool = False
    path: Path | None = None


Found = Message | FileEdit | Fork | Reread


@dataclass
class ReaderState:
    at: int
    tidy_turns: int = 0  # how many more of the assistant's turns belong to a tidy
    # A program's session and a person's through an SDK look alike until a second prompt comes.
    is_person: bool = False
    lone_prompt: int | None = None  # the offset of the only headless prompt so far
    # The latest prompts, as their offset and what the reader needs to go back there.
    prompts: list[Record] = field(default_factory=list)

    def note_prompt(self, offset: int, **place: object) -> None:
        self.prompts = [*self.prompts[1 - REWINDABLE_PROMPTS :], {"offset": offset, **place}]

    def shows_a_person(self, text: str, offset: int, text_at: Callable[[int], str]) -> bool:
        """Take in a headless prompt. One that is only sent again is a program's loop."""
        if self.is_person:
            return False
        if self.lone_prompt is None:
            self.lone_prompt = offset
            return False
        self.is_person = text != text_at(self.lone_prompt)
        return self.is_person

    def headless(self, message: Message) -> Message:
        """Return a message of a headless turn, in the form that it has so far."""
        is_programs = message.role == "user" and not self.is_person
        return replace(message, form="script") if is_programs else message
