"""An event as it is written outside the store, and the checks on one that comes in.

Whatever passes is safe for the projections and the hooks. Unknown kinds and unknown data are kept
for the later version that wrote them.
"""

import json
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from memlora import kinds
from memlora.actions.entries import Globs, Phrases, WrittenCheck
from memlora.store import events
from memlora.store.events import Event
from memlora.supersession.standing import ME
from memlora.text.redact import redact

MAX_UNKNOWN_TEXT_CHARS = 10_000


def one_of(*choices: str) -> AfterValidator:
    def check(value: str) -> str:
        if value not in choices:
            raise ValueError(f"must be one of {', '.join(choices)}")
        return value

    return AfterValidator(check)


Name = Annotated[str, Field(max_length=254, pattern=r"^\P{C}*$")]  # Nothing invisible.
Word = Annotated[str, Field(pattern=r"^[a-z0-9_-]{1,40}$")]
EventId = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
StatementId = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]
# A purge can be dated just before its statement. Every system can print a year before 2500.
Time = Annotated[int, Field(ge=-1, lt=16_725_000_000_000)]
Offset = Annotated[int, Field(ge=0, lt=2**31)]


class Checked(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class _OnStatement(Checked):
    subject: StatementId
    other: StatementId | None = None
    part_of: EventId | None = None


class _Stated(_OnStatement):
    type: Annotated[str, one_of(*kinds.TYPES, kinds.RETRACTION)]
    authority: Annotated[str, one_of(*kinds.AUTHORITY_RANK)]
    said_at: Time
    position: Offset
    score: Annotated[float, Field(ge=-1000, le=1000)]
    client: Word
    session: Name
    source: Name
    quote_start: Offset
    quote_end: Offset
    corrects: StatementId | None
    text: Annotated[str, Field(max_length=kinds.MAX_MEMORY_CHARS, pattern=r"\S")] | None
    standing: bool = True
    scope: Annotated[str, one_of(*kinds.SCOPES)] = kinds.PROJECT
    branch: Name = ""
    paths: Globs = []
    topics: Phrases = []
    checks: list[WrittenCheck] | None = None
    trust: Annotated[str, one_of(*kinds.TRUST_RANK)] | None = None
    plain: bool = True
    own: bool = True
    gathers: bool = False
    pointed: bool = False
    setting: Name = ""
    file: Annotated[str, Field(max_length=4096)] = ""
    line: Offset = 0
    loaded_by: Name = ""

    @model_validator(mode="after")
    def _corrects_soundly(self) -> Self:
        if self.corrects == self.subject or (self.corrects and self.type == kinds.RETRACTION):
            raise ValueError("is no possible correction")
        return self


class _Linked(_OnStatement):
    older: StatementId
    relation: Annotated[
        str, one_of(kinds.RESTATES, kinds.REPLACES, kinds.CONFLICTS, kinds.UNRELATED)
    ]


class _Chose(_OnStatement):
    other: StatementId


class _Purged(Checked):
    other: None = None
    session: Name = ""
    digests: list[Name] = []


class _Undone(Checked):
    subject: EventId


class _SessionForgotten(Checked):
    purged: bool = False


class _ChangesetApplied(Checked):
    view: str
    commit: str
    paths: list[str]
    sessions: list[Name]
    memories: list[StatementId]


_SHAPES: dict[str, type[Checked]] = {
    **dict.fromkeys(events.STATING, _Stated),
    events.FLAGGED: _OnStatement,
    events.WITHDRAWN: _OnStatement,
    events.LINKED: _Linked,
    events.FORGOT: _OnStatement,
    events.PURGED: _Purged,
    events.CHOSE: _Chose,
    events.KEPT_BOTH: _OnStatement,
    events.UNDONE: _Undone,
    events.SESSION_FORGOTTEN: _SessionForgotten,
    events.CHANGESET_APPLIED: _ChangesetApplied,
}


class Record(Checked):
    id: EventId
    kind: Word
    subject: Annotated[Name, Field(min_length=1)]
    device: Word
    author: Annotated[Name, Field(min_length=1)]
    clock: Annotated[int, Field(ge=1, lt=2**53)]
    at: Time
    data: dict[str, Any]
    text: Annotated[str, Field(max_length=MAX_UNKNOWN_TEXT_CHARS)] | None = None

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.author.lower() == ME:
            raise ValueError("has no address for its author")
        json.dumps(self.data, allow_nan=False)  # SQLite's JSON functions fail on a NaN.
        shape = _SHAPES.get(self.kind, Checked)
        shape.model_validate(self.data | {"subject": self.subject, "text": self.text})
        return self

    def event(self) -> Event:
        """Return it with its secrets taken out, by this version's rules."""
        text = self.text and redact(self.text)
        if text and self.kind in events.STATING:
            text = text[: kinds.MAX_MEMORY_CHARS]
        known = _SHAPES.get(self.kind, Checked).model_fields.keys() - {"topics", "checks"}
        data = {key: each if key in known else _redacted(each) for key, each in self.data.items()}
        digest = None if text is None else events.digest(text)
        header = (self.id, self.kind, self.subject, self.device, self.author.lower())
        return Event(*header, self.clock, self.at, data, text, digest)


def as_record(event: Event) -> dict[str, Any]:
    """The digest stays behind: it would let a reader test guesses at an erased text."""
    return {name: getattr(event, name) for name in Record.model_fields}


def first_fault(error: ValidationError) -> str:
    """Name the field and what is wrong, but never the value, which may hold anything."""
    fault = error.errors()[0]
    return f"{'.'.join(map(str, fault['loc']))[:80]} {fault['msg']}".strip()


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _redacted(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_redacted, value))
    return redact(value) if isinstance(value, str) else value
