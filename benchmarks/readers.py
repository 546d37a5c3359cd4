"""Speed of the transcript readers and of redaction: `python -m benchmarks.readers`."""

import json
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from memlora.clients.transcripts import Cursor, identify, read
from memlora.text.redact import redact

SAMPLES = Path(__file__).parents[1] / "tests" / "clients" / "samples"
SIZE = 20_000_000
OUTPUT = 'def parse(line):\n    return line.split(",")\n' * 200
TOOL_OUTPUT = {
    "claude": {
        "type": "user",
        "message": {"role": "user", "content": [{"type": "tool_result", "content": OUTPUT}]},
        "toolUseResult": {"type": "text", "file": {"content": OUTPUT}},
    },
    "codex": {
        "type": "response_item",
        "payload": {"type": "function_call_output", "output": OUTPUT},
    },
}
PROSE = "We keep money in integer cents, and every export runs in a background job. " * 4


def cpu_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def read_all(path: Path) -> None:
    transcript = identify(path)
    assert transcript
    for _ in read(transcript, Cursor()):
        pass


def parse_all(path: Path) -> None:
    with path.open("rb") as file:
        for line in file:
            json.loads(line)


def measure(path: Path, opening: bytes, repeated: bytes) -> dict[str, float]:
    megabytes = path.write_bytes(opening + repeated * (SIZE // len(repeated))) / 1e6
    ours, plain = (cpu_seconds(partial(work, path)) for work in (read_all, parse_all))
    return {"mb_per_s": round(megabytes / ours), "time_vs_json_loads": round(ours / plain, 2)}


def main() -> None:
    report = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "session.jsonl")
        for client, record in TOOL_OUTPUT.items():
            session = (SAMPLES / f"{client}.jsonl").read_bytes()
            output = json.dumps(record).encode() + b"\n"
            report[f"{client}_session"] = measure(path, b"", session)
            report[f"{client}_tool_output"] = measure(path, session, output)
    seconds = cpu_seconds(lambda: [redact(PROSE) for _ in range(2000)])
    report["redact_clean_prose"] = {"mb_per_s": round(len(PROSE) * 2000 / 1e6 / seconds)}
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
