"""The devices' logs on a git remote.

A log is a chain of commits under `refs/memlora/logs/DEVICE`. Each holds one file, a segment: a
header line that gives the format, then one event a line.
"""

import io
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from memlora.errors import MemloraError
from memlora.git import Git, GitError
from memlora.project import git_common_dir
from memlora.store.events import Event
from memlora.sync.records import as_record

FORMAT = 1
FORMAT_KEY = "memlora_log"
SEGMENT = "events.jsonl"
LOGS = "refs/memlora/logs/"
FETCHED = "refs/memlora/fetched/"

SEGMENT_EVENTS = 5_000
MAX_SEGMENTS = 100_000
MAX_LOG_BYTES = 200_000_000


class UnreadableLogError(MemloraError):
    """One log cannot be read, which need not stop the others."""


class OvertakenError(MemloraError):
    """A copy of this store, on another machine, added to the same log meanwhile."""


class Remote:
    """Works in the user's repository, for its credentials, but only on refs of its own."""

    def __init__(self, checkout: str, name: str | None) -> None:
        if not git_common_dir(checkout):
            raise MemloraError("Sync needs a git repository. Use `memlora export` instead.")
        self._git = Git(Path(checkout))
        self.name = self._resolved(name or self.setting("remote"))

    def setting(self, name: str) -> str | None:
        """Choices live in git's config, which outlasts a `reset` of the store."""
        return self._git.answer("config", "--local", f"memlora.{name}")

    def remember(self, name: str, value: str) -> None:
        if self.setting(name) != value:
            self._git.run("config", "--local", "--", f"memlora.{name}", value)

    def fetch(self) -> dict[str, str]:
        """Return each log's last commit, by device."""
        only_these_refs = ("--refmap=", "--no-tags", "--no-prune-tags", "--no-recurse-submodules")
        self._git.run(
            *("fetch", "--quiet", "--prune", "--no-write-fetch-head", "--no-auto-gc"),
            *(*only_these_refs, "--no-filter", "--", self.name, f"+{LOGS}*:{FETCHED}*"),
        )
        listing = self._git.text("for-each-ref", "--format=%(refname) %(objectname)", FETCHED)
        return dict(line.removeprefix(FETCHED).split(" ") for line in listing.split("\n") if line)

    def lines(self, tip: str) -> Iterator[bytes]:
        """Yield the events of a log, unchecked."""
        for segment in self._segments(tip):
            lines = io.BytesIO(segment)
            _check_header(lines.readline(1000))
            yield from filter(bytes.strip, lines)

    def append(self, device: str, author: str, tip: str | None, new: Sequence[Event]) -> None:
        git = self._git.using(
            GIT_AUTHOR_NAME="memlora",
            GIT_AUTHOR_EMAIL=author,
            GIT_COMMITTER_NAME="memlora",
            GIT_COMMITTER_EMAIL=author,
        )
        for start in range(0, len(new), SEGMENT_EVENTS):
            segment = _segment(new[start : start + SEGMENT_EVENTS])
            blob = git.text("hash-object", "-w", "--stdin", feed=segment)
            tree = git.text("mktree", feed=f"100644 blob {blob}\t{SEGMENT}\n".encode())
            parent = ("-p", tip) if tip else ()
            tip = git.text("commit-tree", "--no-gpg-sign", *parent, "-m", "Add memories", tree)
        pushed = git.attempt(
            *("push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no"),
            *("--", self.name, f"{tip}:{LOGS}{device}"),
        )
        if b"[rejected]" in pushed.stdout:
            raise OvertakenError(f"This device's log on {self.name} keeps changing. Sync again.")
        if pushed.returncode:
            raise GitError("push", pushed.stderr + pushed.stdout)

    def _segments(self, tip: str) -> Iterator[bytes]:
        commits = self._git.text("rev-list", f"--max-count={MAX_SEGMENTS + 1}", tip, "--").split()
        wanted = "".join(f"{commit}:{SEGMENT}\n" for commit in reversed(commits)).encode()
        found = self._git.text("cat-file", "--batch-check=%(objecttype) %(objectsize)", feed=wanted)
        if not all(line.startswith("blob ") for line in found.split("\n")):
            raise UnreadableLogError("it is not a memlora log")
        sizes = list(map(int, found.split()[1::2]))
        if len(sizes) > MAX_SEGMENTS or sum(sizes) > MAX_LOG_BYTES:
            raise UnreadableLogError(f"it is over {MAX_LOG_BYTES} bytes or {MAX_SEGMENTS} commits")
        contents = io.BytesIO(self._git.run("cat-file", "--batch", feed=wanted))
        for size in sizes:
            contents.readline()
            yield contents.read(size)
            contents.readline()

    def _resolved(self, name: str | None) -> str:
        remotes = self._git.text("remote").split()
        if name in remotes:
            return str(name)
        if name:  # Git runs in the checkout's root, which the user may not be in.
            return os.path.abspath(name) if os.path.isdir(name) else name
        if "origin" in remotes or len(remotes) == 1:
            return self._unless_synced_elsewhere("origin" if "origin" in remotes else remotes[0])
        raise MemloraError("There is no remote called origin. Name one: `memlora sync REMOTE`.")

    def _unless_synced_elsewhere(self, name: str) -> str:
        """An earlier release did not note which remote it used, but left the logs that it
        fetched.
        """
        if self._git.text("for-each-ref", FETCHED) and not self._git.text(
            "ls-remote", "--", name, f"{LOGS}*"
        ):
            raise MemloraError(
                f"The last sync was not with {name}. Name one: `memlora sync REMOTE`."
            )
        return name


def _segment(events: Sequence[Event]) -> bytes:
    lines = [{FORMAT_KEY: FORMAT}, *map(as_record, events)]
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines).encode()


def _check_header(line: bytes) -> None:
    try:
        is_newer = json.loads(line)[FORMAT_KEY] > FORMAT
    except (ValueError, TypeError, KeyError, RecursionError):
        raise UnreadableLogError("it is not a memlora log") from None
    if is_newer:
        raise UnreadableLogError("a later version wrote it. Upgrade memlora")
