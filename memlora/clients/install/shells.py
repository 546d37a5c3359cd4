"""The shells through which the clients run a hook."""

import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple


class Shell(NamedTuple):
    program: str

    @property
    def name(self) -> str:
        return Path(self.program).stem.lower()

    @property
    def is_powershell(self) -> bool:
        return self.name in ("pwsh", "powershell")

    def running(self, command: str) -> list[str] | str:
        if self.name == "cmd":  # It has quoting rules of its own, so it gets one line.
            return f'"{self.program}" /d /s /c "{command}"'
        flags = ["-NoProfile", "-Command"] if self.is_powershell else ["-c"]
        return [self.program, *flags, command]


def posix_shell(named: str = "") -> Shell:
    """On Windows, Git Bash if it is there. The `bash` on PATH may be that of WSL."""
    if sys.platform != "win32":
        return Shell("/bin/sh")
    git = shutil.which("git")
    folders = [*(Path(git).parents[1:3] if git else ()), Path("C:/Program Files/Git")]
    found = [named, *(str(folder / "bin" / "bash.exe") for folder in folders)]
    return next(map(Shell, filter(os.path.isfile, found)), None) or users_shell()


def users_shell() -> Shell:
    if sys.platform == "win32":
        return Shell(shutil.which("pwsh") or shutil.which("powershell") or "cmd.exe")
    own = Shell(os.environ.get("SHELL", ""))
    return (
        own if own.name in ("bash", "zsh", "pwsh") and shutil.which(own.program) else posix_shell()
    )
