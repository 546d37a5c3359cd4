"""What `init` writes for Codex, and what `doctor` says of it."""

import contextlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from memlora.clients.codex import codex_home
from memlora.clients.install import json_settings as entries
from memlora.clients.install.formats import Format, Json
from memlora.clients.install.instructions import AGENTS_SECTION, skills
from memlora.clients.install.json_settings import SERVER
from memlora.clients.install.launcher import Launcher
from memlora.clients.install.probe import BrokenError, Probe, diagnosis, load
from memlora.clients.install.targets import Target
from memlora.clients.records import mapping, sequence
from memlora.diagnosis import Diagnosis
from memlora.locations import memlora_home

HOOKS_FILE = ".codex/hooks.json"
CONFIG_FILE = ".codex/config.toml"
AGENTS_FILE = "AGENTS.md"
# Codex gives a server none of these unless they are named.
_PASSED_ON = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "MEMLORA_DISABLE", "MEMLORA_MODELS"]


class CodexConfig(Format):
    def add(self, text: str, launcher: Launcher) -> str:
        document = tomlkit.parse(text)
        servers = _table(document, "mcp_servers", tomlkit.table(is_super_table=True))
        # After `mcp_servers.x = ...`, a table with a header would swallow the keys that follow.
        is_dotted = any(k and k.key == "mcp_servers" and k.is_dotted() for k, _ in document.body)
        is_inline = is_dotted or isinstance(servers, InlineTable)
        server = _table(servers, SERVER, tomlkit.inline_table() if is_inline else tomlkit.table())
        program, *arguments = launcher.words
        server["command"] = program
        if launcher.is_shared:
            server["args"] = [*arguments, "mcp-serve"]
            mapping(server.get("env")).pop("MEMLORA_HOME", None)
        else:
            server["args"] = [*arguments, "mcp-serve", str(launcher.root)]
            _table(server, "env", tomlkit.inline_table())["MEMLORA_HOME"] = memlora_home()
        named = sequence(server.get("env_vars"))
        wanted = [*_PASSED_ON, "MEMLORA_HOME"] if launcher.is_shared else _PASSED_ON
        if lacking := [name for name in wanted if name not in named]:
            server["env_vars"] = [*named, *lacking]
        return tomlkit.dumps(document)

    def remove(self, text: str, keep: Collection[str]) -> str:
        document = tomlkit.parse(text)
        _table(document, "mcp_servers", tomlkit.table(is_super_table=True)).pop(SERVER, None)
        return tomlkit.dumps(document)


def _table(parent: Any, key: str, empty: Any) -> Any:
    if key not in parent:
        parent[key] = empty
    if not isinstance(parent[key], dict):
        raise ValueError(f"{key} must be a table")
    return parent[key]


_HOOKS = Json(entries.add_hooks, entries.remove_hooks)
TARGETS = (
    Target(HOOKS_FILE, "Codex's hooks", _HOOKS, launches=True, hooks=_HOOKS),
    Target(CONFIG_FILE, "Codex's MCP server", CodexConfig(), launches=True),
    Target(AGENTS_FILE, "a section on using the memory", AGENTS_SECTION, is_for_git=True),
    *skills(".agents/skills", "Codex"),
)


def diagnose(root: Path) -> list[Diagnosis]:
    probe = Probe(root)
    return [
        diagnosis("codex-hooks", lambda: probe.hooks(HOOKS_FILE, entries.HOOKS)),
        diagnosis("codex-mcp", lambda: probe.server(CONFIG_FILE, "mcp_servers")),
        _trust(root),
    ]


def _trust(root: Path) -> Diagnosis:
    trusted = 0
    with contextlib.suppress(BrokenError):
        config = load(Path(codex_home()) / "config.toml")
        states = mapping(mapping(config.get("hooks")).get("state"))
        trusted = sum(
            key.startswith(f"{root / HOOKS_FILE}:") and "trusted_hash" in mapping(state)
            for key, state in states.items()
        )
    if trusted >= len(entries.HOOKS):
        return Diagnosis(
            "codex-trust", "ok", f"Codex has recorded its trust in {trusted} hooks here"
        )
    detail = "Codex has not trusted the hooks yet. It asks when it next starts here, or in /hooks."
    return Diagnosis("codex-trust", "note", detail)
