"""The job that follows every change of the log."""

from memlora.store.backups import top_up
from memlora.tasks.job import Job


def backup(job: Job) -> None:
    top_up(job.store)
