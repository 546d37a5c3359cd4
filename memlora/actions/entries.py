"""Memories as people and their agents write them: in a list for `settle`, or a team's file."""

import json
import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from memlora.errors import MemloraError
from memlora.guard.checks import REMIND
from memlora.text.redact import redact

MAX_LIST_BYTES = 10_000_000
MAX_ENTRIES = 5_000
MAX_ITEMS, MAX_IDS, MAX_PHRASE_CHARS = 50, 2_000, 200
# A statement with its traits has to fit one line of a sync log.
MAX_TRAIT_BYTES = 10_000


class EntryError(MemloraError):
    def __init__(self, number: int, fault: str) -> None:
        super().__init__(f"Entry {number}: {fault.rstrip('.')}. Nothing was changed.")
        self.number, self.fault = number, fault


def _phrase(text: str) -> str:
    if not text.strip("* \t\n"):
        raise ValueError("must hold more than spaces and stars")
    return redact(text)


def _glob(text: str) -> str:
    glob = text.strip().replace("\\", "/").removeprefix("./")
    if not glob or ".." in glob.split("/") or re.match(r"/|~/|[A-Za-z]:/", glob):
        raise ValueError("must be a glob from the project's root, such as src/**/*.py")
    return glob


_Lower = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
_Upper = BeforeValidator(lambda value: value.upper() if isinstance(value, str) else value)
_Short = Annotated[str, Field(max_length=MAX_PHRASE_CHARS, pattern=r"^[^\x00]*$")]
Phrases = Annotated[list[Annotated[_Short, AfterValidator(_phrase)]], Field(max_length=MAX_ITEMS)]
Globs = Annotated[list[Annotated[_Short, AfterValidator(_glob)]], Field(max_length=MAX_ITEMS)]
Ids = Annotated[list[_Short], Field(max_length=MAX_IDS)]
Type = Literal["DECISION", "CONSTRAINT_HARD", "CONSTRAINT_SOFT", "APPROACH_ABANDONED_DO_NOT_RETRY"]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class WrittenCheck(_Strict):
    do: Annotated[Literal["stop", "remind", "ask"], _Lower]
    on: Annotated[Literal["edit", "command", "any"], _Lower] = "any"
    paths: Globs = []
    has: Phrases = []
    unless: Phrases = []
    derived: bool = False  # as `show --json` prints one: it matches whole tokens

    @model_validator(mode="after")
    def _spares_something(self) -> Self:
        if self.do != REMIND and not self.has and not self.paths:
            raise ValueError("needs `has` or `paths`, or it would halt every call")
        return self


class Traits(_Strict):
    """None leaves a trait as it is, or as it is by default."""

    type: Annotated[Type, _Upper] | None = None
    standing: bool | None = None
    scope: Annotated[Literal["project", "personal", "branch"], _Lower] | None = None
    paths: Globs | None = None
    topics: Phrases | None = None
    checks: Annotated[list[WrittenCheck], Field(max_length=MAX_ITEMS)] | None = None

    @model_validator(mode="after")
    def _fits_a_line(self) -> Self:
        if len(json.dumps(self.given())) > MAX_TRAIT_BYTES:
            raise ValueError(f"its paths, topics and checks are over {MAX_TRAIT_BYTES} bytes")
        return self

    def given(self) -> dict[str, Any]:
        traits = self.model_dump(include=set(Traits.model_fields), exclude_none=True)
        for check in traits.get("checks", ()):
            if not check["derived"]:
                del check["derived"]
        return traits


class Entry(Traits):
    text: str | None = None
    sources: Annotated[Ids, Field(alias="from")] = []
    replaces: Ids = []
    drop: Ids | None = None

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if self.drop is None and self.text is None:
            raise ValueError("needs `text` or `drop`")
        if self.drop is not None and self.model_fields_set != {"drop"}:
            raise ValueError("`drop` goes in an entry of its own")
        return self


def parse_list(text: str | bytes) -> list[Entry]:
    if len(text) > MAX_LIST_BYTES:
        raise MemloraError(f"The list is over {MAX_LIST_BYTES} bytes. Settle it in parts.")
    try:
        return checked_list(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise MemloraError(f"The list is not JSON: {error}. Nothing was changed.") from error


def checked_list(listed: object) -> list[Entry]:
    if not isinstance(listed, list) or len(listed) > MAX_ENTRIES:
        raise MemloraError(f"Give a list of at most {MAX_ENTRIES} entries. Nothing was changed.")
    try:
        return TypeAdapter(list[Entry]).validate_python(listed)
    except ValidationError as error:
        place, *field = error.errors()[0]["loc"]
        raise EntryError(int(place) + 1, _fault(error, field)) from error


def checked_traits(**given: object) -> dict[str, Any]:
    try:
        return Traits.model_validate(given).given()
    except ValidationError as error:
        raise MemloraError(f"{_fault(error, list(error.errors()[0]['loc']))}.") from error


def _fault(error: ValidationError, field: list[int | str]) -> str:
    name = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in field)
    message = error.errors()[0]["msg"].removeprefix("Value error, ")
    return f"`{name[1:80]}`: {message}" if field else message
