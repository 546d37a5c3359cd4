"""Separates what a person typed from what a client wrapped around it or wrote in their name."""

import re

from memlora.conversation import Form

_INJECTED_TAGS = (
    "agent-message|bash-input|bash-stderr|bash-stdout|environment_context|hook_prompt"
    "|ide_diagnostics|ide_opened_file|ide_selection|local-command-caveat|local-command-stderr"
    "|local-command-stdout|post-tool-use-hook|session-start-hook|skill|subagent_notification"
    "|system-reminder|system_instruction|task-notification|teammate-message|turn_aborted"
    "|user-prompt-submit-hook|user_action|user_instructions|user_shell_command"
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
    return text, "prose"


def _without_wrapping(text: str) -> str:
    text = text.strip()
    if text.startswith(_CLIENT_OPENINGS):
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


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
