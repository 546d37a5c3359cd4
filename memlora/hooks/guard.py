"""PreToolUse on edits and commands: deny a plain breach once, and mention a likely one."""

import sqlite3

from memlora.clients.interface import DENY, Reply
from memlora.guard.breaches import Finding, findings
from memlora.guard.changes import CREATE, EDIT, Change
from memlora.hooks.call import Call

MAX_QUOTED = 3
MAX_FILES_TIED = 5
DENIED, WARNED = "denied", "warned"
DENIAL = (
    "memlora paused this call once, because it seems to go against a recorded note. If it does,"
    " take another way or ask the user. If it does not, or the user has since said otherwise,"
    " repeat the call and it will go through."
)
WARNING = "Recorded notes from earlier sessions that this call may go against. Check it:"


def handle(call: Call) -> Reply | None:
    changes = call.client.changes(
        call.text("tool_name"), call.table("tool_input"), call.text("cwd")
    )
    if refusal := _out_of_lane(call, changes):
        return Reply(refusal, DENY)
    if call.settings.guard == "off" or not changes:
        return None
    found = findings(call.store, call.project.root, changes)
    tied = _tied(call, changes)
    return _reply(call, found, tied) if found or tied else None


def _out_of_lane(call: Call, changes: list[Change]) -> str | None:
    if call.project.root == call.project.main or call.text("tool_name") == "Bash":
        return None
    from memlora.hooks.lane import refusal

    return refusal(call.text("cwd"), [change.path for change in changes])


def _tied(call: Call, changes: list[Change]) -> list[sqlite3.Row]:
    """Return what the code map ties to the changed code. A tie alone never pauses a call."""
    edits = [change for change in changes if change.action in (EDIT, CREATE) and change.after]
    if not edits:
        return []
    from memlora.symbols.ties import tied_to_edit

    return [
        memory
        for edit in edits[:MAX_FILES_TIED]
        for memory in tied_to_edit(call.store, call.project, edit.path, edit.before, edit.after)
    ]


def _unmarked(memories: list[sqlite3.Row], marks: dict[str, str]) -> list[sqlite3.Row]:
    return list(
        {row["id"]: row for row in memories if marks.get(row["id"]) != row["wording"]}.values()
    )


def _reply(call: Call, found: list[Finding], tied: list[sqlite3.Row]) -> Reply | None:
    from memlora.hooks.ledger import shared_words
    from memlora.retrieval.answers import Answers, is_in_doubt
    from memlora.retrieval.frame import notes

    denied, warned = call.notes.marks(DENIED), call.notes.marks(WARNED)
    certain = _unmarked([finding.memory for finding in found if finding.certain], denied)
    firm = [memory for memory in certain if not is_in_doubt(call.store, memory)]
    deny = bool(firm) and call.settings.guard == "pause"
    likely = _unmarked([*(finding.memory for finding in found), *tied], denied | warned)
    memories = firm if deny else likely[:MAX_QUOTED]
    if not memories:
        return None
    # Every broken rule is marked, quoted or not, and before the reply: the retry must pass.
    call.notes.mark(DENIED if deny else WARNED, {row["id"]: row["wording"] for row in memories})
    answers = Answers(call.store, memories[:MAX_QUOTED])
    text, quoted = notes(DENIAL if deny else WARNING, answers.memories, answers.disputes)
    behind = [finding for finding in found if finding.memory["id"] in {row["id"] for row in quoted}]
    call.notes.log(
        DENIED if deny else WARNED,
        memories=[memory["id"] for memory in quoted],
        tool=call.text("tool_name"),
        files=sorted({finding.path for finding in behind} - {""}),
        words=shared_words(quoted, {term for finding in behind for term in finding.terms}),
    )
    return Reply(text, DENY if deny else "")
