"""Changes to files that a crash or a refusal cannot leave half done."""

import os
import stat
import time

from memlora.errors import MemloraError

# Long enough for a hook or a virus scanner to let go of a file.
IN_USE_PATIENCE_SECONDS = 5.0


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace the file, keeping its mode and any symlink that leads to it."""
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as stream:  # A pipe or a device must stay what it is.
            stream.write(content)
        return
    target = os.path.realpath(path)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    draft = f"{target}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "xb") as file:
            if os.path.exists(target):
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        error.filename = target  # The draft's name would mean nothing to the user.
        raise
    finally:
        if os.path.exists(draft):
            os.unlink(draft)


def move_together(moves: list[tuple[str, str]]) -> None:
    """Move all of the files that exist, in order, or none. Windows moves none that is open."""
    deadline = time.monotonic() + IN_USE_PATIENCE_SECONDS
    while True:
        try:
            return _move_or_take_back(moves)
        except PermissionError as error:
            if time.monotonic() >= deadline:
                raise MemloraError(
                    f"Cannot move {error.filename}, so nothing was changed. Close any program that "
                    "has the store open, and try again."
                ) from error
        time.sleep(0.1)


def _move_or_take_back(moves: list[tuple[str, str]]) -> None:
    done = []
    try:
        for source, target in moves:
            try:
                os.replace(source, target)
            except FileNotFoundError:  # SQLite's side files come and go.
                continue
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            os.replace(target, source)
        raise
