"""Made-up Claude Code transcripts of any size, shaped like real ones: mostly tool output."""

import json
import random
import re
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

STORIES = Path(__file__).with_name("stories") / "tuning"
TOOL_CALLS_A_TURN = 6
ROUTINE = (
    "the {} {} test is red again, can you have a look?",
    "The failure came from `{}`, which read the {} before the {} had loaded. I reran the suite and "
    "all 48 tests pass.\n\n- Checked the {} path\n- Checked the {} path\n\nAnything else on {}?",
)
PROGRESS = (
    "Let me look at how `{}` is wired into the {} first.",
    "The {} test still fails, so I'll check the {} fixture.",
    "Now the {} side. I'm reading the callers of `{}` before I touch it.",
)


@cache
def exchanges() -> list[tuple[str, str]]:
    stories = [json.loads(path.read_bytes()) for path in sorted(STORIES.glob("*.json"))]
    sessions = [session for story in stories for session in story["sessions"]]
    return [
        (asked["text"], answered["text"])
        for session in sessions
        for asked, answered in zip(session[::2], session[1::2], strict=False)
    ]


@cache
def vocabulary() -> list[str]:
    return sorted(set(re.findall(r"\b[a-z]{4,12}\b", str(exchanges()))))


def turns(
    seed: int, cwd: str, session: str, output_bytes: int = 4000, steering: float = 0.2
) -> Iterator[bytes]:
    """Yield turns without end; the share `steering` of them come from fact-dense stories.

    Some words are swapped, so that facts keep being new.
    """
    dice, words = random.Random(seed), vocabulary()
    clock = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days=seed)
    output = "\n".join(" ".join(dice.sample(words, 9)) for _ in range(output_bytes // 65))

    def record(role: str, content: object) -> bytes:
        nonlocal clock
        clock += timedelta(seconds=1)
        fields = {
            "isSidechain": False,
            "cwd": cwd,
            "sessionId": session,
            "type": role,
            "message": {"role": role, "content": content},
            "uuid": str(uuid.UUID(int=dice.getrandbits(128))),
            "timestamp": f"{clock:%Y-%m-%dT%H:%M:%S}.000Z",
        }
        return json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"

    def varied(text: str) -> str:
        return re.sub(r"[a-z]{7,}", lambda m: dice.choice([m[0], dice.choice(words)]), text)

    while True:
        asked, answered = dice.choice(exchanges())
        if dice.random() >= steering:
            asked, answered = (text.format(*dice.sample(words, 6)) for text in ROUTINE)
        lines = [record("user", varied(asked))]
        for call in range(TOOL_CALLS_A_TURN):
            if call % 2 == 0:
                talk = dice.choice(PROGRESS).format(*dice.sample(words, 2))
                lines.append(record("assistant", [{"type": "text", "text": talk}]))
            use = {"type": "tool_use", "id": f"t{call}", "name": "Bash", "input": {"command": "ls"}}
            result = {"type": "tool_result", "tool_use_id": f"t{call}", "content": output}
            lines += [record("assistant", [use]), record("user", [result])]
        lines.append(record("assistant", [{"type": "text", "text": varied(answered)}]))
        yield b"".join(lines)


def grow(path: Path, source: Iterator[bytes], megabytes: float) -> Path:
    """Append whole turns, at least one, until the file has this size."""
    with path.open("ab") as file:
        file.write(next(source))
        while file.tell() < megabytes * 1e6:
            file.write(next(source))
    return path
