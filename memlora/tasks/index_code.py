"""Brings a checkout's code index up to date."""

import os

from memlora.symbols.index import drop_orphans, refresh
from memlora.tasks.job import Job


def index_code(job: Job) -> None:
    project = job.store.project
    drop_orphans(project)
    if os.path.isdir(job.argument):
        refresh(project, job.argument, job.checkpoint)
