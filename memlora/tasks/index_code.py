"""Bring a checkout's code index up to date."""

from memlora.tasks.job import Job


def index_code(job: Job) -> None:
    job.checkpoint()
