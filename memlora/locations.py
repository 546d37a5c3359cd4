"""Where memlora keeps things, and how one folder can be spelled."""

import os

WINDOWS = os.name == "nt"


def memlora_home() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("MEMLORA_HOME") or "~/.memlora"))


def models_dir() -> str:
    named = os.environ.get("MEMLORA_MODELS")
    if named:
        return os.path.abspath(os.path.expanduser(named))
    return os.path.join(memlora_home(), "models")


def make_private_folder(path: str) -> None:
    """Create a folder inside memlora's home, which only its owner may enter."""
    os.makedirs(memlora_home(), mode=0o700, exist_ok=True)
    os.makedirs(path, mode=0o700, exist_ok=True)


def wsl_path(path: str) -> str:
    r"""Spell `C:\repo` as `/mnt/c/repo`; leave any other path alone."""
    if path[:1].isalpha() and path[1:3] in (":\\", ":/"):
        return f"/mnt/{path[0].lower()}/" + path[3:].replace("\\", "/")
    return path


def windows_path(path: str) -> str:
    r"""Spell `/mnt/c/repo` as `C:\repo`; leave any other path alone."""
    if path.startswith("/mnt/") and path[5:6].isalpha() and path[6:7] in ("", "/"):
        return f"{path[5].upper()}:\\" + path[7:].replace("/", "\\")
    return path


def native_path(path: str) -> str:
    return windows_path(path) if WINDOWS else wsl_path(path)


def comparable_path(path: str) -> str:
    """Return the one spelling that Windows and WSL share for a folder."""
    path = wsl_path(path).rstrip("/")
    on_a_drive = windows_path(path) != path
    return path.lower() if on_a_drive else path
