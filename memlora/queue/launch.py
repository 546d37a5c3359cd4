"""Starting the project's one worker."""

import os
import sys

from memlora.clients import CLIENTS
from memlora.locations import make_private_folder, memlora_home
from memlora.locks import try_lock
from memlora.project import Project

WORKER_LOCK = "worker.lock"
# Held by a command that needs the store to itself; the worker leaves when it sees it.
PAUSE_LOCK = "pause.lock"


def ensure_worker(project: Project) -> None:
    """Start a detached worker unless one is running. Call it after enqueueing."""
    make_private_folder(project.folder)
    lock = try_lock(project.path(WORKER_LOCK))
    if lock is None:
        return
    import subprocess

    command = [sys.executable, "-EP", "-m", "memlora", "worker", project.root]
    quiet = subprocess.DEVNULL  # Codex waits for any child that inherits a hook's stdout.
    if sys.platform == "win32":
        os.close(lock)
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        # A client may end its job object, and every process in it. If it forbids leaving the job,
        # the worker starts inside, and the next one takes over what it leaves undone.
        for leaving in (subprocess.CREATE_BREAKAWAY_FROM_JOB, 0):
            try:
                subprocess.Popen(
                    command,
                    stdin=quiet,
                    stdout=quiet,
                    stderr=quiet,
                    cwd=memlora_home(),
                    env=_environment(),
                    creationflags=flags | leaving,
                )
                return
            except OSError:
                if not leaving:
                    raise
        return
    try:
        # The child inherits the lock, so hooks that fire while it starts launch no others.
        subprocess.Popen(
            [*command, "--lock", str(lock)],
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
            cwd=memlora_home(),
            env=_environment(),
            start_new_session=True,
            pass_fds=[lock],
        )
    finally:
        os.close(lock)


def _environment() -> dict[str, str]:
    """The worker runs in another folder, where a relative path would mean something else."""
    theirs = [name for client in CLIENTS for name in client.folder_variables]
    named = filter(os.environ.get, ["MEMLORA_HOME", "MEMLORA_MODELS", *theirs])
    whole = {name: os.path.abspath(os.path.expanduser(os.environ[name])) for name in named}
    return os.environ | whole
