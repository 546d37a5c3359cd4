"""Finds messages and edits in the records of a Codex rollout, in the item format or the older one.

Both formats repeat each message as a `response_item`, among injected text, so only events are read.
"""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from memlora.clients.codex.files import cut_off
from memlora.clients.hindsight import Found, ReaderState, Reread
from memlora.clients.prompts import typed_words
from memlora.clients.records import (
    Record,
    digest,
    mapping,
    mappings,
    parse,
    sequence,
    string,
    texts,
    time_of,
)
from memlora.conversation import FileEdit, Fork, Form, Message, Role

_EVENTS = (
    b'Message"',
    b'_message"',
    b'"task_',
    b'"Plan"',
    b'"FileChange"',
    b'"patch_apply_end"',
    b'"thread_rolled_back"',
)
# Codex can copy another client's sessions, with their tool output as prose, into such turns.
_COPIED_TURN = "external-import-turn"
_PLAN_APPROVAL = "Implement the plan."
_SHORTEST_GLOBAL_ID = 16  # shorter ones, such as `item-3`, only count within their thread


@dataclass
class CodexState(ReaderState):
    origin: str = ""  # the thread whose history this one began with; its own id unless forked
    cwd: str = ""
    branch: str = ""
    is_subagent: bool = False
    is_headless: bool = False
    turn: str = ""
    plan: int | None = None  # offset of a plan that awaits the user's reply
    question: int | None = None  # offset of a dialog that awaits the user's answer


class CodexReader:
    def __init__(self, session: str, state: Record, record_at: Callable[[int], Record]) -> None:
        self.state = CodexState(**state)
        self._session, _, self._segment = session.partition("/")
        self._record_at = record_at

    def wants(self, line: bytes) -> bool:
        """Say whether the line is worth parsing. Quotes inside JSON strings cannot match."""
        if b'"response_item"' in line:
            return self.state.question is not None or b'"request_user_input"' in line
        if b'"event_msg"' in line:
            return any(mark in line for mark in _EVENTS)
        return b'"session_meta"' in line

    def items(self, record: Record, offset: int) -> Iterator[Found]:
        self.state.at = time_of(record, self.state.at)
        payload = mapping(record.get("payload"))
        if record.get("type") == "session_meta":
            yield from self._thread(payload)
            return
        event = mapping(payload.get("item")) if payload.get("type") == "item_completed" else payload
        match record.get("type"), event.get("type"):
            case "event_msg", "FileChange" | "patch_apply_end":
                yield from self._edits(event)
            case "event_msg", _ if not self.state.is_subagent:
                yield from self._event(record, event, offset)
            case "response_item", "function_call" if event.get("name") == "request_user_input":
                self.state.question = offset
            case "response_item", "function_call_output" if not self.state.is_subagent:
                yield from self._answers(event)

    def _thread(self, meta: Record) -> Iterator[Fork | Reread]:
        state, is_own = self.state, not self.state.origin
        state.origin = string(meta.get("id")) or self._session
        if not is_own:  # The older format copies a fork's parent, with this record.
            return
        state.cwd = string(meta.get("cwd"))
        state.branch = string(mapping(meta.get("git")).get("branch"))
        source, thread_source = meta.get("source"), meta.get("thread_source")
        # A source that is an object names a subagent, or one of Codex's own background jobs.
        state.is_subagent = thread_source == "subagent" or bool(
            mapping(source).keys() & {"subagent", "internal"}
        )
        state.is_headless = source in ("exec", "mcp") or thread_source == "automation"
        if (parent := string(meta.get("forked_from_id"))) and not state.is_subagent:
            yield Fork(self._session, parent)
        if self._segment:
            state.is_person = True  # The thread has had a prompt before.
            base = mapping(meta.get("history_base"))
            for path, start in cut_off(self._session, self._segment, base):
                yield Reread(start, {}, rewound=True, path=path)

    def _event(self, record: Record, event: Record, offset: int) -> Iterator[Found]:
        turn = string(mapping(record.get("payload")).get("turn_id")) or self.state.turn
        match event.get("type"):
            case "task_started":
                self.state.turn = turn
            case "task_complete":
                self.state.turn, self.state.question = "", None
            case "thread_rolled_back":
                yield from self._rewind(event.get("num_turns"))
            case _ if turn.startswith(_COPIED_TURN):
                return
            case "Plan":
                self.state.plan = offset
            case "AgentMessage" | "agent_message":
                text = "\n\n".join(_blocks(event))
                yield self._message(record, event, "assistant", text, "prose")
            case "UserMessage" | "user_message":
                yield from self._prompt(record, event, offset)

    def _prompt(self, record: Record, event: Record, offset: int) -> Iterator[Found]:
        state = self.state
        state.note_prompt(offset, turn=state.turn, plan=state.plan)
        text, form = typed_words(_blocks(event))
        if not text:
            return
        is_headless = state.is_headless and form != "script"
        if is_headless and state.shows_a_person(text, offset, self._prompt_at):
            # From the start, since ids in the older format depend on what came before.
            yield Reread(0, {"origin": "", "turn": "", "plan": None})
        yield from self._pending_plan(approved=text == _PLAN_APPROVAL)
        yield self._message(record, event, "user", text, form)

    def _prompt_at(self, offset: int) -> str:
        payload = mapping(self._record_at(offset).get("payload"))
        return typed_words(_blocks(mapping(payload.get("item")) or payload))[0]

    def _rewind(self, count: object) -> Iterator[Reread]:
        prompts = self.state.prompts
        if prompts and isinstance(count, int) and count > 0:
            first = prompts[-count:][0]
            self.state.prompts, self.state.plan = prompts[:-count], None
            then = {"turn": first["turn"], "plan": first["plan"]}
            yield Reread(first["offset"], then, rewound=True)

    def _pending_plan(self, approved: bool) -> Iterator[Message]:
        """A plan is held back until the user's reply shows whose word it carries."""
        if self.state.plan is None:
            return
        record, self.state.plan = self._record_at(self.state.plan), None
        item = mapping(mapping(record.get("payload")).get("item"))
        text = string(item.get("text"))
        if approved:
            yield self._message(record, item, "user", text, "plan")
        else:
            yield self._message(record, item, "assistant", text, "prose")

    def _answers(self, output: Record) -> Iterator[Message]:
        if self.state.question is None:
            return
        call = mapping(self._record_at(self.state.question).get("payload"))
        if call.get("call_id") != output.get("call_id"):
            return
        self.state.question = None
        answers = mapping(_embedded(output.get("output")).get("answers"))
        for question in mappings(_embedded(call.get("arguments")).get("questions")):
            name = string(question.get("id"))
            choices = sequence(mapping(answers.get(name)).get("answers"))
            if choice := ". ".join(string(c).removeprefix("user_note: ") for c in choices):
                key = digest(self.state.origin, string(call.get("call_id")), name)
                text = f"{' '.join(string(question.get('question')).split())}\n{choice}"
                yield self._said(key, "user", text, self.state.at, "answer")

    def _edits(self, event: Record) -> Iterator[FileEdit]:
        if event.get("status") in (None, "completed") and event.get("success") is not False:
            for path in mapping(event.get("changes")):
                whole = os.path.join(self.state.cwd, string(path))
                yield FileEdit(self._session, whole, self.state.at)

    def _message(self, record: Record, event: Record, role: Role, text: str, form: Form) -> Message:
        key = string(event.get("id"))
        if len(key) < _SHORTEST_GLOBAL_ID:
            # A fork in the older format copies its parent's turns under new timestamps.
            moment = self.state.turn or string(record.get("timestamp"))
            key = digest(self.state.origin or self._session, moment, key, role, text)
        return self._said(key, role, text, time_of(record, self.state.at), form)

    def _said(self, key: str, role: Role, text: str, at: int, form: Form) -> Message:
        message = Message(key, self._session, role, text, at, form, self.state.branch)
        return self.state.headless(message) if self.state.is_headless else message


def calls(record: Record) -> Iterator[tuple[str, Record]]:
    payload = mapping(record.get("payload"))
    event = mapping(payload.get("item")) or payload
    if event.get("type") in ("CommandExecution", "exec_command_end"):
        command = event.get("command")  # The script is the last word of `bash -lc SCRIPT`.
        yield "Bash", {"command": (sequence(command) or [command])[-1]}
    elif event.get("type") in ("McpToolCall", "mcp_tool_call_end"):
        call = mapping(event.get("invocation")) or event
        yield f"mcp__{call.get('server')}__{call.get('tool')}", mapping(call.get("arguments"))
    elif event.get("type") in ("FileChange", "patch_apply_end"):
        patches = (_as_patch(*each) for each in mapping(event.get("changes")).items())
        yield "apply_patch", {"command": "\n".join(patches)}


def _blocks(event: Record) -> list[str]:
    return texts(event.get("content") or event.get("message"))


def _as_patch(path: str, described: object) -> str:
    change = mapping(described)
    if change.get("type") == "add":
        lines = string(change.get("content")).splitlines()
        return "\n+".join([f"*** Add File: {path}", *lines])
    verb = "Delete" if change.get("type") == "delete" else "Update"
    return f"*** {verb} File: {path}\n{string(change.get('unified_diff'))}"


def _embedded(value: object) -> Record:
    return parse(string(value).encode()) or {}
