"""Separates what a person typed from what a client wrapped around it or wrote in their name."""

import re

from memlora.clients.records import parse
from memlora.conversation import Form

_INJECTED_TAGS = (
    "INSTRUCTIONS|agent-message|app-context|bash-input|bash-stderr|bash-stdout"
    "|codex_internal_context|collaboration_mode|cross-session-message|environment_context"
    "|goal_context|hook_prompt|in-app-browser-context|recommended_plugins|skill|teammate-message"
    "|turn_aborted|user_action|user_instructions|user_shell_command"
    # Families, since each wrapper spells its own.
    r"|(?:system|developer)[-_](?:instruction|message|note|prompt|context)s?"
    r"|(?:ide_|local-command-)\w{1,30}|[\w-]{1,30}[-_](?:hook|notification|reminder)"
)
# Only where a line or another tag has just ended: within a sentence, a person is naming the tag.
_INJECTED = re.compile(
    rf"(?:^|(?<=>))<({_INJECTED_TAGS})(?: [^<>\n]{{0,300}})?>.*?(?:</\1>|\Z)",
    re.DOTALL | re.MULTILINE,
)
_CLIENT_OPENINGS = (
    "# AGENTS.md instructions",
    "<task-notification>",
    "Base directory for this skill:",
    "Caveat: The messages below were generated",
    "Stop hook feedback:",
    "This session is being continued from a previous conversation",
    "Tool loaded.",
    "[Request interrupted by user",
)
# A timer sends these in the user's name, into any session.
_SCHEDULED = re.compile(
    r"<(?:scheduled[-_]\w+|heartbeat|automation|cron(?:[-_]\w+)?)[ >]"
    r"|Automation: .*\nAutomation ID: |\[cron:|\[SCHEDULED TASK|Read HEARTBEAT\.md"
)
_PLAN_OPENINGS = ("Implement the following plan:", "A previous agent produced the plan below")
_PLAN_ENDING = "If you need specific details from before exiting plan mode"
_EDITOR_OPENINGS = ("# Context from my IDE setup", "# Files mentioned by the user")
_EDITOR_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)
# Their arguments steer the client, and say nothing about the project.
_CLIENT_COMMANDS = frozenset(
    """add-dir agents clear compact config effort export login mcp model output-style permissions
    plugin rename resume theme""".split()  # noqa: SIM905
)


def typed_words(blocks: list[str]) -> tuple[str, Form]:
    """Return the person's part of a prompt, which may be empty, and its form."""
    text = "\n\n".join(filter(None, map(_without_wrapping, blocks)))
    if text.startswith(_PLAN_OPENINGS):
        return text.partition("\n")[2].partition(_PLAN_ENDING)[0], "plan"
    return text, "script" if _SCHEDULED.match(text) else "prose"


def _without_wrapping(text: str) -> str:
    text = text.strip()
    if text.startswith(_CLIENT_OPENINGS) or _is_task_record(text):
        return ""
    text = _INJECTED.sub("", text).strip()
    if text.startswith(("<command-name>", "<command-message>")):
        is_clients = _inside("command-name", text).lstrip("/") in _CLIENT_COMMANDS
        return "" if is_clients else _inside("command-args", text)
    if text.startswith("<user-memory-input>"):
        return _inside("user-memory-input", text)
    if text.startswith(_EDITOR_OPENINGS):
        request = _EDITOR_REQUEST.search(text)
        return text[request.end() :].strip() if request else ""
    return text


def _is_task_record(text: str) -> bool:
    """A background task's entry passes through the queue that holds prompts typed mid-turn."""
    record = parse(text.encode()) if text.startswith("{") else None
    return record is not None and record.keys() >= {"task_id", "task_type"}


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
