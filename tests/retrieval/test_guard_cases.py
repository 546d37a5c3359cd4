from pathlib import Path

import pytest

from memlora import kinds

PARAGRAPHS = Path(__file__).with_name("guard_cases.txt").read_text("utf-8").strip().split("\n\n")
MISSED = pytest.mark.xfail(strict=True, reason="no derived check does this")
CASES = [
    pytest.param(rule, line.lstrip("!"), marks=[MISSED] * line.startswith("!"))
    for rule, *lines in map(str.splitlines, PARAGRAPHS[1:])
    for line in lines
]
ACCEPTED = {"stop": {"stop"}, "warn": {"stop", "warn"}, "pass": {"pass"}}


def as_call(text):
    text = text.replace("\\n", "\n")
    if text.startswith("$ "):
        return {"tool_name": "Bash", "tool_input": {"command": text[2:]}}
    path, content = text.split(": ", 1)
    return {"tool_name": "Write", "tool_input": {"file_path": path, "content": content}}


@pytest.mark.parametrize(("rule", "line"), CASES)
def test_the_guard_tells_a_breach_from_a_near_miss(say, hook, rule, line):
    say(rule[2:], kinds.HARD if rule[0] == "H" else kinds.DEAD_END)

    reply = hook("pre-tool-use", **as_call(line[5:]))

    assert ("stop" if reply.denied else "warn" if reply.text else "pass") in ACCEPTED[line[:4]]
