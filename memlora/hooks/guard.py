"""PreToolUse on edits and commands: do what the checks that they set off ask for."""

from memlora import kinds
from memlora.clients import interface
from memlora.clients.interface import Reply
from memlora.guard.checks import ASK, STOP
from memlora.guard.decision import Finding, decide
from memlora.guard.effects import Effect
from memlora.hooks.call import Call
from memlora.retrieval.answers import Answers
from memlora.retrieval.frame import inert, notes
from memlora.retrieval.rules import StoredRules
from memlora.store.notes import ASKED, DENIED, RETRIED, WARNED
from memlora.store.reading import SHORT_ID

MAX_QUOTED = 3
HEADINGS = {
    DENIED: "memlora paused this call once, because it sets off a check of a recorded note. Take"
    " another way, or ask the user. If the call does not break the note, or the user has since"
    " said otherwise, repeat it and it will go through.",
    ASKED: "A recorded note wants the user asked before this call:",
    WARNED: "Recorded notes from earlier sessions that bear on this call:",
}
MENDING = (
    "If a check is wrong, the user can see it with `memlora why "
    "{0}`, and change it with `memlora correct {0}`."
)


def handle(call: Call) -> Reply | None:
    effects = call.client.effects(
        call.text("tool_name"), call.table("tool_input"), call.text("cwd")
    )
    if refusal := _out_of_lane(call, effects):
        return Reply(refusal, interface.DENY)
    if call.settings.guard == "off" or not effects:
        return None
    found = decide(StoredRules(call.stores(), call.audience()), call.project.root, effects)
    return _reply(call, found) if found else None


def _out_of_lane(call: Call, effects: list[Effect]) -> str | None:
    if call.project.root == call.project.main or call.text("tool_name") in ("Bash", "PowerShell"):
        return None
    from memlora.hooks.lane import refusal

    return refusal(call.text("cwd"), [effect.path for effect in effects])


def _reply(call: Call, found: list[Finding]) -> Reply | None:
    halting = (STOP, ASK) if call.settings.guard == "pause" else ()
    firm = [each for each in found if each.do in halting and _is_firm(call, each)]
    asking = [each for each in firm if each.do == ASK and call.client.can_ask]
    stopping = [each for each in firm if each not in asking]
    denied = call.notes.marks(DENIED)
    if fresh := _unmarked(stopping, denied):
        return _answer(call, DENIED, fresh, interface.DENY)
    # One that stands in for a question is meant to be passed, once the user has said yes.
    if passed := _unmarked([e for e in stopping if e.do == STOP], call.notes.marks(RETRIED)):
        _note(call, RETRIED, passed)
    if asking:
        return _answer(call, ASKED, asking, interface.ASK)
    fresh = _unmarked(found, denied | call.notes.marks(WARNED))
    return _answer(call, WARNED, _one_each(fresh)[:MAX_QUOTED]) if fresh else None


def _is_firm(call: Call, finding: Finding) -> bool:
    """A rule that was only heard halts nothing while something later may contradict it."""
    memory = finding.memory
    if memory["trust"] == kinds.CONFIRMED:
        return True
    rivals = Answers(call.store, [memory]).memories[1:]
    return not any(
        rival["last_at"] > memory["last_at"] and rival["authority"] != kinds.ASSISTANT
        for rival in rivals
    )


def _unmarked(found: list[Finding], marks: dict[str, str]) -> list[Finding]:
    return [each for each in found if marks.get(each.memory["id"]) != each.memory["wording"]]


def _one_each(found: list[Finding]) -> list[Finding]:
    firsts: dict[str, Finding] = {}
    for finding in found:
        firsts.setdefault(finding.memory["id"], finding)
    return list(firsts.values())


def _answer(call: Call, action: str, found: list[Finding], decision: str = "") -> Reply:
    _note(call, action, found)
    quoted = _one_each(found)[:MAX_QUOTED]
    answers = Answers(call.store, [each.memory for each in quoted])
    memories = {memory["id"]: memory for memory in (*(e.memory for e in quoted), *answers.memories)}
    text, _ = notes(HEADINGS[action], list(memories.values()), answers.disputes)
    if decision:
        reasons = [_reason(each) for each in quoted]
        text = "\n".join([text, *reasons, MENDING.format(quoted[0].memory["id"][:SHORT_ID])])
    return Reply(text, decision)


def _reason(finding: Finding) -> str:
    what = f'the phrase "{finding.phrase}"' if finding.phrase else f"the path {finding.path}"
    return inert(f"Its check matched {what} (note {finding.memory['id'][:SHORT_ID]}).")


def _note(call: Call, action: str, found: list[Finding]) -> None:
    # Every broken rule is marked, quoted or not, and before the reply: the retry must pass.
    call.notes.mark(action, {each.memory["id"]: each.memory["wording"] for each in found})
    quoted = _one_each(found)[:MAX_QUOTED]
    call.notes.log(
        action,
        memories=[each.memory["id"] for each in quoted],
        wordings=[each.memory["wording"] for each in quoted],
        tool=call.text("tool_name"),
        files=sorted({each.path for each in quoted} - {""}),
        words=[
            each.phrase for each in quoted if each.phrase
        ],  # The check's: a call may hold secrets.
    )
