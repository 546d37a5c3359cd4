"""Which branch a folder is on, without starting git. Hooks import this."""

import os

from memlora.locations import native_path
from memlora.project import checkout_top

_ON_A_BRANCH = "ref: refs/heads/"


def current_branch(folder: str) -> str:
    """Return "" outside git, and on a detached HEAD."""
    top = checkout_top(os.path.abspath(folder))
    if top is None:
        return ""
    marker = os.path.join(top, ".git")
    try:
        if os.path.isfile(marker):
            link = _first_line(marker).removeprefix("gitdir:").strip()
            marker = os.path.join(top, native_path(link))
        head = _first_line(os.path.join(marker, "HEAD"))
    except OSError:
        return ""
    return head.removeprefix(_ON_A_BRANCH) if head.startswith(_ON_A_BRANCH) else ""


def _first_line(path: str) -> str:
    with open(path, "rb") as file:
        return file.readline(4096).decode(errors="replace").strip()
