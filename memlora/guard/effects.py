"""What a tool call would do: the files it changes and the commands it runs."""

import os

MAX_FILE_CHARS = 8_000_000

EDIT, CREATE, DELETE, RUN = "edit", "create", "delete", "run"
_PATCH_HEADERS = {"*** Update File": EDIT, "*** Add File": CREATE, "*** Delete File": DELETE}


class Effect:
    """A file's text before and after, whole or in part."""

    def __init__(self, action: str, path: str, before: str = "", after: str = "") -> None:
        self.action, self.path = action, path
        self.before, self.after = before[:MAX_FILE_CHARS], after[:MAX_FILE_CHARS]


class Run(Effect):
    """One command of a script, in the folder `path`. `after` is the command as it was typed.

    It does the `deeds`. The rest is only talk or looking, in which a phrase counts if it begins
    within the first `reach` characters, where the program is named. `onward` adds the commands
    that follow. `words` are those that are no flags, and `flags` has each in every spelling.
    """

    def __init__(self, folder: str, typed: str, reach: int) -> None:
        super().__init__(RUN, folder, after=typed)
        self.reach, self.onward = reach, typed
        self.deeds = self.talk = ""
        self.words: list[str] = []
        self.flags: set[str] = set()


def written(path: str, content: str) -> Effect:
    return Effect(EDIT if os.path.exists(path) else CREATE, path, _read(path), content)


def appended(path: str, content: str) -> Effect:
    before = _read(path)
    return Effect(EDIT if os.path.exists(path) else CREATE, path, before, f"{content}\n{before}")


def edited(path: str, edits: list[tuple[str, str]]) -> Effect:
    """Apply the edits to the file, so that one made inside a comment is seen as such."""
    before = after = _read(path)
    for old, new in edits:
        if old and old in after:
            after = after.replace(old, new, 1)
        else:
            before, after = f"{old}\n{before}", f"{new}\n{after}"
    return Effect(EDIT, path, before, after)


def patched(patch: str, folder: str) -> list[Effect]:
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
        Effect(action, path, _side(lines, without="+"), _side(lines, without="-"))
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


def text_of(content: bytes) -> str:
    """Of a binary file, only the path can break a rule."""
    return "" if b"\0" in content else content.decode("utf-8-sig", "replace")
