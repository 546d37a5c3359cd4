"""The narrow interface between capture and the models."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from memlora import kinds
from memlora.conversation import Message

HISTORY_MESSAGES = 8


@dataclass(frozen=True, slots=True)
class Fact:
    """Something worth remembering. `source` and `quote` give it its lasting id."""

    type: str  # one of kinds.TYPES, or kinds.RETRACTION
    text: str  # stands alone, in the speakers' own words
    source: str  # the id of the message that holds the quote; for a proposal, an earlier one
    quote: str  # an exact substring of that message
    authority: str
    score: float = 1.0  # log-odds that it is a standing fact; it orders the inbox
    trust: str = kinds.HEARD
    standing: bool = False
    own: bool = True  # the speaker's own words, and not something passed on
    nearly: bool = False  # a candidate that is heard if it proves to change what is known


class Extractor(Protocol):
    def extract(self, message: Message, history: Sequence[Message]) -> list[Fact]:
        """Return what this message states, accepts or may hold; a pure function of its input.

        `history` is the last HISTORY_MESSAGES of the session, oldest first, led by the user's
        latest message if that lies further back.
        """
        ...
