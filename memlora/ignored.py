"""Sessions that ran with memlora switched off, which no sweep may capture later.

One empty file each, so that a busy or damaged store cannot lose the user's wish.
"""

import os

from memlora.locations import make_private_folder
from memlora.project import Project


def is_switched_off() -> bool:
    return os.environ.get("MEMLORA_DISABLE", "").lower() not in ("", "0", "false", "no")


def ignore_session(project: Project, session: str) -> None:
    make_private_folder(project.path("ignored"))
    with open(_marker(project, session), "wb"):
        pass


def is_ignored(project: Project, session: str) -> bool:
    return os.path.exists(_marker(project, session))


def _marker(project: Project, session: str) -> str:
    return project.path("ignored", "s" + session.encode(errors="replace")[:100].hex())
