"""A check: which calls a memory is shown for, and what happens to them.

A check is stored as JSON: `do`, `on`, `paths`, `has` and `unless`.
One that memlora wrote is marked `derived`.
"""

from memlora.guard.phrases import key_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Check = dict[str, "Any"]

STOP, ASK, REMIND = STRONGEST_FIRST = ("stop", "ask", "remind")
ON_EDIT, ON_COMMAND, ON_ANY = "edit", "command", "any"


def keys_of(check: Check) -> set[str]:
    """Return keys, of which every call that the check fires on has at least one."""
    if check.get("has"):
        return {key_of(phrase.lower()) for phrase in check["has"]}
    globs = [glob for glob in check.get("paths", []) if glob[:1] != "!"] or [""]
    return {
        key_of(glob.lower().removeprefix("**/").partition("{")[0].partition("*")[0])
        for glob in globs
    }


def in_words(check: Check) -> str:
    """Say what a check does, as in `stop a command that has "npm"`."""

    def listed(field: str) -> str:
        return " or ".join(f'"{each}"' for each in check[field])

    what = {ON_EDIT: "an edit", ON_COMMAND: "a command"}.get(check.get("on", ""), "a call")
    clauses = {"paths": "in", "has": "that has", "unless": "unless it has"}
    parts = [{STOP: "stop", ASK: "ask before", REMIND: "remind on"}[check["do"]], what]
    parts += [f"{word} {listed(field)}" for field, word in clauses.items() if check.get(field)]
    return " ".join(parts) + (" (derived)" if check.get("derived") else "")
