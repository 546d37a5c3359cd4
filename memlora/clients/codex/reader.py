"""Finds messages and edits in the records of a Codex rollout, in the item format or the older one.

Both formats repeat each message as a `response_item`, among injected text, so only events are read.
"""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass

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
from memlora.conversation import FileEdit, Form, Message, Role

_EVENTS = (
    b'Message"',
    b'_message"',
    b'"task_',
    b'"Plan"',
    b'"FileChange"',
    b'"patch_apply_end"',
)
_PLAN_APPROVAL = "Implement the plan."
_SHORTEST_GLOBAL_ID = 16  # shorter ones, such as `item-3`, only count within their thread


@dataclass
class CodexState:
    at: int
    origin: str = ""  # the thread whose history this one began with; its own id unless forked
    cwd: str = ""
    is_subagent: bool = False
    turn: str = ""
    plan: int | None = None  # offset of a plan that awaits the user's reply
    question: int | None = None  # offset of a dialog that awaits the user's answer


class CodexReader:
    def __init__(self, session: str, state: Record, record_at: Callable[[int], Record]) -> None:
        self.state = CodexState(**state)
        self._session = session
        self._record_at = record_at

    def wants(self, line: bytes) -> bool:
        """Say whether the line is worth parsing. Quotes inside JSON strings cannot match."""
        if b'"response_item"' in line:
            return self.state.question is not None or b'"request_user_input"' in line
        if b'"event_msg"' in line:
            return any(mark in line for mark in _EVENTS)
        return b'"session_meta"' in line

    def items(self, record: Record, offset: int) -> Iterator[Message | FileEdit]:
        self.state.at = time_of(record, self.state.at)
        payload = mapping(record.get("payload"))
        if record.get("type") == "session_meta":
            self._note_thread(payload)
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

    def _note_thread(self, meta: Record) -> None:
        if not self.state.origin:
            self.state.cwd = string(meta.get("cwd"))
            # A source that is an object names a subagent, or one of Codex's own background jobs.
            self.state.is_subagent = meta.get("thread_source") == "subagent" or bool(
                mapping(meta.get("source")).keys() & {"subagent", "internal"}
            )
        self.state.origin = string(meta.get("id")) or self._session

    def _event(self, record: Record, event: Record, offset: int) -> Iterator[Message]:
        blocks = texts(event.get("content") or event.get("message"))
        match event.get("type"):
            case "task_started":
                self.state.turn = string(event.get("turn_id"))
            case "task_complete":
                self.state.turn, self.state.question = "", None
            case "Plan":
                self.state.plan = offset
            case "AgentMessage" | "agent_message":
                yield self._message(record, event, "assistant", "\n\n".join(blocks), "prose")
            case "UserMessage" | "user_message":
                text, form = typed_words(blocks)
                if text:
                    yield from self._pending_plan(approved=text == _PLAN_APPROVAL)
                    yield self._message(record, event, "user", text, form)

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
                yield Message(key, self._session, "user", text, self.state.at, "answer")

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
        return Message(key, self._session, role, text, time_of(record, self.state.at), form)


def calls(record: Record) -> Iterator[tuple[str, Record]]:
    payload = mapping(record.get("payload"))
    event = mapping(payload.get("item")) or payload
    if event.get("type") in ("CommandExecution", "exec_command_end"):
        command = event.get("command")  # The script is the last word of `bash -lc SCRIPT`.
        yield "Bash", {"command": (sequence(command) or [command])[-1]}
    elif event.get("type") in ("FileChange", "patch_apply_end"):
        patches = (_as_patch(*each) for each in mapping(event.get("changes")).items())
        yield "apply_patch", {"command": "\n".join(patches)}


def _as_patch(path: str, described: object) -> str:
    change = mapping(described)
    if change.get("type") == "add":
        lines = string(change.get("content")).splitlines()
        return "\n+".join([f"*** Add File: {path}", *lines])
    verb = "Delete" if change.get("type") == "delete" else "Update"
    return f"*** {verb} File: {path}\n{string(change.get('unified_diff'))}"


def _embedded(value: object) -> Record:
    return parse(string(value).encode()) or {}
