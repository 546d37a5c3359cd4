"""The rows of `doctor` that cover the clients. Registered commands are run for real."""

import json
import shlex
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path

from memlora.clients.install import json_settings as entries
from memlora.clients.install.repository import is_tracked
from memlora.clients.records import Record, mapping, sequence, string
from memlora.diagnosis import Diagnosis
from memlora.locations import memlora_home

_TIMEOUT_SECONDS = 30


class BrokenError(Exception):
    pass


class _NotOnPathError(Exception):
    pass


def diagnosis(name: str, examine: Callable[[], str]) -> Diagnosis:
    try:
        return Diagnosis(name, "ok", examine())
    except BrokenError as error:
        return Diagnosis(name, "degraded", f"{error}. Run `memlora init`.")
    except _NotOnPathError as error:
        return Diagnosis(
            name, "note", f"Git tracks {error}, so it needs `memlora` on PATH; add it."
        )


class Probe:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._run_once = cache(self._run)

    def hooks(self, name: str, hooks: tuple[entries.Hook, ...]) -> str:
        settings = load(self._root / name)
        if settings.get("disableAllHooks"):
            raise BrokenError(f'{name} sets "disableAllHooks", which must be removed first')
        is_shared = is_tracked(self._root / name)
        for hook in hooks:
            registered = entries.our_hooks(mapping(settings.get("hooks")).get(hook.event))
            if not registered:
                raise BrokenError(f"{name} lacks the {hook.event} hook")
            command = registered[0]["command"]
            if is_shared:
                _require_shared_form(name, command == f"memlora hook {hook.argument}")
            if self._run_once(command).strip():
                raise BrokenError(f"`{command}` prints text that the client would misread")
        return f"{len(hooks)} hooks in {name} run"

    def server(self, name: str, table: str) -> str:
        server = mapping(mapping(load(self._root / name).get(table)).get(entries.SERVER))
        words = [string(word) for word in (server.get("command"), *sequence(server.get("args")))]
        if "mcp-serve" not in words:
            raise BrokenError(f"{name} lacks the memlora server")
        if is_tracked(self._root / name):
            _require_shared_form(name, words == ["memlora", "mcp-serve"])
        if words[-1] != "mcp-serve" and Path(words[-1]).resolve() != self._root.resolve():
            raise BrokenError(f"{name} serves another folder, {words[-1]}")
        home = string(mapping(server.get("env")).get("MEMLORA_HOME"))
        if home and Path(home).resolve() != Path(memlora_home()).resolve():
            raise BrokenError(f"{name} uses another MEMLORA_HOME, {home}")
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        self._run_once(join([*words[: words.index("mcp-serve") + 1], "--help"]))
        return f"the server's command in {name} runs"

    def _run(self, command: str) -> bytes:
        try:
            return subprocess.run(
                command,
                shell=True,
                cwd=self._root,
                input=b"{}",
                capture_output=True,
                check=True,
                timeout=_TIMEOUT_SECONDS,
            ).stdout
        except subprocess.CalledProcessError as error:
            raise BrokenError(f"`{command}` exits with status {error.returncode}") from error
        except subprocess.TimeoutExpired as error:
            raise BrokenError(f"`{command}` does not finish") from error


def _require_shared_form(name: str, is_shared_form: bool) -> None:
    # Any other command came with a commit, and is not ours to run.
    if not is_shared_form:
        raise BrokenError(f"Git tracks {name}, which names a program on one machine")
    if not shutil.which("memlora"):
        raise _NotOnPathError(name)


def load(path: Path) -> Record:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text) if path.suffix == ".toml" else mapping(json.loads(text))
    except FileNotFoundError as error:
        raise BrokenError(f"{path} is missing") from error
    except (OSError, ValueError, RecursionError) as error:
        raise BrokenError(f"{path} cannot be read, and must be fixed first: {error}") from error
