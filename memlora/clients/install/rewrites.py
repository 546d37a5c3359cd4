"""Changes to users' files: all are worked out first, and then all are written, or none."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from memlora.errors import MemloraError
from memlora.files import write_atomically

_BOM = "\ufeff"


@dataclass(frozen=True, slots=True)
class Rewrite:
    path: Path
    before: bytes | None  # None for no file
    after: bytes | None

    @property
    def is_needed(self) -> bool:
        return self.before != self.after

    @property
    def old_text(self) -> str:
        return _decode(self.before).removeprefix(_BOM)


def plan_rewrite(path: Path, edit: Callable[[str], str], keep_empty: bool = False) -> Rewrite:
    """Run `edit` on the file's text, keeping its BOM, its line endings and the way it ends."""
    before = path.read_bytes() if path.exists() else None
    original = _decode(before)
    newline = "\r\n" if 0 < original.count("\r\n") == original.count("\n") else "\n"
    text = original.removeprefix(_BOM).replace(newline, "\n")
    body = text.rstrip("\n")
    with _naming(path):
        if "\0" in text:
            raise ValueError("it is not UTF-8 text")
        edited = edit(body and body + "\n").rstrip("\n")
    if edited == body:
        return Rewrite(path, before, before)
    if not edited.strip() and not (keep_empty or path.is_symlink()):
        return Rewrite(path, before, None)
    if in_the_way := next(filter(Path.is_file, path.parents), None):
        raise MemloraError(f"{in_the_way} is a file, where a folder is needed. Move it away.")
    ending = text[len(body) :] if text else "\n"
    bom = _BOM if original.startswith(_BOM) else ""
    after = bom + (edited and edited + ending).replace("\n", newline)
    return Rewrite(path, before, after.encode("utf-8", "surrogateescape"))


def apply(changes: list[Rewrite]) -> None:
    with contextlib.ExitStack() as undo:
        for change in changes:
            if change.is_needed:
                _put(change.path, change.after)
                undo.callback(_put, change.path, change.before)
        undo.pop_all()


def _decode(content: bytes | None) -> str:
    return (content or b"").decode("utf-8", "surrogateescape")


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        raise MemloraError(
            f"Cannot parse {path}: {error}. Nothing was changed; fix the file and try again."
        ) from error


def _put(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink(missing_ok=True)
    else:
        write_atomically(path, content)
