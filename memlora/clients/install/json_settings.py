"""Our entries in the clients' JSON files. Each function changes the parsed file in place."""

from typing import Any, NamedTuple, TypeVar

from memlora.clients.install.launcher import Launcher, is_hook_command
from memlora.clients.install.shells import Shell
from memlora.clients.records import Record, mapping, mappings

SERVER = "memlora"
# No tool that writes with the user's authority may be approved in advance. These two only suggest.
SUGGESTING_TOOLS = ("note", "flag")
APPROVED_TOOLS = (
    *("recall", "get_session_state", "search_history", "skeleton", "find_related", "inbox", "why"),
    *SUGGESTING_TOOLS,
)

Container = TypeVar("Container", dict[str, Any], list[Any])


class Hook(NamedTuple):
    event: str
    argument: str
    matcher: str | None = None
    timeout: int = 10


HOOKS = (
    Hook("SessionStart", "session-start"),
    Hook("SubagentStart", "subagent-start"),
    Hook("UserPromptSubmit", "user-prompt-submit"),
    Hook("PreToolUse", "pre-tool-use", "Read|Write|Edit|MultiEdit|NotebookEdit|Bash"),
    Hook("Stop", "stop"),
    Hook("SessionEnd", "session-end", timeout=3),  # the most that Codex allows
)


def our_hooks(groups: object) -> list[Record]:
    """Return our entries among one event's groups."""
    entries = [entry for group in mappings(groups) for entry in mappings(group.get("hooks"))]
    return [entry for entry in entries if is_hook_command(entry.get("command"))]


def add_hooks(settings: Record, launcher: Launcher, hooks: tuple[Hook, ...], shell: Shell) -> None:
    """Add last, or update in place: Codex stops trusting any hook that moves."""
    events: Record = child(settings, "hooks", {})
    for hook in hooks:
        groups: list[Any] = child(events, hook.event, [])
        command = launcher.hook_command(hook.argument, for_powershell=shell.is_powershell)
        for entry in our_hooks(groups):
            entry["command"] = command
        if not our_hooks(groups):
            entry = {"type": "command", "command": command, "timeout": hook.timeout}
            groups.append(({"matcher": hook.matcher} if hook.matcher else {}) | {"hooks": [entry]})


def remove_hooks(settings: Record) -> None:
    for groups in mapping(settings.get("hooks")).values():
        for group in mappings(groups):
            if ours := our_hooks([group]):
                remove(group["hooks"], ours)
                if not group["hooks"]:
                    groups.remove(group)


def child(parent: Record, key: str, empty: Container) -> Container:
    child = parent.setdefault(key, empty)
    if not isinstance(child, type(empty)):
        raise ValueError(f'"{key}" must be {"a list" if empty == [] else "an object"}')
    return child


def extend(items: list[Any], ours: list[Any]) -> None:
    items += [item for item in ours if item not in items]


def remove(items: list[Any], ours: list[Any]) -> None:
    items[:] = [item for item in items if item not in ours]
