"""A file that `init` has a part in."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from memlora.clients.install.formats import Format


@dataclass(frozen=True, slots=True)
class Target:
    name: str
    purpose: str
    format: Format
    # It names the program, so its text depends on whether git tracks it.
    launches: bool = False
    # The hooks alone, for a folder that borrows another's memory.
    hooks: Format | None = None
    # People read it too, so it is meant to be committed.
    is_for_git: bool = False
    # The folders from which a client would read it, if started in the given one and set up.
    reach: Callable[[str], list[str]] | None = None
    # The name of the user's file in that folder which a client would stop reading, if any.
    hides: Callable[[Path], str | None] = lambda folder: None


class Place(NamedTuple):
    folder: Path
    target: Target

    @property
    def path(self) -> Path:
        return self.folder / self.target.name

    @property
    def is_for_every_folder(self) -> bool:
        """Say whether the file holds what `init --user` registers."""
        return self.path.is_file() and b"memlora.anywhere" in self.path.read_bytes()
