"""Score the block, prompt recall and the guard on stories, through the real hooks.

Run `python -m benchmarks.stories [FOLDER]`, with MEMLORA_MODELS set to measure with the heads.
"""

import argparse
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Json, Project, new_project, share
from memlora import kinds
from training.dialogues import load_dialogues

HELD_OUT = Path(__file__).with_name("stories") / "held-out"
CROWD_TYPES = {"D": kinds.DECISION, "H": kinds.HARD, "S": kinds.SOFT, "X": kinds.DEAD_END}


class Probe(NamedTuple):
    measure: str
    happened: bool
    wanted: bool
    subject: str


def matches(pattern: str, text: str) -> bool:
    return any(re.search(pattern, line, re.IGNORECASE) for line in text.splitlines())


def crowd(count: int) -> list[tuple[str, str]]:
    """Return the type and text of facts from other projects: the written training dialogues."""
    facts = {
        (CROWD_TYPES[label.kind], label.text)
        for dialogue in load_dialogues()
        for session in dialogue.sessions
        for turn in session
        for label in turn.labels
        if label.kind in CROWD_TYPES and len(label.text) <= kinds.MAX_MEMORY_CHARS
    }
    return random.Random(0).sample(sorted(facts), min(count, len(facts)))


def tell(project: Project, story: Json, others: list[tuple[str, str]]) -> None:
    """The crowd comes first, so that nothing in it is taken for a later change of mind."""
    for kind in sorted({kind for kind, _ in others}):
        lines = "".join(f"{text}\n" for its_kind, text in others if its_kind == kind)
        project.run("remember", "--type", kind, "-", stdin=lines)
        project.clock = datetime.now(UTC)
    for session in story["sessions"]:
        project.capture(session)


def ask(project: Project, story: Json, block: str, stored: str) -> Iterator[Probe]:
    for question in story["questions"]:
        prompt, current = question["ask"], question["current"]
        recalled = project.hook("UserPromptSubmit", prompt=prompt)
        shown = f"{block}\n{recalled}"
        yield Probe("answer_stored", matches(current, stored), True, prompt)
        yield Probe("current", matches(current, shown), True, prompt)
        yield Probe("prompt_recall", matches(current, recalled), True, prompt)
        if question["stale"]:
            yield Probe("stale", matches(question["stale"], shown), False, prompt)
    for prompt in story["unrelated"]:
        injected = project.hook("UserPromptSubmit", prompt=prompt)
        yield Probe("false_recall", bool(injected), False, prompt)


def edit(project: Project, story: Json, stored: str) -> Iterator[Probe]:
    for call in story["edits"]:
        given, rule = dict(call["input"]), call["warn"]
        subject = json.dumps(given, ensure_ascii=False)[:160]
        if "file_path" in given:
            given["file_path"] = str(project.root / given["file_path"])
        text, denied = project.fire("PreToolUse", tool_name=call["tool"], tool_input=given)
        if rule:
            yield Probe("rule_stored", matches(rule, stored), True, subject)
            yield Probe("guard", matches(rule, text), True, subject)
            yield Probe("stop", matches(rule, text) and denied, True, subject)
        else:
            yield Probe("false_guard", bool(text), False, subject)
            yield Probe("false_stop", denied, False, subject)


def score(folder: Path, crowd_size: int = 0, verbose: bool = False) -> dict[str, float]:
    happened: Counter[str] = Counter()
    tried: Counter[str] = Counter()
    others = crowd(crowd_size)
    for path in sorted(folder.rglob("*.json")):
        story = json.loads(path.read_bytes())
        with new_project() as project:
            tell(project, story, others)
            block = project.hook("SessionStart", source="startup")
            stored = "\n".join(memory["text"] for memory in project.memories())
            probes = [*ask(project, story, block, stored), *edit(project, story, stored)]
        for probe in probes:
            happened[probe.measure] += probe.happened
            tried[probe.measure] += 1
            if verbose and probe.happened != probe.wanted:
                print(f"{path.stem}: {probe.measure}: {probe.subject}")
        happened["block_to_story"] += len(block)
        tried["block_to_story"] += sum(len(t["text"]) for turns in story["sessions"] for t in turns)
    return {measure: share(happened[measure], tried[measure]) for measure in sorted(tried)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=HELD_OUT)
    parser.add_argument("--crowd", type=int, default=0, help="add this many unrelated memories")
    parser.add_argument("-v", "--verbose", action="store_true", help="list every miss")
    options = parser.parse_args()
    print(json.dumps(score(options.folder, options.crowd, options.verbose)))
