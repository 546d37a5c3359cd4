"""What a tool call would do: the files it changes and the commands it runs."""

import os

MAX_FILE_CHARS = 400_000

EDIT, CREATE, DELETE, RUN = "edit", "create", "delete", "run"
_PATCH_HEADERS = {"*** Update File": EDIT, "*** Add File": CREATE, "*** Delete File": DELETE}


class Change:
    """A file's text before and after, whole or in part. For RUN, `after` is a command a line."""

    __slots__ = ("action", "after", "before", "path")

    def __init__(self, action: str, path: str, before: str = "", after: str = "") -> None:
        self.action, self.path = action, path
        self.before, self.after = before[:MAX_FILE_CHARS], after[:MAX_FILE_CHARS]


def written(path: str, content: str) -> Change:
    return Change(EDIT if os.path.exists(path) else CREATE, path, _read(path), content)


def appended(path: str, content: str) -> Change:
    before = _read(path)
    return Change(EDIT if os.path.exists(path) else CREATE, path, before, f"{content}\n{before}")


def edited(path: str, edits: list[tuple[str, str]]) -> Change:
    """Apply the edits to the file, so that one made inside a comment is seen as such."""
    before = after = _read(path)
    for old, new in edits:
        if old and old in after:
            after = after.replace(old, new, 1)
        else:
            before, after = f"{old}\n{before}", f"{new}\n{after}"
    return Change(EDIT, path, before, after)


def patched(patch: str, folder: str) -> list[Change]:
    """Read the patch format of Codex's `apply_patch`."""
    files: list[tuple[str, str, list[str]]] = []
    for line in patch.splitlines():
        header, _, name = line.partition(": ")
        if header in _PATCH_HEADERS:
            files.append((_PATCH_HEADERS[header], os.path.join(folder, name.strip()), []))
        elif header == "*** Move to":
            files.append((CREATE, os.path.join(folder, name.strip()), []))
        elif files and line.startswith(("+", "-", " ")):
            files[-1][2].append(line)
    return [
        Change(action, path, _side(lines, without="+"), _side(lines, without="-"))
        for action, path, lines in files
    ]


def _side(lines: list[str], without: str) -> str:
    return "\n".join(line[1:] for line in lines if line[0] != without)


def _read(path: str) -> str:
    if not os.path.isfile(path):  # opening a named pipe would block
        return ""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(MAX_FILE_CHARS)
    except OSError:
        return ""
