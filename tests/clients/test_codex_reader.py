import json
from pathlib import Path

import pytest

from memlora.conversation import FileEdit
from tests.clients.recordings import codex, item, messages, meta, read_on, said, write

SAMPLES = Path(__file__).parent / "samples"
RULE = "Never deploy on Fridays."


def legacy_turn(turn, text, timestamp):
    return [
        codex("event_msg", timestamp, type="task_started", turn_id=turn),
        codex("event_msg", timestamp, type="user_message", message=text),
    ]


def test_a_recorded_session_yields_each_message_once():
    assert [(role, form, text[:40]) for role, form, text in said(SAMPLES / "codex.jsonl")] == [
        ("user", "prose", "Raise the timeout in app.py and pick a j"),
        ("assistant", "prose", "I'll look at the settings."),
        ("user", "prose", "Also, keep all timestamps in UTC."),
        ("assistant", "prose", "The timeout is now 60 s, and jobs go in "),
        ("user", "prose", "Actually, wait."),
        ("user", "prose", "Plan the retry logic."),
        ("user", "answer", "How should retries back off?\nExponential"),
        ("user", "plan", "# Retry plan\n\n1. Retry only idempotent c"),
        ("user", "prose", "Implement the plan."),
        ("assistant", "prose", "Retries are in."),
    ]


def test_the_older_format_yields_messages_and_edits():
    path = SAMPLES / "codex-0.130.jsonl"
    edits = [found.path for found in read_on(path)[0] if isinstance(found, FileEdit)]

    assert [role for role, _, _ in said(path)] == ["user", "assistant", "assistant"]
    assert edits == ["/home/dev/project/app.py", "/home/dev/project/n.py"]


def test_a_subagents_rollout_holds_no_message(tmp_path):
    older = [meta("child", source={"subagent": {}}), meta(), item("UserMessage", 1, RULE)]

    assert said(SAMPLES / "codex-subagent.jsonl") == []
    assert said(write(tmp_path / "r.jsonl", *older)) == []


def test_a_plan_that_was_not_approved_stays_the_assistants(tmp_path):
    plan = item("Plan", 1)
    plan["payload"]["item"]["text"] = "Use Kafka."
    path = write(tmp_path / "r.jsonl", meta(), plan, item("UserMessage", 2, "Too heavy."))

    assert said(path) == [("assistant", "prose", "Use Kafka."), ("user", "prose", "Too heavy.")]


def test_the_editors_context_is_not_the_users(tmp_path):
    prompt = f"# Context from my IDE setup:\nAlways x.\n## My request for Codex:\n{RULE}"
    path = write(tmp_path / "r.jsonl", meta(), item("UserMessage", 1, prompt))

    assert said(path) == [("user", "prose", RULE)]


def test_a_tools_output_is_not_taken_for_an_answer(tmp_path):
    questions = json.dumps({"questions": [{"id": "q", "question": "Queue?"}]})
    answers = json.dumps({"answers": {"q": {"answers": ["Kafka"]}}})
    ask = {"name": "request_user_input", "arguments": questions, "call_id": "dialog"}
    path = write(
        tmp_path / "r.jsonl",
        meta(),
        codex("response_item", type="function_call", **ask),
        codex("response_item", type="function_call_output", call_id="shell", output=answers),
    )

    assert said(path) == []


def test_an_older_fork_repeats_its_parents_ids(tmp_path):
    parent = write(tmp_path / "a.jsonl", meta(), *legacy_turn("one", RULE, "2026-01-01"))
    later = [*legacy_turn("one", RULE, "2026-01-02"), *legacy_turn("two", RULE, "2026-01-02")]
    fork = write(tmp_path / "b.jsonl", meta("t2"), meta(), *later)
    copied, new = messages(fork)

    assert messages(parent)[0].id == copied.id != new.id


@pytest.mark.parametrize(
    "records", [legacy_turn("one", RULE, "2026-01-01"), [item("UserMessage", 1, RULE, id="item-1")]]
)
def test_ids_differ_between_threads(tmp_path, records):
    first, second = (write(tmp_path / f"{name}.jsonl", meta(name), *records) for name in "ab")

    assert messages(first)[0].id != messages(second)[0].id
