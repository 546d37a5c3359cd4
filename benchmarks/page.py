"""Speed of `memlora ui` in a large store and a small one: `python -m benchmarks.page`."""

import json
import os
import random
import subprocess
from urllib.request import urlopen

import psutil

from benchmarks import transcripts
from benchmarks.harness import Project, new_project, program
from benchmarks.speed import TEMPLATES
from memlora import clock, kinds
from memlora.actions import drafts
from memlora.conversation import Message
from memlora.project import require_project
from memlora.store import evidence
from memlora.store.database import Store

SMALL, LARGE = 100, 10_000
ROUNDS = 20
CONFLICT_EVERY = 50
WORDS_OF_TALK = 60
dice = random.Random(0)


def fill(project: Project, count: int) -> drafts.Draft:
    """Store heard memories, so all are in the inbox, each with its message; return the last."""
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


def cpu_ms_of_views(memories: int) -> dict[str, float]:
    """Return the server's mean CPU time for each view, once it is warm."""
    command = [program(), "ui", "--no-open"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with new_project() as project:
        last = fill(project, memories)
        server = psutil.Popen(command, cwd=project.root, env=project.env, text=True, **pipes)
        root, token = server.stdout.readline().strip().split("?")
        paths = {
            "list": "?",
            "search": f"?q=use+{last.text.split()[2]}&",
            "timeline": f"memory/{last.id}?",
            **{name: f"{name}?" for name in ("inbox", "review", "block", "activity")},
        }
        return {name: cpu_ms(server, root + path + token) for name, path in paths.items()}


def cpu_ms(server: psutil.Process, address: str) -> float:
    spent = []
    for _ in range(1 + ROUNDS):
        with urlopen(address) as response:
            response.read()
        used = server.cpu_times()
        spent.append(used.user + used.system)
    return 1000 * (spent[-1] - spent[0]) / ROUNDS


if __name__ == "__main__":
    small, large = cpu_ms_of_views(SMALL), cpu_ms_of_views(LARGE)
    views = {
        name: {"cpu_ms": round(large[name]), "over_small": round(large[name] / small[name], 1)}
        for name in large
    }
    print(json.dumps({"memories": LARGE, "views": views}))
