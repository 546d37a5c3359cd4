"""The rows of `doctor` that cover the clients. Registered commands are run for real."""

import json
import os
import shutil
import subprocess
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from memlora.clients.install import json_settings as entries
from memlora.clients.install import presence
from memlora.clients.install.repository import RefusedError, is_tracked, link_as_text
from memlora.clients.install.shells import Shell
from memlora.clients.install.targets import Place
from memlora.clients.interface import Client
from memlora.clients.records import Record, mapping, sequence, string
from memlora.diagnosis import Diagnosis
from memlora.locations import memlora_home
from memlora.project import PARENT_POINTER, require_project

_TIMEOUT_SECONDS = 30


class BrokenError(Exception):
    """A fault that running `init` again puts right."""


class _NotOnPathError(Exception):
    pass


class Probe:
    """Looks for memlora where a client would that is started in `folder`."""

    def __init__(self, client: Client, folder: Path) -> None:
        self._client, self._folder = client, folder.resolve()
        self._project = require_project(str(folder))
        self._users = client.user_places()
        folders = client.hook_folders(str(self._folder))
        own = [Path(f, client.hooks_file) for f in folders if presence.has_hooks(client, f)]
        self.hooks_file = self._last_or_users(own, self._users[0])
        folders = client.server_folders(str(self._folder))
        own = [Path(f, client.server_file) for f in folders if presence.has_server(client, f)]
        self._server_file = self._last_or_users(own, self._users[1])

    def hooks(self, hooks: tuple[entries.Hook, ...], shell: Shell) -> Diagnosis:
        return self._row("hooks", self.hooks_file, lambda path: self._hooks(path, hooks, shell))

    def server(self, table: str) -> Diagnosis:
        return self._row("mcp", self._server_file, lambda path: self._server(path, table))

    def _last_or_users(self, own: list[Path], users: Place) -> Path | None:
        if own:
            return own[-1]
        return (
            users.path if users.is_for_every_folder and presence.is_set_up(self._project) else None
        )

    def _row(self, part: str, path: Path | None, examine: Callable[[Path], str]) -> Diagnosis:
        name = f"{self._client.name}-{part}"
        try:
            return Diagnosis(name, "ok", examine(path)) if path else self._absence(name, part)
        except BrokenError as error:
            flag = " --user" if self._is_users(path) else ""
            return Diagnosis(name, "degraded", f"{error}. Run `memlora init{flag}`.")
        except RefusedError as error:
            return Diagnosis(name, "degraded", str(error))
        except _NotOnPathError as error:
            detail = f"Git tracks {error}, so it needs `memlora` on PATH; add it."
            return Diagnosis(name, "note", detail)

    def _absence(self, name: str, part: str) -> Diagnosis:
        client, root = self._client, Path(self._project.root)
        lacks = f"{client.title} gets no {'hooks' if part == 'hooks' else 'server'} in this folder."
        anywhere = "`memlora init --user` once for every folder."
        if (root / PARENT_POINTER).exists():  # A view has only hooks, by design.
            status: Literal["note", "degraded"] = "degraded" if part == "hooks" else "note"
            return Diagnosis(name, status, f"{lacks} Run {anywhere}")
        if not presence.is_set_up(self._project):
            return Diagnosis(name, "degraded", f"{lacks} Run `memlora init`.")
        if link_as_text(root, client.hooks_file if part == "hooks" else client.server_file):
            return Diagnosis(name, "degraded", f"{lacks} Run {anywhere}")
        return Diagnosis(name, "degraded", f"{lacks} Run `memlora init` here, or {anywhere}")

    def _hooks(self, path: Path, hooks: tuple[entries.Hook, ...], shell: Shell) -> str:
        settings, name, is_shared = load(path), self._name(path), self._is_shared(path)
        if settings.get("disableAllHooks"):
            raise BrokenError(f'{name} sets "disableAllHooks", which must be removed first')
        for hook in hooks:
            registered = entries.our_hooks(mapping(settings.get("hooks")).get(hook.event))
            if not registered:
                raise BrokenError(f"{name} lacks the {hook.event} hook")
            command = registered[0]["command"]
            if is_shared:
                _require_shared_form(name, command == f"memlora hook {hook.argument}")
            if self._run(shell.running(command), f"In {shell.name}, `{command}`").strip():
                raise BrokenError(f"`{command}` prints text that the client would misread")
        return f"{len(hooks)} hooks in {name} run in {shell.name}"

    def _server(self, path: Path, table: str) -> str:
        name = self._name(path)
        server = mapping(mapping(load(path).get(table)).get(entries.SERVER))
        words = [string(word) for word in (server.get("command"), *sequence(server.get("args")))]
        if "mcp-serve" not in words:
            raise BrokenError(f"{name} lacks the memlora server")
        if self._is_shared(path):
            _require_shared_form(name, words == ["memlora", "mcp-serve"])
        roots = (self._project.root, self._project.main)
        if words[-1] != "mcp-serve" and os.path.realpath(words[-1]) not in roots:
            raise BrokenError(f"{name} serves another folder, {words[-1]}")
        home = string(mapping(server.get("env")).get("MEMLORA_HOME"))
        if home and Path(home).resolve() != Path(memlora_home()).resolve():
            raise BrokenError(f"{name} uses another MEMLORA_HOME, {home}")
        command = [*words[: words.index("mcp-serve") + 1], "--help"]
        self._run(command, f"`{' '.join(command)}`")
        return f"the server's command in {name} runs"

    def _is_users(self, path: Path | None) -> bool:
        return any(path == place.path for place in self._users)

    def _is_shared(self, path: Path) -> bool:
        return not self._is_users(path) and is_tracked(path)

    def _name(self, path: Path) -> str:
        root = self._project.root
        return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()

    def _run(self, command: list[str] | str, title: str) -> bytes:
        try:
            return subprocess.run(
                command,
                cwd=self._folder,
                input=b"{}",
                capture_output=True,
                check=True,
                timeout=_TIMEOUT_SECONDS,
            ).stdout
        except subprocess.CalledProcessError as error:
            raise BrokenError(f"{title} exits with status {error.returncode}") from error
        except subprocess.TimeoutExpired as error:
            raise BrokenError(f"{title} does not finish") from error
        except OSError as error:
            raise BrokenError(f"{title} cannot start: {error.strerror}") from error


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
