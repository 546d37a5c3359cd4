"""How a client starts memlora. Codex ties its trust to a hook's text, so that never changes."""

import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

_HOOK_COMMAND = re.compile(r"(?:.+ -EP -m )?memlora(?: hook|\.anywhere hook [a-z]+) [a-z-]+")
# Signs that a shell acts on even between double quotes; and those that end a bare word.
_EXPANDED = "$`“”„"
_SPECIAL = re.compile(rf"[\s&()^;,='{{}}‘’‚‛{_EXPANDED}]")


@dataclass(frozen=True, slots=True)
class Launcher:
    root: Path
    is_shared: bool  # git tracks the file, so it may name nothing on this machine
    user_of: str = ""  # the client, if the file holds its settings for every folder

    @property
    def words(self) -> list[str]:
        if self.is_shared:
            return ["memlora"]
        # -E and -P keep the project's own modules and PYTHONPATH from shadowing ours.
        return [python_path(), "-EP", "-m", "memlora.anywhere" if self.user_of else "memlora"]

    def hook_command(self, event: str, for_powershell: bool = False) -> str:
        program, *arguments = self.words
        quoted = _quoted_within(_shortened(program)) if for_powershell else _quoted(program)
        return " ".join(filter(None, [quoted, *arguments, "hook", self.user_of, event]))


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
    if re.search("[$`{}]", program):
        return _quoted_within(program)
    # Double quotes are the only kind that both cmd.exe and Git Bash read.
    return f'"{program}"' if re.search(r"[ &()^;,=']", program) else program


def _shortened(program: str) -> str:
    """Use the folder's 8.3 name if the disk keeps one: without quotes it suits cmd.exe as well."""
    if sys.platform == "win32" and _SPECIAL.search(program):
        import ctypes

        folder, _, name = program.rpartition("/")
        short = ctypes.create_unicode_buffer(32768)
        if ctypes.windll.kernel32.GetShortPathNameW(folder, short, len(short)):
            return Path(short.value, name).as_posix()
    return program


def _quoted_within(program: str) -> str:
    """Spell a path as `C:/Users/"My Name"/python.exe`.

    PowerShell takes a command that begins with a quote for a string. Its own cure, a leading `&`,
    would fail in Git Bash, to which a client may turn.
    """

    def quoted(part: str) -> str:
        if not _SPECIAL.search(part):
            return part
        return f"'{part}'" if part in _EXPANDED else f'"{part}"'

    return "".join(map(quoted, re.split(f"([/{_EXPANDED}])", program)))
