"""One definition in a file."""

from typing import NamedTuple


class Symbol(NamedTuple):
    name: str
    kind: str
    signature: str
    line: int
    end_line: int
    parent: str  # the class or type that it belongs to, or ""
