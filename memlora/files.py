"""Whole-file writes that a crash cannot leave half done."""

import os
import stat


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
