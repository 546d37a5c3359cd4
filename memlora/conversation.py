"""What the transcript readers find, and extraction reads."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["user", "assistant"]
Form = Literal["prose", "answer", "feedback", "plan", "script", "rewound", "tidy"]


@dataclass(frozen=True, slots=True)
class Message:
    """One thing said.

    Besides plain `prose`, the user's words have three forms. An `answer` is a question from the
    assistant's dialog, a newline, and the user's choice. `feedback` comes with a refused call.
    A `plan` is the assistant's text, which the user approved. A `script` was sent by a program
    in the user's name, and a `rewound` message was taken back. What the assistant says in a `tidy`
    is about the memories themselves.
    """

    id: str  # the client's own where it has one; the same on every read, and in a fork
    session: str
    role: Role
    text: str
    at: int  # milliseconds since the epoch
    form: Form = "prose"
    branch: str = ""  # git's, where the transcript names it
    folder: str = ""  # where the session was at work, from the project's root


@dataclass(frozen=True, slots=True)
class FileEdit:
    """The assistant changed a file. Only the path is kept."""

    session: str
    path: str  # absolute where the transcript allows
    at: int


@dataclass(frozen=True, slots=True)
class Revision:
    """Earlier messages again, in the forms that a later turn has shown them to have."""

    messages: tuple[Message, ...]


@dataclass(frozen=True, slots=True)
class Fork:
    """The assistant in this session knows what was said in another, which is not repeated."""

    session: str
    parent: str


Item = Message | FileEdit | Revision | Fork
