"""`make bench`: memlora's speed and memory, as ratios from one run, beside CogniKernel 0.1.3."""

import argparse
import json
import os
import random
import subprocess
import sys
import time
import uuid
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks import transcripts
from benchmarks.harness import Project, new_project, program

CACHE = Path(__file__).resolve().parent.parent / ".cache"
PEER = CACHE / "cognikernel"
ROUNDS = 15
PLANTED = "Never import wombatlib in the billing exporter."
TEMPLATES = {
    "DECISION": (0.8, "Use {} {} for the {} {} because {} {} {}."),
    "CONSTRAINT_HARD": (0.05, "Never call {} {} from the {} {} without {} {} {}."),
    "CONSTRAINT_SOFT": (0.1, "Prefer {} {} over {} {} in {} {} {}."),
    "APPROACH_ABANDONED_DO_NOT_RETRY": (0.05, "Tried {} {} for {} {}; it broke {} {} {}."),
}
dice = random.Random(0)


def timed(action: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def peer_program() -> str:
    if not (PEER / "bin" / "cognikernel").exists():
        subprocess.run([sys.executable, "-m", "venv", PEER], check=True)
        install = ["install", "--quiet", "--only-binary", ":all:", "cognikernel==0.1.3"]
        subprocess.run([PEER / "bin" / "pip", *install], check=True)
    return str(PEER / "bin" / "cognikernel")


def set_up_peer(project: Project) -> None:
    project.env |= {"PATH": f"{PEER / 'bin'}:{project.env['PATH']}", "ORT_DISABLE_TELEMETRY": "1"}
    project.execute([peer_program(), "init", str(project.root)])


def peer_import(project: Project, *paths: Path) -> None:
    """Use the route that its own hooks take."""
    for path in paths:
        arguments = ["--auto-session-id", "--no-spawn", str(project.root), str(path)]
        project.execute([peer_program(), "capture", *arguments])
    project.execute([peer_program(), "process-jobs", str(project.root)])


def made_up(project: Project, megabytes: float, seed: int = 0) -> Path:
    path = project.home / f"{uuid.uuid4()}.jsonl"
    return transcripts.grow(path, transcripts.turns(seed, str(project.root), path.stem), megabytes)


def fill(project: Project, count: int) -> None:
    """A fifth of the memories have a written check."""
    pairs = (dice.sample(transcripts.vocabulary(), 2) for _ in range(count // 5))
    checked = [
        {"text": f"Keep clear of {a} {b}.", "checks": [{"do": "stop", "has": [f"{a} {b}"]}]}
        for a, b in pairs
    ]
    project.run("settle", "-", stdin=json.dumps(checked))
    rest = count - len(checked)
    for kind, (share, template) in TEMPLATES.items():
        picks = (dice.sample(transcripts.vocabulary(), 7) for _ in range(int(rest * share)))
        lines = "\n".join(template.format(*words) for words in picks)
        project.run("remember", "--type", kind, "-", stdin=lines)
    project.run("remember", "--type", "CONSTRAINT_HARD", PLANTED)
    project.drain()
    # A hook that gave up would be fast too.
    write = {"file_path": str(project.root / "billing/exporter.py"), "content": "import wombatlib"}
    assert "Never" in project.hook("SessionStart", source="startup")
    assert PLANTED in project.hook("UserPromptSubmit", prompt="wombatlib in the exporter?")
    assert PLANTED in project.hook("PreToolUse", tool_name="Write", tool_input=write)


def time_hooks(project: Project, times: dict[str, list[float]]) -> None:
    """Add one timing of each hook, each after one of `python -c pass`."""
    source = project.root / "app.py"
    source.write_text("def main():\n    return 0\n")
    prompt, code = (" ".join(dice.sample(transcripts.vocabulary(), n)) for n in (15, 80))
    read = {"file_path": str(source)}
    edit = read | {"old_string": "return 0", "new_string": code}
    session = project.say([{"role": "user", "text": prompt}])
    for name, event, subject, fields in (
        ("start", "SessionStart", "startup", {"source": "startup"}),
        ("prompt", "UserPromptSubmit", "", {"prompt": prompt}),
        ("read", "PreToolUse", "Read", {"tool_name": "Read", "tool_input": read}),
        ("edit", "PreToolUse", "Edit", {"tool_name": "Edit", "tool_input": edit}),
        ("stop", "Stop", "", {"stop_hook_active": False}),
    ):
        (command,) = project.hook_commands(event, subject)
        times["python"].append(timed(project.execute, [sys.executable, "-c", "pass"]))
        times[name].append(
            timed(project.execute, command, project.payload(event, session, **fields))
        )


def ratios(times: dict[str, list[float]], to: dict[str, list[float]] | None = None) -> dict:
    """Return medians over the interpreter's start, or over the same hook's in `to`."""
    return {
        name: round(median(values) / median(to[name] if to else times["python"]), 2)
        for name, values in times.items()
        if name != "python"
    }


def hooks(options: argparse.Namespace) -> dict:
    ours, theirs, busy = defaultdict(list), defaultdict(list), defaultdict(list)
    with new_project() as project, new_project(init=False) as peer:
        fill(project, options.memories)
        set_up_peer(peer)
        peer_import(peer, made_up(peer, 10))
        for _ in range(ROUNDS):
            time_hooks(project, ours)
            project.drain()
            query = " ".join(dice.sample(transcripts.vocabulary(), 4))
            ours["recall command"].append(timed(project.run, "recall", query))
            time_hooks(peer, theirs)
            peer.kill()  # Its background work must not slow the next round.
        memories = len(project.memories())
        command = [program(), "import", made_up(project, 300)]
        with subprocess.Popen(
            command, cwd=project.root, env=project.env, stdout=subprocess.DEVNULL
        ) as importing:
            time.sleep(2)
            for _ in range(ROUNDS):
                time_hooks(project, busy)
                time.sleep(0.5)
            assert importing.poll() is None, "the import ended too soon to measure"
            project.kill()
    return {
        "memories": memories,
        "python_ms": round(median(ours["python"]) * 1000, 1),
        "over_python": ratios(ours),
        "cognikernel_over_python": ratios(theirs),
        "during_import_over_idle": ratios(busy, to=ours),
    }


def one_more_turn(options: argparse.Namespace) -> dict:
    times = defaultdict(list)
    with new_project() as small, new_project() as large:
        cases = {1: small, 100: large}
        sources = {size: transcripts.turns(0, "/project", "long") for size in cases}
        for measuring in range(ROUNDS + 1):
            for size, project in cases.items():
                path = transcripts.grow(project.home / "long.jsonl", sources[size], size)
                project.kill()  # Each turn is captured by a cold process, the costlier case.
                seconds = timed(project.run, "import", path)
                times[size] += [seconds] if measuring else []
    return {"100_mb_over_1_mb": round(median(times[100]) / median(times[1]), 2)}


def our_import(project: Project, *paths: Path) -> dict:
    """Import in one process with no worker beside it, so that the peak memory is the worker's."""
    project.drain()
    project.kill()
    started = time.perf_counter()
    child = subprocess.Popen(
        [program(), "import", *paths], cwd=project.root, env=project.env, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    megabytes = sum(path.stat().st_size for path in paths) / 1e6
    return {
        "mb_per_s": round(megabytes / (time.perf_counter() - started), 2),
        "peak_mb": round(usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)),
        "memories": len(project.memories()),
    }


def importing(options: argparse.Namespace) -> dict:
    figures = {}
    with new_project() as project, new_project(init=False) as peer:
        set_up_peer(peer)
        real = sorted(options.transcripts.resolve().glob("*.jsonl")) if options.transcripts else []
        paths = real or [made_up(project, 10, seed) for seed in range(5)]
        ours = figures["beside_cognikernel"] = our_import(project, *paths)
        theirs = sum(p.stat().st_size for p in paths) / 1e6 / timed(peer_import, peer, *paths)
        ours["times_its_rate"] = round(ours["mb_per_s"] / theirs, 1)
    for size in options.megabytes:
        with new_project() as project:
            figures[f"{size}_mb"] = our_import(project, made_up(project, size))
    if options.models.is_dir():
        with new_project() as project:
            project.env["MEMLORA_MODELS"] = str(options.models)
            figures["with_encoder"] = our_import(project, made_up(project, 5))
    return figures


PARTS = {"hooks": hooks, "turn": one_more_turn, "import": importing}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="run just this part")
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--megabytes", type=int, nargs="*", default=[100, 1000])
    parser.add_argument("--transcripts", type=Path, help="a folder of real ones to compare on")
    parser.add_argument("--models", type=Path, default=CACHE / "models")
    arguments = parser.parse_args()
    os.environ.pop("MEMLORA_MODELS", None)
    for part in arguments.only or PARTS:
        print(json.dumps({part: PARTS[part](arguments)}), flush=True)
