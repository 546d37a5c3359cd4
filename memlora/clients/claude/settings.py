"""What `init` writes for Claude Code, and what `doctor` says of it."""

import contextlib
import os
import sys
from pathlib import Path

from memlora.clients.claude import Claude
from memlora.clients.claude.files import claude_home
from memlora.clients.install import json_settings as entries
from memlora.clients.install.formats import Json
from memlora.clients.install.instructions import skills
from memlora.clients.install.json_settings import SERVER, Hook
from memlora.clients.install.launcher import Launcher
from memlora.clients.install.probe import BrokenError, Probe, load
from memlora.clients.install.shells import Shell, posix_shell
from memlora.clients.install.targets import Place, Target
from memlora.clients.records import Record, mapping, mappings, sequence, string
from memlora.diagnosis import Diagnosis

_CLIENT = Claude()
SETTINGS_FILE, SERVERS_FILE = _CLIENT.hooks_file, _CLIENT.server_file
HOOKS = (*entries.HOOKS, Hook("PostToolUse", "post-tool-use", "Read"))
_PERMISSIONS = [f"mcp__{SERVER}__{tool}" for tool in entries.APPROVED_TOOLS]


def _shell() -> Shell:
    return posix_shell(os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", ""))


def _add_hooks(settings: Record, launcher: Launcher) -> None:
    for group in _blind_to_powershell(settings):
        # The user's own hook must not start to see more. Ours gets a group of its own below.
        if (ours := entries.our_hooks([group])) != group["hooks"]:
            entries.remove(group["hooks"], ours)
    entries.add_hooks(settings, launcher, HOOKS, _shell())
    for group in _blind_to_powershell(settings):
        group["matcher"] += "|PowerShell"


def _blind_to_powershell(settings: Record) -> list[Record]:
    """Return our groups that guard one of the two shell tools but not the other."""
    return [
        group
        for group in mappings(mapping(settings.get("hooks")).get("PreToolUse"))
        if entries.our_hooks([group])
        and {"Bash", "PowerShell"} & {*string(group.get("matcher")).split("|")} == {"Bash"}
    ]


def _add_settings(settings: Record, launcher: Launcher) -> None:
    _add_hooks(settings, launcher)
    # For every folder, this would start any repository's program that took our name.
    if not launcher.user_of:
        entries.extend(entries.child(settings, "enabledMcpjsonServers", []), [SERVER])
    entries.extend(
        entries.child(entries.child(settings, "permissions", {}), "allow", []), _PERMISSIONS
    )


def _remove_settings(settings: Record) -> None:
    entries.remove_hooks(settings)
    entries.remove(sequence(settings.get("enabledMcpjsonServers")), [SERVER])
    entries.remove(sequence(mapping(settings.get("permissions")).get("allow")), _PERMISSIONS)


def _add_server(settings: Record, launcher: Launcher) -> None:
    """Claude Code passes on its folder and environment, so neither is pinned."""
    program, *arguments = launcher.words
    server: Record = entries.child(entries.child(settings, "mcpServers", {}), SERVER, {})
    server.update(command=program, args=[*arguments, "mcp-serve"])


def _remove_server(settings: Record) -> None:
    mapping(settings.get("mcpServers")).pop(SERVER, None)


_SETTINGS, _SERVERS = Json(_add_settings, _remove_settings), Json(_add_server, _remove_server)
TARGETS = (
    Target(
        SETTINGS_FILE,
        "Claude Code's hooks",
        _SETTINGS,
        launches=True,
        hooks=Json(_add_hooks, entries.remove_hooks),
        reach=_CLIENT.hook_folders,
    ),
    Target(
        SERVERS_FILE,
        "Claude Code's MCP server",
        _SERVERS,
        launches=True,
        reach=_CLIENT.server_folders,
    ),
    *skills(".claude/skills", "Claude Code"),
)


def user_places() -> tuple[Place, Place]:
    state = claude_home() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
    return (
        Place(claude_home(), Target("settings.json", "Claude Code's hooks", _SETTINGS)),
        Place(state, Target(".claude.json", "Claude Code's MCP server", _SERVERS)),
    )


def diagnose(folder: Path) -> list[Diagnosis]:
    probe = Probe(_CLIENT, folder)
    hooks = probe.hooks(HOOKS, _shell())
    if probe.hooks_file and hooks.status == "ok":
        hooks = _hindrance(probe.hooks_file, folder) or hooks
    return [hooks, probe.server("mcpServers")]


def _hindrance(ours: Path, folder: Path) -> Diagnosis | None:
    """Say what holds back hooks that run. Of the files that set a switch, the first counts."""
    for path in (ours, folder / ".claude" / "settings.json", user_places()[0].path):
        with contextlib.suppress(BrokenError):
            if (is_disabled := load(path).get("disableAllHooks")) is False:
                break
            if is_disabled:
                detail = f'{path} sets "disableAllHooks". Remove that.'
                return Diagnosis("claude-hooks", "degraded", detail)
    if sys.platform == "win32" and _blind_to_powershell(load(ours)):
        detail = "The guard does not see the PowerShell tool. Run `memlora init`."
        return Diagnosis("claude-hooks", "note", detail)
    return None
