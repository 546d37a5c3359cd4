"""Given a commit's subject, is a file that it changed among the first five?

    python -m benchmarks.code_ranking REPOSITORY...

`skeleton` is compared with FTS5 over the same whole files. Both see a copy of the tree and no
history, so neither can see a commit's message.
"""

import argparse
import json
import os
import re
import sqlite3
import subprocess
import tempfile
from pathlib import Path

from benchmarks.harness import share
from memlora.project import Project
from memlora.symbols.index import consult
from memlora.symbols.skeleton import skeleton

TOP = 5
MAX_CHANGED_FILES = 10
MIN_SUBJECT_WORDS = 3
TOKENIZERS = {"fts5": "unicode61", "fts5_porter": "porter unicode61"}


def git(repository, *arguments, **environment):
    command = ["git", "-C", repository, "-c", "core.quotePath=false", *arguments]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def commits(repository, most):
    """Return the latest commits that are no merge, no sweeping change and no bare "fix"."""
    log = git(
        repository, "log", "--no-merges", "--min-parents=1", "--name-only", "--format=%x00%H %s"
    )
    found = []
    for record in log.split("\0")[1:]:
        head, *changed = filter(None, record.split("\n"))
        commit, _, subject = head.partition(" ")
        if 0 < len(changed) <= MAX_CHANGED_FILES and len(subject.split()) >= MIN_SUBJECT_WORDS:
            found.append((commit, subject, set(changed)))
    return found[:most]


class Copy:
    """One revision's files, with both kinds of index."""

    def __init__(self, repository, scratch):
        self._repository, self._scratch = repository, scratch
        self._root = scratch / "tree"
        self._root.mkdir()
        self._project = Project(str(self._root), str(self._root), scratch.name)
        self._digests = {}
        self._baseline = sqlite3.connect(":memory:")
        for name, tokenizer in TOKENIZERS.items():
            columns = f"path, body, tokenize='{tokenizer}'"
            self._baseline.execute(f"CREATE VIRTUAL TABLE {name} USING fts5({columns})")

    def check_out(self, revision):
        places = {"GIT_INDEX_FILE": str(self._scratch / "index"), "GIT_WORK_TREE": str(self._root)}
        git(self._repository, "read-tree", "--reset", "-u", revision, **places)
        query = "SELECT path, digest FROM files WHERE skipped IS NULL"
        digests = consult(self._project, lambda db: dict(db.execute(query)))
        for name in TOKENIZERS:
            for path, _ in self._digests.items() - digests.items():
                self._baseline.execute(f"DELETE FROM {name} WHERE path = ?", (path,))
            for path, _ in sorted(digests.items() - self._digests.items()):
                body = (self._root / path).read_text("utf-8", errors="replace")
                self._baseline.execute(f"INSERT INTO {name} VALUES (?, ?)", (path, body))
        self._digests = digests

    def holds_any(self, paths):
        return not paths.isdisjoint(self._digests)

    def rankings(self, subject):
        found = {"skeleton": [entry["path"] for entry in skeleton(self._project, subject, TOP)]}
        expression = " OR ".join(f'"{word}"' for word in re.findall(r"[^\W_]+", subject)) or '""'
        for name in TOKENIZERS:
            query = f"SELECT path FROM {name} WHERE {name} MATCH ? ORDER BY rank LIMIT {TOP}"
            found[name] = [path for (path,) in self._baseline.execute(query, (expression,))]
        return found


def measure(repository, scratch, most, before):
    """Return, for each commit whose files are in the tree, which rankings found one."""
    copy, results = Copy(repository, scratch), []
    copy.check_out("HEAD")
    for commit, subject, changed in commits(repository, most):
        if before:
            copy.check_out(f"{commit}^")
        if copy.holds_any(changed):
            rankings = copy.rankings(subject)
            results.append({name: not changed.isdisjoint(top) for name, top in rankings.items()})
    return results


def summary(results):
    names = ("skeleton", *TOKENIZERS)
    rates = {name: share(sum(result[name] for result in results), len(results)) for name in names}
    return {"commits": len(results), **rates}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=100, help="the most from each repository")
    parser.add_argument(
        "--before", action="store_true", help="search each commit's parent instead of HEAD"
    )
    options = parser.parse_args()
    results = {}
    for repository in options.repositories:
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder).resolve()
            os.environ["MEMLORA_HOME"] = str(scratch / "home")
            measured = measure(repository, scratch, options.commits, options.before)
            results[repository.resolve().name] = measured
    results["all"] = [result for measured in results.values() for result in measured]
    print(json.dumps({name: summary(measured) for name, measured in results.items()}, indent=2))


if __name__ == "__main__":
    main()
