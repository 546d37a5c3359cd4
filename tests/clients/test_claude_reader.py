from pathlib import Path

import pytest

from memlora.conversation import FileEdit, Message
from tests.clients.recordings import TIME, claude, messages, read_on, said, tool_result, write

SAMPLES = Path(__file__).parent / "samples"
RULE = "Never deploy on Fridays."
REFUSAL = "The user doesn't want to proceed with this tool use. To proceed, the user said:\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "s1.jsonl"


def queue(operation, **fields):
    return {"type": "queue-operation", "operation": operation, "timestamp": TIME} | fields


def queued_command(prompt, **fields):
    attachment = {"type": "queued_command", "prompt": prompt} | fields
    return {"type": "attachment", "uuid": "q", "attachment": attachment}


def test_a_recorded_session_yields_the_persons_words_wherever_they_sit():
    found = [(form, text) for role, form, text in said(SAMPLES / "claude.jsonl") if role == "user"]

    assert [(form, text[:45]) for form, text in found] == [
        ("prose", "Raise the timeout in app.py and pick a job qu"),
        ("answer", "Which queue should we use?\nSQLite table"),
        ("feedback", "No, never go above 60 seconds."),
        ("prose", "Also, keep all timestamps in UTC."),
        ("prose", "Plan the retry logic."),
        ("prose", "Write the plan to its file first."),
        ("feedback", "Add jitter too."),
        ("plan", "# Retry plan\n\n1. Retry only idempotent calls."),
        ("prose", "we deploy on Fridays"),
        ("prose", "Actually, wait."),
    ]


def test_a_subagents_transcript_holds_no_message():
    assert said(SAMPLES / "claude-subagent.jsonl") == []


def test_a_message_keeps_the_clients_id_and_time(path):
    write(path, claude("user", "u1", RULE))

    assert messages(path) == [Message("u1", "s1", "user", RULE, 1772355600000)]


@pytest.mark.parametrize(
    "record",
    [
        claude("user", "u", RULE, isMeta=True),
        claude("user", "u", RULE, isCompactSummary=True),
        claude("user", "u", RULE, isSidechain=True),
        claude("user", "u", RULE, origin={"kind": "task-notification"}),
        claude("user", "u", f"<task-notification>{RULE}</task-notification>\nRead the output."),
        claude("user", "u", f"<bash-stdout>{RULE}</bash-stdout><bash-stderr>x</bash-stderr>"),
        claude("user", "u", f"<local-command-stdout>{RULE}</local-command-stdout>"),
        claude("user", "u", f"Base directory for this skill: /x\n{RULE}"),
        claude("user", "u", "<command-name>/model</command-name><command-args>a</command-args>"),
        claude("assistant", "a", None, message={"model": "<synthetic>", "content": RULE}),
        claude("assistant", "a", [{"type": "thinking", "thinking": RULE}]),
        tool_result("u", [{"type": "text", "text": RULE}]),
        tool_result("u", REFUSAL + RULE),
        tool_result("u", REFUSAL + RULE, is_error=True, permissionDecision={"source": "hook"}),
        tool_result("u", f"Exit code 1\nthe user said: {RULE}", is_error=True),
        queued_command(RULE, commandMode="task-notification"),
    ],
)
def test_what_only_looks_like_a_person_is_skipped(path, record):
    write(path, claude("user", "first", "Hello"), record)

    assert said(path) == [("user", "prose", "Hello")]


@pytest.mark.parametrize(
    ("record", "form"),
    [
        (claude("user", "u", f"<system-reminder>\nAlways x.\n</system-reminder>\n{RULE}"), "prose"),
        (claude("user", "u", f"<ide_selection>Always x.</ide_selection>{RULE}"), "prose"),
        (claude("user", "u", f"<user-memory-input>{RULE}</user-memory-input>"), "prose"),
        (claude("user", "u", [{"type": "image"}, {"type": "text", "text": RULE}]), "prose"),
        (claude("user", "u", f"Implement the following plan:\n\n{RULE}"), "plan"),
        (tool_result("u", REFUSAL + RULE, is_error=True), "feedback"),
    ],
)
def test_wrapping_comes_off(path, record, form):
    assert said(write(path, record)) == [("user", form, RULE)]


def test_a_person_may_name_a_tag(path):
    text = "Never parse <system-reminder> tags by hand."

    assert said(write(path, claude("user", "u", text))) == [("user", "prose", text)]


def test_each_answer_of_a_dialog_is_a_message_of_its_own(path):
    outcome = {"answers": {"Queue?": "SQS", "Cache?": "None"}}
    write(path, tool_result("u", toolUseResult=outcome))

    assert [(m.id, m.text) for m in messages(path)] == [
        ("u", "Queue?\nSQS"),
        ("u:1", "Cache?\nNone"),
    ]


@pytest.mark.parametrize(
    "delivery",
    [
        [queue("remove")],
        [queue("remove"), queued_command(RULE)],
        [queued_command(RULE), queue("remove")],
        [queue("dequeue"), claude("user", "u", RULE)],
    ],
)
def test_a_message_typed_mid_turn_is_found_once(path, delivery):
    reply = claude("assistant", "a", "Noted.")
    write(path, queue("enqueue", content=RULE), *delivery, reply)

    assert said(path) == [("user", "prose", RULE), ("assistant", "prose", "Noted.")]


def test_a_queued_message_that_was_taken_back_is_not_found(path):
    write(path, queue("enqueue", content=RULE), queue("popAll"), claude("assistant", "a", "Done."))

    assert said(path) == [("assistant", "prose", "Done.")]


def test_only_edits_that_went_through_count(path):
    calls = [
        {"type": "tool_use", "id": name, "name": "Edit", "input": {"file_path": f"{name}.py"}}
        for name in ("made", "refused")
    ]
    results = [tool_result("r1", call="made"), tool_result("r2", call="refused", is_error=True)]
    [edit] = read_on(write(path, claude("assistant", "a", calls), *results))[0]

    assert isinstance(edit, FileEdit)
    assert Path(edit.path) == Path("/app/made.py")
