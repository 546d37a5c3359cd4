"""How a client starts memlora. Codex ties its trust to a hook's text, so that never changes."""

import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

_HOOK_COMMAND = re.compile(r"(?:.+ -EP -m )?memlora hook [a-z-]+")


@dataclass(frozen=True, slots=True)
class Launcher:
    root: Path
    is_shared: bool  # git tracks the file, so it may name nothing on this machine

    @property
    def words(self) -> list[str]:
        if self.is_shared:
            return ["memlora"]
        # -E and -P keep the project's own modules and PYTHONPATH from shadowing ours.
        return [python_path(), "-EP", "-m", "memlora"]

    def hook_command(self, event: str) -> str:
        program, *arguments = self.words
        return " ".join([_quoted(program), *arguments, "hook", event])


def python_path() -> str:
    """Return one spelling, whether this Python was started as `python` or as `python3`."""
    running = Path(sys.executable)
    plain = running.with_name("python")
    is_same = sys.prefix != sys.base_prefix and plain.exists()
    return (plain if is_same else running).as_posix()


def is_hook_command(command: object) -> bool:
    """Recognise our hook, whichever installation registered it."""
    return isinstance(command, str) and bool(_HOOK_COMMAND.fullmatch(command))


def _quoted(program: str) -> str:
    if sys.platform != "win32":
        return shlex.quote(program)
    # Double quotes are the only kind that both cmd.exe and Git Bash read. PowerShell takes none.
    return f'"{program}"' if re.search(r"[ &()^;,=']", program) else program
