"""Our entries in the clients' JSON files. Each function changes the parsed file in place."""

from typing import Any, NamedTuple, TypeVar

from memlora.clients.install.launcher import Launcher, is_hook_command
from memlora.clients.records import Record, mapping, mappings, sequence

SERVER = "memlora"
_READ_ONLY_TOOLS = ("recall", "get_session_state", "search_history", "skeleton", "find_related")
_PERMISSIONS = [f"mcp__{SERVER}__{tool}" for tool in _READ_ONLY_TOOLS]

Container = TypeVar("Container", dict[str, Any], list[Any])


class Hook(NamedTuple):
    event: str
    argument: str
    matcher: str | None = None
    timeout: int = 10


CODEX_HOOKS = (
    Hook("SessionStart", "session-start"),
    Hook("SubagentStart", "subagent-start"),
    Hook("UserPromptSubmit", "user-prompt-submit"),
    Hook("PreToolUse", "pre-tool-use", "Read|Write|Edit|MultiEdit|NotebookEdit|Bash"),
    Hook("Stop", "stop"),
    Hook("SessionEnd", "session-end", timeout=3),  # the most that Codex allows
)
CLAUDE_HOOKS = (*CODEX_HOOKS, Hook("PostToolUse", "post-tool-use", "Read"))


def add_claude_hooks(settings: Record, launcher: Launcher) -> None:
    _add_hooks(settings, launcher, CLAUDE_HOOKS)


def add_codex_hooks(settings: Record, launcher: Launcher) -> None:
    _add_hooks(settings, launcher, CODEX_HOOKS)


def our_hooks(groups: object) -> list[Record]:
    """Return our entries among one event's groups."""
    entries = [entry for group in mappings(groups) for entry in mappings(group.get("hooks"))]
    return [entry for entry in entries if is_hook_command(entry.get("command"))]


def _add_hooks(settings: Record, launcher: Launcher, hooks: tuple[Hook, ...]) -> None:
    """Add last, or update in place: Codex stops trusting any hook that moves."""
    events: Record = _child(settings, "hooks", {})
    for hook in hooks:
        groups: list[Any] = _child(events, hook.event, [])
        command = launcher.hook_command(hook.argument)
        for entry in our_hooks(groups):
            entry["command"] = command
        if not our_hooks(groups):
            entry = {"type": "command", "command": command, "timeout": hook.timeout}
            groups.append(({"matcher": hook.matcher} if hook.matcher else {}) | {"hooks": [entry]})


def remove_hooks(settings: Record) -> None:
    for groups in mapping(settings.get("hooks")).values():
        for group in mappings(groups):
            if ours := our_hooks([group]):
                _remove(group["hooks"], ours)
                if not group["hooks"]:
                    groups.remove(group)


def add_claude_settings(settings: Record, launcher: Launcher) -> None:
    add_claude_hooks(settings, launcher)
    _extend(_child(settings, "enabledMcpjsonServers", []), [SERVER])
    _extend(_child(_child(settings, "permissions", {}), "allow", []), _PERMISSIONS)


def remove_claude_settings(settings: Record) -> None:
    remove_hooks(settings)
    _remove(sequence(settings.get("enabledMcpjsonServers")), [SERVER])
    _remove(sequence(mapping(settings.get("permissions")).get("allow")), _PERMISSIONS)


def add_claude_server(settings: Record, launcher: Launcher) -> None:
    """Claude Code passes on its folder and environment, so neither is pinned."""
    program, *arguments = launcher.words
    server: Record = _child(_child(settings, "mcpServers", {}), SERVER, {})
    server.update(command=program, args=[*arguments, "mcp-serve"])


def remove_claude_server(settings: Record) -> None:
    mapping(settings.get("mcpServers")).pop(SERVER, None)


def _child(parent: Record, key: str, empty: Container) -> Container:
    child = parent.setdefault(key, empty)
    if not isinstance(child, type(empty)):
        raise ValueError(f'"{key}" must be {"a list" if empty == [] else "an object"}')
    return child


def _extend(items: list[Any], ours: list[Any]) -> None:
    items += [item for item in ours if item not in items]


def _remove(items: list[Any], ours: list[Any]) -> None:
    items[:] = [item for item in items if item not in ours]
