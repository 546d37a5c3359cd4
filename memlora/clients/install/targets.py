"""A file that `init` has a part in."""

from dataclasses import dataclass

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
