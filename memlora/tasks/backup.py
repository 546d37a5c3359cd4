"""The job that follows every change of the log."""

from memlora.actions.purge import erase
from memlora.store.backups import top_up
from memlora.tasks.job import Job


def backup(job: Job) -> None:
    top_up(job.store)
    erase(job.store)  # A purge may have been interrupted, or have come with the backups.
