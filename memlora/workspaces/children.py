"""Runs the user's own commands: a check, or an agent."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

from memlora.git import environment

STDERR = 2
_STOPPING = [
    getattr(signal, x) for x in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, x)
]
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 3


@contextlib.contextmanager
def noting_signals() -> Iterator[list[int]]:
    """Yield a list that collects the signals to stop. None is raised, so none cuts a clean-up."""
    caught: list[int] = []
    # One that is ignored, as under nohup, stays so.
    heeded = [number for number in _STOPPING if signal.getsignal(number) != signal.SIG_IGN]
    before = {each: signal.signal(each, lambda got, _: caught.append(got)) for each in heeded}
    try:
        yield caught
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def run_apart(command: str, folder: Path, project: Path, caught: list[int]) -> int:
    """Run a shell command to its end or to a signal, and leave none of its processes behind."""
    process = subprocess.Popen(
        command,
        shell=True,
        cwd=folder,
        env=_environment(folder, project),
        stdin=subprocess.DEVNULL,
        stdout=STDERR,
        start_new_session=True,
    )
    while not caught and not _ends_within(process, _POLL_SECONDS):
        pass
    if os.name == "posix":
        for number in (signal.SIGTERM, signal.SIGKILL):
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, number)
            _ends_within(process, _GRACE_SECONDS)
    process.kill()
    return process.wait()


def run_attached(
    command: list[str],
    folder: Path,
    project: Path,
    caught: list[int],
    stdin: int | None,
    stdout: int | None,
) -> int:
    """Run a program on our terminal, and pass on the signals that only we were sent."""
    environment = _environment(folder, project)
    process = subprocess.Popen(command, cwd=folder, env=environment, stdin=stdin, stdout=stdout)
    passed = 0
    while not _ends_within(process, _POLL_SECONDS):
        for number in caught[passed:]:
            passed += 1
            if number != signal.SIGINT or not _has_the_keyboard():
                process.send_signal(number)
    return process.returncode


def open_terminal() -> int | None:
    try:
        return os.open("/dev/tty", os.O_RDWR)
    except OSError:
        return None


def _has_the_keyboard() -> bool:
    """If so, Ctrl-C has reached the program too, and a second one may mean more to it."""
    if (terminal := open_terminal()) is None:
        return os.name != "posix"
    try:
        return os.tcgetpgrp(terminal) == os.getpgrp()
    finally:
        os.close(terminal)


def _ends_within(process: subprocess.Popen[bytes], seconds: float) -> bool:
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def _environment(folder: Path, project: Path) -> dict[str, str]:
    return {**environment(), "PWD": str(folder), "AWBS_PROJECT_ROOT": str(project)}
