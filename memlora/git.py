"""Runs git plumbing, so that neither the caller's environment nor hooks change what it does."""

import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from memlora.errors import MemloraError

# Set when we run inside a git hook or alias; they would point git at the user's index.
_REDIRECTIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_PLUMBING_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.checkStat=default",
    "core.fsmonitor=false",
    "core.ignoreStat=false",
    "core.quotePath=false",
    "core.safecrlf=false",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.trustctime=true",
    "core.untrackedCache=false",
    "checkout.workers=0",
    "i18n.commitEncoding=UTF-8",
    "i18n.logOutputEncoding=UTF-8",
)


def environment() -> dict[str, str]:
    """Return our environment without what would point git at another repository."""
    return {name: value for name, value in os.environ.items() if name not in _REDIRECTIONS}


class GitError(MemloraError):
    def __init__(self, command: str, said: bytes) -> None:
        super().__init__(f"`git {command}` failed: {os.fsdecode(said).strip()}")


class Git(NamedTuple):
    folder: Path
    variables: Mapping[str, str] = {}
    settings: tuple[str, ...] = _PLUMBING_SETTINGS

    def using(self, **variables: str | Path) -> "Git":
        added = {name: str(value) for name, value in variables.items()}
        return self._replace(variables={**self.variables, **added})

    def as_the_user(self) -> "Git":
        """With the user's own settings and hooks, for commands that touch their checkout."""
        return self._replace(settings=())

    def attempt(self, *arguments: str, feed: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        with self._start(arguments, subprocess.PIPE) as process:
            output, errors = process.communicate(feed)
        return subprocess.CompletedProcess(arguments, process.returncode, output, errors)

    def run(self, *arguments: str, feed: bytes = b"") -> bytes:
        done = self.attempt(*arguments, feed=feed)
        if done.returncode:
            raise GitError(arguments[0], done.stderr)
        return done.stdout

    def text(self, *arguments: str, feed: bytes = b"") -> str:
        return os.fsdecode(self.run(*arguments, feed=feed)).removesuffix("\n")

    def records(self, *arguments: str, feed: bytes = b"") -> list[str]:
        """Return the output of a command that was given `-z`."""
        return os.fsdecode(self.run(*arguments, feed=feed)).split("\0")[:-1]

    def answer(self, *arguments: str) -> str | None:
        """Return the output of a command whose failure means "no"."""
        done = self.attempt(*arguments)
        return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

    @contextmanager
    def stream(self, *arguments: str, feed: IO[bytes] | None = None) -> Iterator[IO[bytes]]:
        """Yield the output as it comes. The reader may stop early, and must notice a short one."""
        with self._start(arguments, feed or subprocess.DEVNULL, subprocess.DEVNULL) as process:
            assert process.stdout
            try:
                yield process.stdout
            finally:
                process.kill()

    def _start(
        self, arguments: tuple[str, ...], stdin: IO[bytes] | int, stderr: int = subprocess.PIPE
    ) -> subprocess.Popen[bytes]:
        settings = [word for setting in self.settings for word in ("-c", setting)]
        try:
            return subprocess.Popen(
                ["git", "-C", self.folder, "--no-replace-objects", *settings, *arguments],
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
                env={**environment(), **self.variables},
            )
        except FileNotFoundError as error:
            raise MemloraError("This needs git. Install it and put it on PATH.") from error
