"""What `init` writes for Claude Code, and what `doctor` says of it."""

from pathlib import Path

from memlora.clients.install import json_settings as entries
from memlora.clients.install.formats import Json
from memlora.clients.install.instructions import skills
from memlora.clients.install.json_settings import SERVER, Hook
from memlora.clients.install.launcher import Launcher
from memlora.clients.install.probe import Probe, diagnosis
from memlora.clients.install.targets import Target
from memlora.clients.records import Record, mapping, sequence
from memlora.diagnosis import Diagnosis

SETTINGS_FILE = ".claude/settings.local.json"
SERVERS_FILE = ".mcp.json"
HOOKS = (*entries.HOOKS, Hook("PostToolUse", "post-tool-use", "Read"))
_PERMISSIONS = [f"mcp__{SERVER}__{tool}" for tool in entries.APPROVED_TOOLS]


def _add_hooks(settings: Record, launcher: Launcher) -> None:
    entries.add_hooks(settings, launcher, HOOKS)


def _add_settings(settings: Record, launcher: Launcher) -> None:
    _add_hooks(settings, launcher)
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


TARGETS = (
    Target(
        SETTINGS_FILE,
        "Claude Code's hooks",
        Json(_add_settings, _remove_settings),
        launches=True,
        hooks=Json(_add_hooks, entries.remove_hooks),
    ),
    Target(
        SERVERS_FILE, "Claude Code's MCP server", Json(_add_server, _remove_server), launches=True
    ),
    *skills(".claude/skills", "Claude Code"),
)


def diagnose(root: Path) -> list[Diagnosis]:
    probe = Probe(root)
    return [
        diagnosis("claude-hooks", lambda: probe.hooks(SETTINGS_FILE, HOOKS)),
        diagnosis("claude-mcp", lambda: probe.server(SERVERS_FILE, "mcpServers")),
    ]
