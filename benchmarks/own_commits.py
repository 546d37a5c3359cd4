"""How often the guard gets in the way: this project's commits, replayed against its own rules.

Run `python -m benchmarks.own_commits` in a clone with its history. Each changed file of each commit
is one edit, judged as if it were the first of a session.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from memlora.guard.breaches import findings

from benchmarks.harness import share
from memlora import kinds
from memlora.actions.explicit import remember
from memlora.guard.effects import CREATE, DELETE, EDIT, Change
from memlora.models.toolkit import Toolkit
from memlora.project import Project
from memlora.store.database import Store

REPOSITORY = Path(__file__).resolve().parents[1]
ACTIONS = {"A": CREATE, "D": DELETE}


def rules() -> list[str]:
    """Return each sentence of the section "Rules" in CONTRIBUTING.md."""
    guide = (REPOSITORY / "CONTRIBUTING.md").read_text("utf-8")
    section = guide.partition("\n## Rules\n")[2].partition("\n## ")[0]
    items = (" ".join(item.split()) for item in section.split("\n- "))
    return [sentence for item in items for sentence in re.split(r"(?<=\.) (?=[A-Z])", item) if item]


def git(*arguments: str) -> str:
    done = subprocess.run(["git", "-C", REPOSITORY, *arguments], capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def content(blob: str) -> str:
    text = git("cat-file", "blob", blob) if blob.strip("0") else ""
    return "" if "\0" in text else text


def edits(root: str) -> Iterator[tuple[str, Change]]:
    """A renamed file counts only for what changed in it."""
    commit = ""
    for line in git("log", "--raw", "--no-abbrev", "--find-renames", "--format=%h").splitlines():
        if line.startswith(":"):
            header, *paths = line.split("\t")
            _, _, before, after, status = header.split()
            path = os.path.join(root, paths[-1])
            yield commit, Change(ACTIONS.get(status, EDIT), path, content(before), content(after))
        elif line:
            commit = line[:8]


def score(verbose: bool) -> dict[str, float]:
    tried = denied = warned = 0
    commits = set()
    with tempfile.TemporaryDirectory() as root:
        os.environ["MEMLORA_HOME"] = os.path.join(root, ".home")
        with Store(Project(root, root, "own")) as store:
            toolkit = Toolkit()
            for rule in rules():
                remember(store, toolkit, rule, kinds.HARD)
            for commit, change in edits(root):
                found = findings(store.db, root, [change])
                commits.add(commit)
                tried += 1
                denied += any(finding.certain for finding in found)
                warned += bool(found) and not found[0].certain
                for finding in found if verbose else []:
                    outcome = "denied" if finding.certain else "warned"
                    print(commit, outcome, finding.path, finding.memory["text"], sep=": ")
    counts = {"rules": len(rules()), "commits": len(commits), "edits": tried}
    return counts | {"denied": share(denied, tried), "warned": share(warned, tried)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-v", "--verbose", action="store_true", help="list every finding")
    print(json.dumps(score(parser.parse_args().verbose)))
