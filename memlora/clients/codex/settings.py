"""What `init` writes for Codex, and what `doctor` says of it."""

import contextlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from memlora.clients.codex import Codex, codex_home
from memlora.clients.install import json_settings as entries
from memlora.clients.install.formats import Format, Json
from memlora.clients.install.instructions import AGENTS_SECTION, skills
from memlora.clients.install.json_settings import SERVER
from memlora.clients.install.launcher import Launcher
from memlora.clients.install.probe import BrokenError, Probe, load
from memlora.clients.install.shells import users_shell
from memlora.clients.install.targets import Place, Target
from memlora.clients.records import Record, mapping, sequence, string
from memlora.diagnosis import Diagnosis
from memlora.locations import memlora_home

_CLIENT = Codex()
HOOKS_FILE, CONFIG_FILE = _CLIENT.hooks_file, _CLIENT.server_file
AGENTS_FILE = "AGENTS.md"
# What people have Codex read where there is no AGENTS.md. A flag or a teammate's settings may name
# these, out of our sight.
_USUAL_FALLBACKS = (
    *("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "GEMINI.md", "CODEX.md", "AGENT.md"),
    *(".agents.md", "TEAM_GUIDE.md", "INSTRUCTIONS.md", "CONVENTIONS.md", "COPILOT.md"),
    *(".github/copilot-instructions.md", ".cursorrules", ".windsurfrules", ".clinerules"),
)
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
            folder = [] if launcher.user_of else [str(launcher.root)]
            server["args"] = [*arguments, "mcp-serve", *folder]
            _table(server, "env", tomlkit.inline_table())["MEMLORA_HOME"] = memlora_home()
        named = sequence(server.get("env_vars"))
        wanted = [*_PASSED_ON, "MEMLORA_HOME"] if launcher.is_shared else _PASSED_ON
        if lacking := [name for name in wanted if name not in named]:
            server["env_vars"] = [*named, *lacking]
        # Codex runs read-only tools unasked, and others only if each is named.
        for name in entries.SUGGESTING_TOOLS:
            tool = _table(
                _table(server, "tools", tomlkit.inline_table()), name, tomlkit.inline_table()
            )
            tool.setdefault("approval_mode", "approve")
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


def _add_hooks(settings: Record, launcher: Launcher) -> None:
    entries.add_hooks(settings, launcher, entries.HOOKS, users_shell())


def _hidden_instructions(folder: Path) -> str | None:
    """Codex reads one file of instructions a folder: return the one that only ours would hide."""
    agents = folder / AGENTS_FILE
    if agents.is_file():
        text = agents.read_text(encoding="utf-8-sig", errors="replace")
        with contextlib.suppress(ValueError):
            text = AGENTS_SECTION.remove(text, ())
        if text.strip() or agents.is_symlink():
            return None
    names = [*_configured_fallbacks(folder), *_USUAL_FALLBACKS]
    found = (name for name in names if name != AGENTS_FILE and (folder / name).is_file())
    return next(found, None)


def _configured_fallbacks(folder: Path) -> list[str]:
    names: list[str] = []
    for path in (folder / CONFIG_FILE, *Path(codex_home()).glob("*.toml")):
        with contextlib.suppress(BrokenError):
            config = load(path)
            for table in (config, *mapping(config.get("profiles")).values()):
                names += map(string, sequence(mapping(table).get("project_doc_fallback_filenames")))
    return names


_HOOKS, _CONFIG = Json(_add_hooks, entries.remove_hooks), CodexConfig()
TARGETS = (
    Target(
        HOOKS_FILE,
        "Codex's hooks",
        _HOOKS,
        launches=True,
        hooks=_HOOKS,
        reach=lambda folder: [*map(_CLIENT.hooks_for, _CLIENT.server_folders(folder))],
    ),
    Target(CONFIG_FILE, "Codex's MCP server", _CONFIG, launches=True, reach=_CLIENT.server_folders),
    Target(
        AGENTS_FILE,
        "a section on using the memory",
        AGENTS_SECTION,
        is_for_git=True,
        hides=_hidden_instructions,
    ),
    *skills(".agents/skills", "Codex"),
)


def user_places() -> tuple[Place, Place]:
    return (
        Place(Path(codex_home()), Target("hooks.json", "Codex's hooks", _HOOKS)),
        Place(Path(codex_home()), Target("config.toml", "Codex's MCP server", _CONFIG)),
    )


def diagnose(folder: Path) -> list[Diagnosis]:
    probe = Probe(_CLIENT, folder)
    rows = [
        probe.hooks(entries.HOOKS, users_shell()),
        probe.server("mcp_servers"),
        _trust(probe.hooks_file),
    ]
    for layer in map(Path, _CLIENT.server_folders(str(folder))):
        if (layer / AGENTS_FILE).is_file() and (hidden := _hidden_instructions(layer)):
            detail = (
                f"{layer / AGENTS_FILE} has nothing of yours, and may hide {hidden}. Delete it."
            )
            rows.append(Diagnosis("codex-instructions", "note", detail))
    return rows


def _trust(hooks_file: Path | None) -> Diagnosis:
    trusted = 0
    with contextlib.suppress(BrokenError):
        config = load(Path(codex_home()) / "config.toml")
        states = mapping(mapping(config.get("hooks")).get("state"))
        trusted = sum(
            key.startswith(f"{hooks_file}:") and "trusted_hash" in mapping(state)
            for key, state in states.items()
        )
    if trusted >= len(entries.HOOKS):
        return Diagnosis(
            "codex-trust", "ok", f"Codex has recorded its trust in {trusted} hooks here"
        )
    detail = "Codex has not trusted the hooks yet. It asks when it next starts here, or in /hooks."
    return Diagnosis("codex-trust", "note", detail)
