"""The job that follows every change of the memories, for what hooks cannot afford to compute."""

from memlora.tasks.job import Job


def enrich(job: Job) -> None:
    """Nothing is precomputed yet."""
