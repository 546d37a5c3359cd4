"""A job's life: claimed, renewed with each batch, then finished, given back or failed."""

import sqlite3
from dataclasses import dataclass

from memlora import clock

MAX_FAILURES = 5
FIRST_BACKOFF_MS = 250
MAX_BACKOFF_MS = FIRST_BACKOFF_MS * 2**MAX_FAILURES
DONE_JOBS_KEPT = 500

# A due time beyond the longest backoff means that the clock was set back.
_READY = f"state = 'queued' AND (due <= :now OR due > :now + {MAX_BACKOFF_MS})"
_AFTER_FAILURE = f"CASE WHEN failures >= {MAX_FAILURES} THEN 'dead' ELSE 'queued' END"


class LeaseLostError(Exception):
    """Another worker has the job now, so this one must commit nothing."""


@dataclass(frozen=True)
class Lease:
    """Every claim raises `attempt`, so a worker that was presumed dead matches no row."""

    db: sqlite3.Connection
    id: int
    attempt: int
    task: str
    argument: str

    def renew(self) -> None:
        """Note progress. Call it in the transaction that stores the progress."""
        self._update("failures = 1")

    def finish(self) -> None:
        """Close the job. Call it in the transaction that stores its last effects."""
        self._update("state = CASE WHEN again THEN 'queued' ELSE 'done' END, failures = 0")

    def is_held(self) -> bool:
        query = "SELECT 1 FROM jobs WHERE id = ? AND attempt = ? AND state = 'leased'"
        return bool(self.db.execute(query, (self.id, self.attempt)).fetchall())

    def give_back(self) -> None:
        self._update("state = 'queued', failures = 0")

    def fail(self, cause: str) -> None:
        backoff = f"due = :now + ({FIRST_BACKOFF_MS} << failures)"
        self._update(f"state = {_AFTER_FAILURE}, {backoff}, error = :cause", cause=cause)

    def outranked(self) -> bool:
        """Whether a more urgent job is waiting."""
        query = f"""
            SELECT 1 FROM jobs
            WHERE {_READY} AND priority > (SELECT priority FROM jobs WHERE id = :id) LIMIT 1"""
        return bool(self.db.execute(query, {"now": clock.now(), "id": self.id}).fetchall())

    def _update(self, changes: str, **values: str) -> None:
        updated = self.db.execute(
            f"""UPDATE jobs SET {changes}, updated = :now
            WHERE id = :id AND attempt = :attempt AND state = 'leased'""",
            {"now": clock.now(), "id": self.id, "attempt": self.attempt, **values},
        )
        if updated.rowcount == 0:
            raise LeaseLostError(self.id)


def claim(db: sqlite3.Connection) -> Lease | None:
    """Lease the most urgent job. It counts as a failure until it shows progress."""
    now = {"now": clock.now()}
    query = f"SELECT id FROM jobs WHERE {_READY} ORDER BY priority DESC, id LIMIT 1"
    for (job,) in db.execute(query, now).fetchall():
        for row in db.execute(
            """UPDATE jobs SET state = 'leased', again = 0, attempt = attempt + 1,
                failures = failures + 1, updated = :now
            WHERE id = :id AND state = 'queued' RETURNING id, attempt, task, argument""",
            {"id": job, **now},
        ).fetchall():
            return Lease(db, *row)
    return None


def take_over(db: sqlite3.Connection) -> None:
    """Free what the last worker held: whoever has the worker's lock knows that it is gone."""
    db.execute(
        f"""UPDATE jobs SET state = {_AFTER_FAILURE}, error = 'the worker died during this job'
        WHERE state = 'leased'"""
    )
    db.execute(
        """DELETE FROM jobs WHERE id IN (
            SELECT id FROM jobs WHERE state = 'done' ORDER BY updated DESC LIMIT -1 OFFSET ?)""",
        (DONE_JOBS_KEPT,),
    )
