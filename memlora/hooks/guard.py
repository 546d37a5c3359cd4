"""PreToolUse on edits and commands: deny a plain breach once, and mention a likely one."""

import os

from memlora.hooks.call import Call, Reply
from memlora.retrieval.guard.breaches import Finding, findings
from memlora.retrieval.guard.changes import Change, edited, patched, written

MAX_QUOTED = 3
DENIED, WARNED = "denied", "warned"
DENIAL = (
    "memlora paused this call once, because it seems to go against a recorded note. If it does,"
    " take another way or ask the user. If it does not, or the user has since said otherwise,"
    " repeat the call and it will go through."
)
WARNING = "This call may go against a recorded note from an earlier session. Check it:"


def handle(call: Call) -> Reply | None:
    changes = _changes(call)
    if refusal := _out_of_lane(call, changes):
        return Reply(refusal, deny=True)
    if call.settings.guard == "off" or not changes:
        return None
    found = findings(call.store, call.project.root, changes)
    return _reply(call, found) if found else None


def _changes(call: Call) -> list[Change]:
    tool, given, folder = call.text("tool_name"), call.table("tool_input"), call.text("cwd")
    path = os.path.join(folder, _text(given, "file_path"))
    if tool == "Write":
        return [written(path, _text(given, "content"))]
    if tool in ("Edit", "MultiEdit"):
        listed = given.get("edits")
        edits = (
            [edit for edit in listed if isinstance(edit, dict)]
            if isinstance(listed, list)
            else [given]
        )
        return [edited(path, [(_text(e, "old_string"), _text(e, "new_string")) for e in edits])]
    if tool == "apply_patch":
        return patched(_text(given, "command"), folder)
    if tool == "Bash":
        from memlora.retrieval.guard.shell import shell_changes

        return shell_changes(_text(given, "command"), folder)
    return []


def _text(fields: dict[str, object], name: str) -> str:
    value = fields.get(name)
    return (
        value.encode(errors="replace").decode().replace("\0", "") if isinstance(value, str) else ""
    )


def _out_of_lane(call: Call, changes: list[Change]) -> str | None:
    if call.project.root == call.project.main or call.text("tool_name") == "Bash":
        return None
    from memlora.hooks.lane import refusal

    return refusal(call.text("cwd"), [change.path for change in changes])


def _reply(call: Call, found: list[Finding]) -> Reply | None:
    from memlora.retrieval.answers import Answers, is_in_doubt
    from memlora.retrieval.frame import notes

    denied, warned = call.notes.marks(DENIED), call.notes.marks(WARNED)
    fresh = [finding for finding in found if finding.memory["id"] not in denied]
    firm = [f.memory for f in fresh if f.certain and not is_in_doubt(call.store, f.memory)]
    deny = bool(firm) and call.settings.guard == "pause"
    memories = firm if deny else [f.memory for f in fresh if f.memory["id"] not in warned]
    if not memories:
        return None
    # Every rule is marked, quoted or not, and before the reply: the retry must pass.
    call.notes.mark(DENIED if deny else WARNED, {memory["id"]: "" for memory in memories})
    answers = Answers(call.store, memories[:MAX_QUOTED])
    text, quoted = notes(DENIAL if deny else WARNING, answers.memories, answers.disputes)
    call.notes.log(
        DENIED if deny else WARNED,
        memories=[memory["id"] for memory in quoted],
        tool=call.text("tool_name"),
    )
    return Reply(text, deny)
