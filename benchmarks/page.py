"""Speed of `memlora ui` and of a purge in a large store: `python -m benchmarks.page`."""

import contextlib
import json
import os
import random
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from statistics import median
from urllib.request import urlopen

from benchmarks import transcripts
from benchmarks.harness import Project, new_project, program
from benchmarks.speed import TEMPLATES, timed
from memlora import clock, kinds
from memlora.conversation import Message
from memlora.project import require_project
from memlora.store import evidence
from memlora.store.database import Store
from memlora.tasks import drafts

SMALL, LARGE = 100, 10_000
ROUNDS = 9
CONFLICT_EVERY = 50
WORDS_OF_TALK = 60
dice = random.Random(0)


def fill(project: Project, count: int) -> drafts.Draft:
    """Store memories, each with the message that it was said in; return the last."""
    os.environ["MEMLORA_HOME"] = str(project.home / ".memlora")
    shares = [share for share, _ in TEMPLATES.values()]
    with Store(require_project(str(project.root))) as store, store.transaction():
        previous = ""
        for number, kind in enumerate(dice.choices(list(TEMPLATES), shares, k=count)):
            words = dice.sample(transcripts.vocabulary(), WORDS_OF_TALK)
            text, at = TEMPLATES[kind][1].format(*words), clock.now() - count + number
            said = Message(str(number), "one", "user", f"{text} {' '.join(words[7:])}.", at)
            evidence.add_message(store.db, said, "claude", [])
            draft = drafts.Draft(dice.randbytes(8).hex(), kind, text, kinds.USER, at, "claude")
            draft.session, draft.source, draft.quote_end = said.session, said.id, len(text)
            if number % CONFLICT_EVERY == 1:
                draft.links.append((draft.id, previous, kinds.CONFLICTS))
            drafts.record(store, draft)
            previous = draft.id
    project.drain()
    return draft


@contextlib.contextmanager
def served(project: Project, last: drafts.Draft) -> Iterator[dict[str, str]]:
    """Run the page, and yield the address of each of its views."""
    command = [program(), "ui", "--no-open"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=project.root, env=project.env, text=True, **pipes) as server:
        root, token = server.stdout.readline().strip().split("?")
        paths = {
            "list": "?",
            "search": f"?q=use+{last.text.split()[2]}&",
            "timeline": f"memory/{last.id}?",
            **{name: f"{name}?" for name in ("review", "block", "activity")},
        }
        try:
            yield {name: root + path + token for name, path in paths.items()}
        finally:
            server.kill()


def load(address: str) -> None:
    with urlopen(address) as response:
        response.read()


def main() -> None:
    times = defaultdict(list)
    with new_project() as small, new_project() as large:
        last = fill(large, LARGE)
        with served(small, fill(small, SMALL)) as few, served(large, last) as many:
            for name in list(many) * ROUNDS:
                times[name, SMALL].append(timed(load, few[name]))
                times[name, LARGE].append(timed(load, many[name]))
        replay = timed(large.run, "replay")
        purge = timed(large.run, "forget", last.id, "--purge")
    pages = {
        name: {
            "ms": round(1000 * median(times[name, LARGE])),
            "over_small": round(median(times[name, LARGE]) / median(times[name, SMALL]), 1),
        }
        for name in many
    }
    purging = {"seconds": round(purge, 1), "over_replay": round(purge / replay, 1)}
    print(json.dumps({"memories": LARGE, "pages": pages, "purge": purging}, indent=2))


if __name__ == "__main__":
    main()
