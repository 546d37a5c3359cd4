"""Puts a project's store right."""

import os
from dataclasses import dataclass

from memlora.actions.purge import erase
from memlora.actions.reextract import reextract
from memlora.models.toolkit import Toolkit
from memlora.project import Project
from memlora.queue import jobs
from memlora.queue.pause import worker_paused
from memlora.store import backups
from memlora.store.damage import find_damage
from memlora.store.database import Store
from memlora.store.personal import with_personal
from memlora.store.recovery import recover


@dataclass(frozen=True)
class Outcome:
    retried: int
    damaged: str | None  # where a damaged file was set aside


def replay(project: Project, extract: bool) -> Outcome:
    """Rebuild the projections and queue what remains to do; the caller then drains."""
    outcomes = [_replay(each, extract) for each in with_personal(project)]
    return Outcome(outcomes[0].retried, outcomes[0].damaged or outcomes[-1].damaged)


def _replay(project: Project, extract: bool) -> Outcome:
    with worker_paused(project):
        is_damaged = os.path.exists(project.store_path) and find_damage(project.store_path)
        damaged = recover(project) if is_damaged else None
        with Store(project) as store:
            store.rebuild()
            backups.restore(store)
            erase(store)
            if extract:
                reextract(store, Toolkit())
            with store.transaction():
                retried = jobs.revive_dead(store.db)
                jobs.enqueue(store.db, jobs.SWEEP)
    return Outcome(retried, damaged)
