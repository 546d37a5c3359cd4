"""Sessions that are off the record, which nothing may capture later.

One file each, so that a busy, damaged or emptied store cannot lose the user's wish. A file is empty
until the worker has listed the session's messages, which a fork would repeat.
"""

import contextlib
import os

from memlora.locations import make_private_folder
from memlora.project import Project

FOLDER = "ignored"
# Why a session is out. The letter begins its file's name.
DISABLED, CAPTURE_OFF, FORGOTTEN = REASONS = ("s", "o", "f")


def is_switched_off() -> bool:
    return os.environ.get("MEMLORA_DISABLE", "").lower() not in ("", "0", "false", "no")


def ignore_session(project: Project, session: str, why: str = DISABLED) -> None:
    make_private_folder(project.path(FOLDER))
    with open(_marker(project, session, why), "wb"):
        pass


def is_ignored(project: Project, session: str, why: str = DISABLED) -> bool:
    return os.path.exists(_marker(project, session, why))


def admit(project: Project, session: str, why: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(_marker(project, session, why))


def unlisted(project: Project) -> dict[str, str]:
    """Return the sessions that have gone on since their messages were listed, by their file."""
    found = {}
    with contextlib.suppress(FileNotFoundError), os.scandir(project.path(FOLDER)) as entries:
        for entry in entries:
            with contextlib.suppress(ValueError, FileNotFoundError):
                if entry.is_file() and not entry.stat().st_size:
                    found[entry.path] = bytes.fromhex(entry.name[1:]).decode()
    return found


def mark_listed(marker: str) -> None:
    with contextlib.suppress(FileNotFoundError), open(marker, "r+b") as file:
        file.write(b"listed\n")


def file_name(session: str) -> str:
    return session.encode(errors="replace")[:100].hex()


def _marker(project: Project, session: str, why: str) -> str:
    return project.path(FOLDER, why + file_name(session))
