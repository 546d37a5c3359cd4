"""Cost follows what is new. It is counted in bytes and in SQLite's steps, never in time."""

import sys

import psutil
import pytest

from memlora import diagnostics
from memlora.models.toolkit import Toolkit
from memlora.queue import jobs, leases
from memlora.tasks.capture import capture
from memlora.tasks.job import Job
from tests.clients.recordings import claude, encode, tool_result


@pytest.fixture
def add(store, tmp_path):
    """Append records to one transcript, and capture it."""
    path, toolkit = tmp_path / "s1.jsonl", Toolkit()

    def add(*records):
        with path.open("ab") as file:
            file.write(encode(*records))
        jobs.enqueue(store.db, jobs.CAPTURE, str(path), jobs.LIVE)
        capture(Job(store, toolkit, leases.claim(store.db), lambda: False))

    return add


def rule(number):
    return claude("user", f"u{number}", f"Never import library{number}x in this project.")


@pytest.mark.skipif(sys.platform != "linux", reason="needs the count of bytes that a process read")
def test_one_more_turn_does_not_read_the_transcript_again(store, add):
    add(rule(0), rule(1), *(tool_result(f"r{n}", "x" * 100_000) for n in range(200)))

    before = psutil.Process().io_counters().read_chars
    add(rule(2))

    assert psutil.Process().io_counters().read_chars - before < 2_000_000  # of 20 MB
    assert store.db.execute("SELECT count(*) FROM messages").fetchone()[0] == 3


def test_merging_does_not_slow_as_the_store_grows(store, add):
    def steps_for(record):
        steps = []
        store.db.set_progress_handler(lambda: steps.append(1), 1)
        add(record)
        store.db.set_progress_handler(None, 1)
        return len(steps)

    add(*map(rule, range(50)))
    small = steps_for(claude("user", "a", "Never deploy on Fridays."))
    add(*map(rule, range(50, 500)))
    large = steps_for(claude("user", "b", "Never rebase shared branches."))

    assert store.db.execute("SELECT count(*) FROM statements").fetchone()[0] == 502
    assert 0 < large < 2 * small


def test_warnings_stay_bounded_and_hold_no_secret(tmp_path, monkeypatch):
    monkeypatch.setattr(diagnostics, "MAX_LOG_BYTES", 5000)
    for number in range(100):
        error = ValueError(f"password=hunter2000 {number} {'long ' * 200}")
        diagnostics.warn(str(tmp_path), "test", error)
    logs = b"".join(path.read_bytes() for path in tmp_path.iterdir())

    assert len(logs) < 3 * diagnostics.MAX_LOG_BYTES
    assert b"hunter2000" not in logs
    assert " 99 " in diagnostics.warnings_since(str(tmp_path), 0)[-1]
