"""Finds messages and edits in the records of a Claude Code transcript."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from memlora.clients.hindsight import Found, ReaderState, Reread
from memlora.clients.prompts import typed_words
from memlora.clients.records import Record, digest, mapping, mappings, string, texts, time_of
from memlora.conversation import FileEdit, Form, Message, Role

_EDIT_TOOLS = ("Edit", "MultiEdit", "NotebookEdit", "Write")
_NOT_SAID = ("isCompactSummary", "isSidechain", "isVisibleInTranscriptOnly")
_REFUSAL_OPENINGS = ("The user doesn't want to proceed", "Permission for this tool use was denied")
_WORDS_IN_RESULTS = re.compile(rb'"(?:(?:answers|plan|text)"\s*:|is_error"\s*:\s*true)')
_MAX_PENDING = 64
# These speak to the client through its SDK, as scripts do, but only people use them.
_FRONT_ENDS = ("claude-desktop", "claude-vscode")


@dataclass
class ClaudeState(ReaderState):
    edits: dict[str, str] = field(default_factory=dict)  # paths, by the call awaiting its result
    # Offsets of messages typed mid-turn: those still in the queue, and those that have left it.
    queued: list[int] = field(default_factory=list)
    delivered: list[int] = field(default_factory=list)
    in_headless_turn: bool = False


class ClaudeReader:
    def __init__(self, session: str, state: Record, record_at: Callable[[int], Record]) -> None:
        self.state = ClaudeState(**state)
        self._session = session
        self._record_at = record_at

    def wants(self, line: bytes) -> bool:
        """Say whether the line is worth parsing. Quotes inside JSON strings cannot match."""
        if b'"tool_result"' in line:
            return bool(self.state.edits or _WORDS_IN_RESULTS.search(line))
        return b'"user"' in line or b'"assistant"' in line or b'"queue' in line

    def items(self, record: Record, offset: int) -> Iterator[Found]:
        self.state.at = time_of(record, self.state.at)
        content = mapping(record.get("message")).get("content")
        match record.get("type"):
            case "assistant":
                self._note_edits(record, mappings(content))
                said: Iterator[Found] = self._assistant(record, content)
            case "user":
                yield from self._finished_edits(record, mappings(content))
                said = self._user(record, content, offset)
            case "attachment":
                said = self._attachment(record, mapping(record.get("attachment")))
            case "queue-operation":
                self._note_queue(record, offset)
                return
            case _:
                return
        if not record.get("isSidechain"):
            yield from said

    def _assistant(self, record: Record, content: object) -> Iterator[Message]:
        yield from self._unrecorded_prompts()
        is_clients = mapping(record.get("message")).get("model") == "<synthetic>"
        if not is_clients and not record.get("isApiErrorMessage"):
            yield from self._messages(record, "assistant", [("\n\n".join(texts(content)), "prose")])

    def _user(self, record: Record, content: object, offset: int) -> Iterator[Found]:
        if any(record.get(flag) for flag in _NOT_SAID):
            return
        text, form = _prompt_words(record)
        results = [block for block in mappings(content) if block.get("type") == "tool_result"]
        if not results:
            yield from self._rewind(record, offset)
            if text:
                self._forget_queued(text)
            if text and form != "script":
                yield from self._note_sender(record, text, offset)
        elif record.get("isMeta") or not _from_a_person(record):
            return
        said = [words for result in results for words in _words_in_result(record, result)]
        yield from self._messages(record, "user", [*said, (text, form)])

    def _rewind(self, record: Record, offset: int) -> Iterator[Reread]:
        """Rewinding leaves no record: the next prompt has the parent of the one it replaces."""
        parent, own = string(record.get("parentUuid")), string(record.get("uuid"))
        # Programs that write transcripts leave parents out, so only the client's own count.
        if not parent and not ("promptId" in record and "origin" in record):
            return
        prompts = self.state.prompts
        if any(prompt["id"] == own for prompt in prompts):  # The record is only repeated.
            return
        for number, prompt in enumerate(prompts):
            if prompt["parent"] == parent and _from_a_person(record):
                self.state.prompts = prompts[:number]
                yield Reread(prompt["offset"], {}, rewound=True)
                break
        if not record.get("isMeta") and _from_a_person(record):
            self.state.note_prompt(offset, id=own, parent=parent)

    def _note_sender(self, record: Record, text: str, offset: int) -> Iterator[Reread]:
        state = self.state
        state.in_headless_turn = _is_headless(record)
        if state.in_headless_turn and state.shows_a_person(text, offset, self._prompt_at):
            yield Reread(state.lone_prompt or 0, {})

    def _prompt_at(self, offset: int) -> str:
        return _prompt_words(self._record_at(offset))[0]

    def _attachment(self, record: Record, attachment: Record) -> Iterator[Message]:
        if attachment.get("type") != "queued_command":
            return
        text, form = typed_words(texts(attachment.get("prompt")))
        self._forget_queued(text)
        is_prompt = attachment.get("commandMode") in (None, "prompt")
        if is_prompt and _from_a_person(attachment) and not attachment.get("isMeta"):
            yield from self._messages(record, "user", [(text, form)])

    def _note_queue(self, record: Record, offset: int) -> None:
        queued = self.state.queued
        match record.get("operation"):
            case "enqueue":
                queued.append(offset)
            case "remove" if queued and "content" not in record:
                self.state.delivered.append(queued.pop(0))
            case "remove" | "dequeue":
                del queued[:1]
            case "popAll":
                queued.clear()
        del queued[:-_MAX_PENDING], self.state.delivered[:-_MAX_PENDING]

    def _forget_queued(self, text: str) -> None:
        """The message has a record of its own, which a fork copies; the queue's is not needed."""
        for offsets in (self.state.queued, self.state.delivered):
            offsets[:] = [at for at in offsets if _queued_words(self._record_at(at))[0] != text]

    def _unrecorded_prompts(self) -> Iterator[Message]:
        """Some versions keep a message typed mid-turn only in the queue's records."""
        delivered, self.state.delivered = self.state.delivered, []
        for record in map(self._record_at, delivered):
            yield from self._messages(record, "user", [_queued_words(record)])

    def _note_edits(self, record: Record, blocks: list[Record]) -> None:
        edits = self.state.edits
        for block in blocks:
            arguments = mapping(block.get("input"))
            path = string(arguments.get("file_path") or arguments.get("notebook_path"))
            if path and block.get("name") in _EDIT_TOOLS:
                edits[string(block.get("id"))] = os.path.join(string(record.get("cwd")), path)
        for call in list(edits)[:-_MAX_PENDING]:
            del edits[call]

    def _finished_edits(self, record: Record, blocks: list[Record]) -> Iterator[FileEdit]:
        for block in blocks:
            path = self.state.edits.pop(string(block.get("tool_use_id")), None)
            if path and not block.get("is_error"):
                yield FileEdit(self._session_of(record), path, self.state.at)

    def _messages(
        self, record: Record, role: Role, said: list[tuple[str, Form]]
    ) -> Iterator[Message]:
        session, at = self._session_of(record), time_of(record, self.state.at)
        for number, (text, form) in enumerate(words for words in said if words[0].strip()):
            own = string(record.get("uuid"))
            key = own or digest(session, string(record.get("timestamp")), role, text)
            key = f"{key}:{number}" if number else key
            message = Message(key, session, role, text, at, form, _branch(record))
            yield self.state.headless(message) if self.state.in_headless_turn else message

    def _session_of(self, record: Record) -> str:
        return string(record.get("sessionId")) or self._session


def calls(record: Record) -> Iterator[tuple[str, Record]]:
    for block in mappings(mapping(record.get("message")).get("content")):
        if block.get("type") == "tool_use":
            yield string(block.get("name")), mapping(block.get("input"))


def _from_a_person(record: Record) -> bool:
    return mapping(record.get("origin")).get("kind") in (None, "human")


def _is_headless(record: Record) -> bool:
    through_sdk = "sdk" in (record.get("promptSource"), record.get("turnOrigin"))
    is_vouched_for = mapping(record.get("origin")).get("kind") == "human"
    return through_sdk and not is_vouched_for and record.get("entrypoint") not in _FRONT_ENDS


def _branch(record: Record) -> str:
    branch = string(record.get("gitBranch"))
    return "" if branch == "HEAD" else branch


def _prompt_words(record: Record) -> tuple[str, Form]:
    text, form = typed_words(texts(mapping(record.get("message")).get("content")))
    if form == "script":
        return text, form
    if record.get("isMeta") or not _from_a_person(record):
        return "", form
    return text, "script" if record.get("promptSource") == "system" else form


def _queued_words(record: Record) -> tuple[str, Form]:
    return typed_words(texts(record.get("content")))


def _words_in_result(record: Record, result: Record) -> Iterator[tuple[str, Form]]:
    if result.get("is_error"):
        yield _feedback(record, result), "feedback"
        return
    outcome = mapping(record.get("toolUseResult"))
    for question, answer in mapping(outcome.get("answers")).items():
        notes = mapping(mapping(outcome.get("annotations")).get(question)).get("notes")
        if choice := ". ".join(filter(None, (string(answer), string(notes)))):
            yield f"{' '.join(string(question).split())}\n{choice}", "answer"
    if not outcome.get("awaitingLeaderApproval"):
        yield string(outcome.get("plan")), "plan"


def _feedback(record: Record, result: Record) -> str:
    if mapping(record.get("permissionDecision")).get("source") == "hook":
        return ""
    if typed := string(record.get("userFeedback")):
        return typed
    notice = "".join(texts(result.get("content")))
    if not notice.startswith(_REFUSAL_OPENINGS):
        return ""
    return notice.partition("user said:")[2].partition("\n\nNote: The user's next message")[0]
