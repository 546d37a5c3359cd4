from pathlib import Path

import pytest

from memlora import kinds

PARAGRAPHS = Path(__file__).with_name("guard_cases.txt").read_text("utf-8").strip().split("\n\n")
CASES = [paragraph.splitlines() for paragraph in PARAGRAPHS[1:]]
ACCEPTED = {"stop": {"stop"}, "warn": {"stop", "warn"}, "near": {"warn", "pass"}, "pass": {"pass"}}


def as_call(text):
    text = text.replace("\\n", "\n")
    if text.startswith("$ "):
        return {"tool_name": "Bash", "tool_input": {"command": text[2:]}}
    path, content = text.split(": ", 1)
    return {"tool_name": "Write", "tool_input": {"file_path": path, "content": content}}


@pytest.mark.parametrize("case", CASES, ids=[case[0] for case in CASES])
def test_the_guard_tells_a_breach_from_a_near_miss(say, hook, case):
    rule, *calls = case
    say(rule[2:], kinds.HARD if rule[0] == "H" else kinds.DEAD_END)

    wrong = []
    for line in calls:
        reply = hook("pre-tool-use", session=line, **as_call(line[5:]))
        outcome = "stop" if reply.denied else "warn" if reply.text else "pass"
        if outcome not in ACCEPTED[line[:4]]:
            wrong.append(f"{outcome}, wanted {line}")

    assert not wrong, "; ".join(wrong)
