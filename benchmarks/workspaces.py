"""Time workspaces against `git worktree add`, and as the ledger grows. Prints JSON.

python -m benchmarks.workspaces [--rounds 7] [--entries 5000]
"""

import argparse
import json
import resource
import shutil
import statistics
import sysconfig
import time
from collections import defaultdict
from collections.abc import Callable
from operator import truediv
from pathlib import Path
from typing import Any

from benchmarks.harness import Json, Project, new_project, program
from memlora.workspaces import changesets
from memlora.workspaces.keyholder import perform
from memlora.workspaces.repository import Repository, find_repository

FILES = 2000
EDITED_FILES = 20
SHORT_LEDGER = 50
STEPS = ("view", "collect", "apply")


def processor_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return children.ru_utime + children.ru_stime


CLOCKS = {"wall": time.perf_counter, "cpu": processor_seconds}


class Stopwatch:
    """Runs commands as a user does, each in a process of its own, and times them by each clock."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._seconds: dict[tuple[str, str], list[float]] = defaultdict(list)

    def run(self, name: str, *command: str | Path, cwd: Path | None = None) -> str:
        began = {clock: read() for clock, read in CLOCKS.items()}
        output = self.project.execute(list(map(str, command)), cwd=cwd).stdout
        for clock, read in CLOCKS.items():
            self._seconds[name, clock].append(read() - began[clock])
        return output

    def awbs(self, name: str, *arguments: str | Path, cwd: Path | None = None) -> Any:
        return json.loads(self.run(name, program(), "workspace", *arguments, "--json", cwd=cwd))

    def milliseconds(self, name: str) -> dict[str, int]:
        return {
            clock: round(1000 * statistics.median(self._seconds[name, clock])) for clock in CLOCKS
        }

    def ratio(self, name: str, baseline: str) -> dict[str, float]:
        """The median ratio within a round, which a changing load disturbs least."""
        ratios = {
            clock: map(truediv, self._seconds[name, clock], self._seconds[baseline, clock])
            for clock in CLOCKS
        }
        return {clock: round(statistics.median(each), 2) for clock, each in ratios.items()}


def real_files(root: Path) -> None:
    """Python's own library, repeated if this installation has too little of it."""
    unwanted = shutil.ignore_patterns("site-packages", "__pycache__", "config-*", "lib-dynload")
    copies = 0
    while len(files_in(root)) < FILES:
        copies += 1
        shutil.copytree(sysconfig.get_path("stdlib"), root / f"lib{copies}", ignore=unwanted)


def tiny_files(root: Path, count: int = FILES) -> None:
    """The hardest case for us: git has next to nothing to do, and Python still has to start."""
    for number in range(count):
        path = root / f"package{number // 50}" / f"module{number}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"VALUE = {number}\n")


def files_in(root: Path) -> list[Path]:
    found = (path for folder in root.glob("[!.]*") for path in folder.rglob("*"))
    return sorted(path for path in found if path.is_file())


def start(project: Project, fill: Callable[[Path], None]) -> None:
    fill(project.root)
    project.git("add", "--all")
    project.git("commit", "-qm", "Files")
    project.git("gc", "-q")
    project.run("workspace", "init")
    project.run("workspace", "ledger", "bootstrap")


def change_through_a_view(watch: Stopwatch, root: Path, suffix: str = "") -> None:
    view = root.with_name("view")
    watch.awbs(f"view{suffix}", "view", "create", "--out", view, "--write", ".", cwd=root)
    for path in files_in(view)[:EDITED_FILES]:
        path.write_bytes(path.read_bytes() + b"# edited\n")
    collected = watch.awbs(
        f"collect{suffix}", "changeset", "collect", "--workspace", view, cwd=root
    )
    applied = watch.awbs(f"apply{suffix}", "changeset", "apply", collected["changesetId"], cwd=root)
    assert applied["applied"] == EDITED_FILES
    shutil.rmtree(view)


def against_worktree(fill: Callable[[Path], None], rounds: int, memory: bool = False) -> Json:
    with new_project(init=memory) as project:
        if memory:
            project.drain()
        start(project, fill)
        watch, worktree = Stopwatch(project), project.root.with_name("worktree")
        for _ in range(rounds):
            watch.run("worktree", "git", "worktree", "add", "-q", "--detach", worktree)
            project.git("worktree", "remove", "--force", str(worktree))
            change_through_a_view(watch, project.root)
        files = files_in(project.root)
        return {
            "files": len(files),
            "megabytes": round(sum(path.stat().st_size for path in files) / 1e6, 2),
            "ms": {name: watch.milliseconds(name) for name in ("worktree", *STEPS)},
            "times_worktree": {name: watch.ratio(name, "worktree") for name in STEPS},
        }


def add_view_and_apply(repository: Repository, number: int) -> None:
    """Two real entries, made in this process to spare thousands of Python start-ups."""
    view, path = repository.root.with_name("growth"), "package0/module0.py"
    perform(repository, "create-view", out=str(view), read=[], write=[path], client_files={})
    (view / path).write_text(f"VALUE = {-number}\n")
    manifest = perform(repository, "collect", workspace=str(view))
    folder = changesets.find(repository, manifest["changesetId"])
    perform(repository, "apply", folder=str(folder), rebase=False, message=None)
    shutil.rmtree(view)


def as_the_ledger_grows(entries: int, rounds: int) -> Json:
    sizes = sorted({SHORT_LEDGER, entries // 4, entries // 2, entries})
    with new_project(init=False) as project:
        start(project, lambda root: tiny_files(root, 2 * EDITED_FILES))
        repository, length, copies = find_repository(project.root), 1, {}
        for size in sizes:
            while length < size:
                add_view_and_apply(repository, length)
                length += 2
            copies[size] = shutil.copytree(project.root, project.root.with_name(f"at-{size}"))
        watch = Stopwatch(project)
        for _ in range(rounds):
            for size, root in copies.items():
                assert watch.awbs(f"verify{size}", "ledger", "verify", cwd=root)["entries"] >= size
                change_through_a_view(watch, root, str(size))
        return {
            "verify_ms": {size: watch.milliseconds(f"verify{size}") for size in sizes},
            "apply_ms": {size: watch.milliseconds(f"apply{size}") for size in sizes},
            "apply_longest_over_shortest": watch.ratio(f"apply{sizes[-1]}", f"apply{sizes[0]}"),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--entries", type=int, default=5000, help="0 leaves the ledger part out")
    options = parser.parse_args()
    results = {
        "real_files": against_worktree(real_files, options.rounds),
        "real_files_with_memory": against_worktree(real_files, options.rounds, memory=True),
        "tiny_files": against_worktree(tiny_files, options.rounds),
    }
    if options.entries:
        results["ledger"] = as_the_ledger_grows(options.entries, options.rounds)
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
