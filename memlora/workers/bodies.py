"""Which code runs each job. A body is imported when its first job comes up."""

import importlib

from memlora.queue import jobs
from memlora.tasks.job import Job

BODIES = {
    jobs.RERATE: "rerate",
    jobs.SURVEY: "survey",
    jobs.CAPTURE: "capture",
    jobs.SWEEP: "sweep",
    jobs.ENRICH: "enrich",
    jobs.INDEX: "index_code",
    jobs.BACKUP: "backup",
    jobs.REDACT: "redact_stored",
}


def run_body(job: Job) -> None:
    name = BODIES[job.lease.task]
    getattr(importlib.import_module(f"memlora.tasks.{name}"), name)(job)
