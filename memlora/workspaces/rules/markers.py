"""How `view update` marks a conflict. The marks name their view, so a text about markers passes."""

import re
from typing import NamedTuple


class Markers(NamedTuple):
    view_id: str

    @property
    def ours(self) -> str:
        return f"view-{self.view_id[:8]}"

    @property
    def theirs(self) -> str:
        return f"trusted-{self.view_id[:8]}"

    def around(self, ours: bytes, theirs: bytes) -> bytes:
        """Return two whole texts as one conflict."""
        end = b"\r\n" if b"\r\n" in ours + theirs else b"\n"
        ours, theirs = (x + end if x and not x.endswith(b"\n") else x for x in (ours, theirs))
        first, last = f"<<<<<<< {self.ours}".encode(), f">>>>>>> {self.theirs}".encode()
        return b"".join([first, end, ours, b"=======", end, theirs, last, end])

    def unresolved(self, path: str, content: bytes) -> str | None:
        """Say what is left of a conflict in this file."""
        if path.endswith((f"~{self.ours}", f"~{self.theirs}")):
            return "is one side of a conflict that is not resolved"
        if re.search(f"< {self.ours}|> {self.theirs}".encode(), content):
            return "still holds conflict markers"
        return None
